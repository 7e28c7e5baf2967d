import type { ComponentChildren, JSX } from 'preact';
import { readingLines } from '../../diagnostics/reading.ts';
import { counted } from '../../diagnostics/report.ts';
import { trustLine } from '../../diagnostics/trust-line.ts';
import type { ModelMessage, ModelRequest, ToolRequest } from '../../engine/ports.ts';
import type { OperatorEvent } from '../../server/wire.ts';
import { duration, tokenCounts } from './numbers.ts';
import { eventsOf, type EventOf, type TracedTurn } from './turns.ts';

/** One event of a turn. Null if another event's row shows it. */
export function EventRow({
  event,
  turn,
}: {
  event: OperatorEvent;
  turn: TracedTurn;
}): JSX.Element | null {
  switch (event.type) {
    case 'message':
      return (
        <Row kind={event.author === undefined ? 'says' : 'person'}>
          {event.author !== undefined && `${event.author}: `}
          {[event.text, ...(event.buttons ?? []).map((title) => ` [${title}]`)]}
        </Row>
      );
    case 'confirmation':
      return <Row kind="confirm">{event.text}</Row>;
    case 'reading':
      return <Row kind="read">{readingLines(event).join('\n')}</Row>;
    case 'route':
      return <Row kind="route">{`${event.from} → ${event.to}`}</Row>;
    case 'arg':
      return <Row kind="arg">{`${event.agent}.${event.arg} = ${JSON.stringify(event.value)}`}</Row>;
    case 'finish':
      return <Row kind="finish">{`${event.agent}: ${event.status} ${event.message}`}</Row>;
    case 'session':
    case 'refusal':
      return <Row kind={event.type}>{trustLine(event)}</Row>;
    case 'guardrail':
      return <Row kind="guard">{trustLine(event)}</Row>;
    case 'escalation':
      return <Row kind="queue">{escalationLine(event)}</Row>;
    case 'event': {
      const held = event.isHeld ? ', held until the bot is back' : '';
      return <Row kind="event">{`${event.name}(${JSON.stringify(event.args)})${held}`}</Row>;
    }
    case 'warning':
    case 'error':
      return <Row kind={event.type}>{event.text}</Row>;
    case 'tool_call':
      return <ToolCall call={event} turn={turn} />;
    case 'usage':
      return (
        <ExpandableRow
          kind="model"
          title={event.model}
          stats={`${tokenCounts(event.tokens)} · ${duration(event.ms)}`}
        >
          {event.call && <ModelCall {...event.call} />}
        </ExpandableRow>
      );
    case 'prompt':
      return isAnswered(event, turn) ? null : (
        <ExpandableRow kind="model" title={`for ${event.agent}`} stats="no reply">
          <ModelCall request={event.request} />
        </ExpandableRow>
      );
    case 'reset':
    case 'user':
    case 'input':
    case 'step':
    case 'tool_result':
    case 'end':
      return null;
  }
}

function escalationLine(event: EventOf<'escalation'>): string {
  switch (event.status) {
    case 'waiting':
      return `waits for a person in ${event.queue ?? 'a queue'}\n${event.summary}`;
    case 'taken':
      return `${event.author} takes over`;
    case 'released':
      return `${event.author ?? 'an operator'} gives the conversation back`;
    case 'expired':
      return 'no one came in time';
    case 'refused':
      return `refused, since ${event.person} has the conversation`;
  }
}

function isAnswered({ request }: EventOf<'prompt'>, turn: TracedTurn): boolean {
  const sent = JSON.stringify(request);
  return eventsOf(turn, 'usage').some(({ call }) => JSON.stringify(call?.request) === sent);
}

function ToolCall({ call, turn }: { call: EventOf<'tool_call'>; turn: TracedTurn }): JSX.Element {
  // A model may use an id again in its next round.
  const later = { ...turn, events: turn.events.slice(turn.events.indexOf(call)) };
  const result = eventsOf(later, 'tool_result').find(({ id }) => id === call.id);
  const outcome = result ? ` → ${result.error ?? JSON.stringify(result.value)}` : '';
  return (
    <ExpandableRow
      kind={result?.error === undefined ? 'tool' : 'failed'}
      title={`${call.tool}(${JSON.stringify(call.args)})${outcome}`}
      stats={result ? duration(result.ms) : 'no result'}
    >
      <dl class="parts">
        <Field name="arguments">{JSON.stringify(call.args, null, 2)}</Field>
        {result && (
          <Field name={result.error === undefined ? 'result' : 'error'}>
            {result.error ?? JSON.stringify(result.value, null, 2)}
          </Field>
        )}
        {result?.printed && <Field name="printed">{result.printed}</Field>}
      </dl>
    </ExpandableRow>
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

function ExpandableRow(props: RowProps & { title: string; stats: string }): JSX.Element {
  return (
    <li>
      <details>
        <summary class="row">
          <b class={`tag ${props.kind}`}>{props.kind}</b> <span class="brief">{props.title}</span>{' '}
          <span class="aside">{props.stats}</span>
        </summary>
        {props.children}
      </details>
    </li>
  );
}

interface ModelCallProps {
  request: ModelRequest;
  /** Missing if the call failed. */
  reply?: NonNullable<EventOf<'usage'>['call']>['reply'];
}

/** All that a model got, and what it gave. */
function ModelCall({ request, reply }: ModelCallProps): JSX.Element {
  const { system, messages, tools, answer } = request;
  return (
    <dl class="parts">
      <Field name="system">{system}</Field>
      {messages.map((message, index) => (
        <Field key={index} name={message.role}>
          {textOf(message)}
        </Field>
      ))}
      {tools.length > 0 && (
        <Field name={counted(tools.length, 'tool')}>
          {tools.map(({ name, description, parameters }) => (
            <details key={name}>
              <summary>
                {name} <span class="dim">{description}</span>
              </summary>
              {JSON.stringify(parameters, null, 2)}
            </details>
          ))}
        </Field>
      )}
      {answer && (
        <Field name="schema">
          <details>
            <summary>{answer.name}</summary>
            {JSON.stringify(answer.schema, null, 2)}
          </details>
        </Field>
      )}
      {reply && (
        <Field name={reply.outcome === 'done' ? 'reply' : `reply, ${reply.outcome}`}>
          <b>{withCalls(reply.text, reply.calls)}</b>
        </Field>
      )}
    </dl>
  );
}

function Field({ name, children }: { name: string; children: ComponentChildren }): JSX.Element {
  return (
    <div>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}

function textOf(message: ModelMessage): string {
  if (message.role === 'assistant') return withCalls(message.text, message.calls);
  const images = message.role === 'user' ? (message.images?.length ?? 0) : 0;
  return images > 0 ? `${message.text}\n(${counted(images, 'image')})` : message.text;
}

function withCalls(text: string, calls: ToolRequest[] = []): string {
  const lines = [text, ...calls.map((call) => `${call.name}(${call.arguments})`)];
  return lines.filter((line) => line !== '').join('\n');
}
