import type { ComponentChildren, JSX } from 'preact';
import type { OperatorEvent } from '../../server/wire.ts';
import { duration, tokenCounts } from './figures.ts';
import { ModelCall, Part } from './model-call.tsx';
import { eventsOf, type EventOf, type Turn } from './turns.ts';

/** One event of a turn. Those that another event's row shows give nothing. */
export function Happening({
  event,
  turn,
}: {
  event: OperatorEvent;
  turn: Turn;
}): JSX.Element | null {
  switch (event.type) {
    case 'message':
      return (
        <Row kind="says">
          {[event.text, ...(event.buttons ?? []).map((title) => ` [${title}]`)]}
        </Row>
      );
    case 'confirmation':
      return <Row kind="confirm">{event.text}</Row>;
    case 'route':
      return <Row kind="route">{`${event.from} → ${event.to}`}</Row>;
    case 'arg':
      return <Row kind="arg">{`${event.agent}.${event.arg} = ${JSON.stringify(event.value)}`}</Row>;
    case 'finish':
      return <Row kind="finish">{`${event.agent}: ${event.status} ${event.message}`}</Row>;
    case 'warning':
    case 'error':
      return <Row kind={event.type}>{event.text}</Row>;
    case 'tool_call':
      return <ToolCall call={event} turn={turn} />;
    case 'usage':
      return (
        <Folded
          kind="model"
          title={event.model}
          figures={`${tokenCounts(event.tokens)} · ${duration(event.ms)}`}
        >
          {event.call && <ModelCall {...event.call} />}
        </Folded>
      );
    case 'prompt':
      return isAnswered(event, turn) ? null : (
        <Folded kind="model" title={`for ${event.agent}`} figures="no reply">
          <ModelCall request={event.request} />
        </Folded>
      );
    case 'user':
    case 'step':
    case 'tool_result':
    case 'end':
      return null;
  }
}

function isAnswered({ request }: EventOf<'prompt'>, turn: Turn): boolean {
  const sent = JSON.stringify(request);
  return eventsOf(turn, 'usage').some(({ call }) => JSON.stringify(call?.request) === sent);
}

function ToolCall({ call, turn }: { call: EventOf<'tool_call'>; turn: Turn }): JSX.Element {
  // A model may use an id again in its next round.
  const later = { ...turn, events: turn.events.slice(turn.events.indexOf(call)) };
  const result = eventsOf(later, 'tool_result').find(({ id }) => id === call.id);
  const outcome = result ? ` → ${result.error ?? JSON.stringify(result.value)}` : '';
  return (
    <Folded
      kind={result?.error === undefined ? 'tool' : 'failed'}
      title={`${call.tool}(${JSON.stringify(call.args)})${outcome}`}
      figures={result ? duration(result.ms) : 'no result'}
    >
      <dl class="parts">
        <Part name="arguments">{JSON.stringify(call.args, null, 2)}</Part>
        {result && (
          <Part name={result.error === undefined ? 'result' : 'error'}>
            {result.error ?? JSON.stringify(result.value, null, 2)}
          </Part>
        )}
        {result?.printed && <Part name="printed">{result.printed}</Part>}
      </dl>
    </Folded>
  );
}

interface RowProps {
  kind: string;
  children: ComponentChildren;
}

function Row({ kind, children }: RowProps): JSX.Element {
  return (
    <li class="row">
      <b class={`tag ${kind}`}>{kind}</b> <span class="words">{children}</span>
    </li>
  );
}

function Folded(props: RowProps & { title: string; figures: string }): JSX.Element {
  return (
    <li>
      <details>
        <summary class="row">
          <b class={`tag ${props.kind}`}>{props.kind}</b> <span class="brief">{props.title}</span>{' '}
          <span class="aside">{props.figures}</span>
        </summary>
        {props.children}
      </details>
    </li>
  );
}
