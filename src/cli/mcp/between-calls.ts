// MCP can't push, so what happens between two calls is told with the second.
import { dueAt } from '../../engine/alarms.ts';
import type { TurnEvent } from '../../engine/events.ts';
import { isWorthTelling } from '../../runtime/durable/meanwhile.ts';
import type { DurableRuntime } from '../../runtime/durable/runtime.ts';
import type { ConversationKey } from '../../store/store.ts';

/** Acts on the reminders and time limits that are due. The user's silence alone is no cause. */
export async function ringAlarms(
  runtime: DurableRuntime,
  key: ConversationKey,
  signal: AbortSignal,
): Promise<void> {
  const state = (await runtime.store.get(key))?.state;
  const first = state && dueAt(state);
  if (!state || first === undefined) return;
  if ((dueAt({ ...state, timer: undefined }) ?? Infinity) > Date.now()) return;
  const turn = await runtime.fireTimer(key, first);
  if (turn !== undefined) await runtime.answer(key, turn, signal);
}

/** The events of the turns after this one, and the number of the last. */
export async function eventsAfter(
  { store }: DurableRuntime,
  key: ConversationKey,
  turn: number,
): Promise<{ events: TurnEvent[]; turn: number }> {
  const turns = (await store.answered(key, turn, Infinity)) ?? [];
  return {
    events: turns.filter(isWorthTelling).flatMap(({ events }) => events),
    turn: turns.at(-1)?.turn ?? turn,
  };
}
