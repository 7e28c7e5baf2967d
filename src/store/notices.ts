import type { EscalationEvent, TaskReport, TurnEvent } from '../engine/events.ts';
import type { State } from '../engine/state.ts';
import type { Input } from '../engine/turn.ts';

/**
 * What a webhook is to report. A stored format. It holds nothing that a user has said: those words
 * are read from its turn when it is sent, so they are erased with that turn.
 */
export type Notice =
  | {
      kind: 'escalation';
      status: Exclude<EscalationEvent['status'], 'refused'>;
      queue?: string;
      author?: string;
      /** Its index among the turn's events. */
      event: number;
    }
  | { kind: 'customer' }
  | { kind: 'person'; event: number }
  | { kind: 'task'; task: TaskReport };

/** What a turn has to report, in order. */
export function noticesOf(
  before: Pick<State, 'escalation'>,
  input: Input,
  events: TurnEvent[],
): Notice[] {
  const end = events.find((event) => event.type === 'end');
  const change = events.findIndex((event) => event.type === 'session' && event.isNewCustomer);
  const isForPerson =
    before.escalation !== undefined &&
    input.kind === 'message' &&
    end !== undefined &&
    !end.dropped &&
    change < 0;
  const hasEnded = events.slice(0, change).some(({ type }) => type === 'escalation');
  const happened = events.flatMap((each, event): Notice | [] => {
    // A change of customer ends an escalation, with no event of its own.
    if (event === change && before.escalation && !hasEnded)
      return { kind: 'escalation', status: 'released', queue: before.escalation.queue, event };
    if (each.type === 'message' && each.author !== undefined) return { kind: 'person', event };
    if (each.type !== 'escalation' || each.status === 'refused') return [];
    const author = 'author' in each ? each.author : undefined;
    return { kind: 'escalation', status: each.status, queue: each.queue, author, event };
  });
  const ended = (end?.tasks ?? []).filter(({ outcome }) => outcome !== undefined);
  return [
    ...(isForPerson ? [{ kind: 'customer' } as const] : []),
    ...happened,
    ...ended.map((task): Notice => ({ kind: 'task', task })),
  ];
}
