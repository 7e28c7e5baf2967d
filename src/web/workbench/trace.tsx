import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { counted } from '../../diagnostics/report.ts';
import type { AgentView, StepRef } from '../../server/workbench/view.ts';
import { EventRow } from './event-row.tsx';
import { duration, tokenCounts } from './numbers.ts';
import { Enlarge, reveal } from './pane.tsx';
import { eventsOf, routeOf, titleOf, type TracedTurn } from './turns.ts';

/** The jump over an `else` has no target's name in its id. It is no step of the author's. */
const IMPLIED_JUMP = /\/jump@/;

interface TraceProps {
  turns: TracedTurn[];
  turn: TracedTurn | undefined;
  agents: AgentView[];
  stepRef: StepRef | undefined;
  onChoose: (turn: number) => void;
  onPick: (stepRef: StepRef) => void;
}

/** The conversation's turns, and all that happened in the chosen one. */
export function Trace({ turns, turn, agents, stepRef, onChoose, onPick }: TraceProps): JSX.Element {
  const list = useRef<HTMLOListElement>(null);
  useLayoutEffect(() => {
    const chosen = list.current?.querySelector('[aria-pressed=true]');
    if (list.current && chosen) reveal(list.current, chosen);
  }, [turn?.number]);
  const [end] = eventsOf(turn, 'end');
  return (
    <section class="pane trace" aria-labelledby="turns">
      <header>
        <h2 id="turns">Turns</h2>
        {turn && <span class="brief path">{routeOf(turn).join(' → ')}</span>}
        {end && (
          <span class="aside">
            {[
              end.status,
              counted(end.modelCalls, 'model call'),
              ...(end.modelCalls > 0 ? [tokenCounts(end.tokens)] : []),
              duration(end.ms),
            ].join(' · ')}
          </span>
        )}
        <Enlarge />
      </header>
      <div class="split">
        <ol ref={list} class="scroll turns">
          {turns.map((each) => (
            <li key={each.number}>
              <button
                class="row"
                aria-pressed={each === turn}
                onClick={() => onChoose(each.number)}
              >
                <span class="dim">{each.number}</span> <span class="brief">{titleOf(each)}</span>{' '}
                {eventsOf(each, 'error').length > 0 && <b class="aside error">error</b>}
              </button>
            </li>
          ))}
        </ol>
        {turn ? (
          <ol
            key={turn.number}
            class="scroll happenings"
            aria-label={`Turn ${turn.number}`}
            tabIndex={0}
          >
            {turn.events.map((event, index) =>
              event.type === 'step' ? (
                <Step key={index} {...{ turn, index, agents, stepRef, onPick }} />
              ) : (
                <EventRow key={index} event={event} turn={turn} />
              ),
            )}
          </ol>
        ) : (
          <p class="empty">Send a message, and its steps, prompts and tool calls show here.</p>
        )}
      </div>
    </section>
  );
}

type StepProps = Pick<TraceProps, 'agents' | 'stepRef' | 'onPick'> & {
  turn: TracedTurn;
  index: number;
};

function Step({ turn, index, agents, stepRef, onPick }: StepProps): JSX.Element | null {
  const event = turn.events[index];
  if (event?.type !== 'step') return null;
  // A step has an event for each round of tools and one for the branch it took. They share one row.
  const steps = eventsOf(turn, 'step');
  const isOther = (other?: StepRef): boolean =>
    other?.agent !== event.agent || other.id !== event.id;
  const from = steps.indexOf(event);
  if (!isOther(steps[from - 1])) return null;
  const to = steps.findIndex((other, at) => at > from && isOther(other));
  const visit = steps.slice(from, to < 0 ? undefined : to);
  const taken = visit.findLast((each) => each.taken !== undefined)?.taken;
  const agent = agents.find(({ name }) => name === event.agent);
  const step = agent?.steps.find(({ id }) => id === event.id);
  if (!step && IMPLIED_JUMP.test(event.id)) return null;
  if (!step) {
    return (
      <li class="row step">
        <span class="brief dim">A step that has been edited since</span>{' '}
        <span class="aside">{event.agent}</span>
      </li>
    );
  }
  return (
    <li>
      <button
        class="row step"
        aria-current={visit.some((each) => each === stepRef) ? 'step' : undefined}
        onClick={() => onPick(event)}
      >
        <b>{step.caption}</b> <span class="brief">{step.text}</span>{' '}
        {taken !== undefined && <b class="tag way">{taken ? 'yes' : 'no'}</b>}{' '}
        <span class="aside">{`${event.agent} · ${step.file}:${step.line}`}</span>
      </button>
    </li>
  );
}
