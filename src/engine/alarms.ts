import { millisecondsIn } from '../json/duration.ts';
import { show } from '../json/show.ts';
import type { Expression } from '../program/expression.ts';
import { evaluate } from './evaluate.ts';
import { userWaitOf, type State, type UserWait } from './state.ts';
import type { Outcome } from './step.ts';
import type { Turn } from './turn.ts';

/* The times at which a conversation goes on by itself. */

type Alarms = Pick<State, 'stack' | 'timer' | 'escalation' | 'events'>;

/** When the next `timer` input is due. While the bot is silent, only the wait for a person can run out. */
export function dueAt({ stack, timer, escalation, events }: Alarms): number | undefined {
  if (escalation) return escalation.until;
  const limits = eventWaitsIn({ stack }).map(({ until }) => until);
  const times = [timer?.at, events?.[0]?.at, ...limits].filter((time) => time !== undefined);
  return times.length === 0 ? undefined : Math.min(...times);
}

export function eventWaitsIn({
  stack,
}: Pick<State, 'stack'>): Extract<UserWait, { for: 'event' }>[] {
  return stack.map(userWaitOf).filter((wait) => wait?.for === 'event');
}

/** A length of time in milliseconds, or the step's failure. */
export function lengthOf(turn: Turn, duration: Expression): number | Outcome {
  const value = evaluate(turn, duration);
  const cause = `${JSON.stringify(show(value))} is not a length of time.`;
  return millisecondsIn(value) ?? { kind: 'fail', span: duration.span, cause };
}
