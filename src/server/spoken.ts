// For the APIs of others, which know only text.
import type { TurnEvent } from '../engine/events.ts';
import type { AnsweredTurn, ConversationKey } from '../store/store.ts';
import type { ServerContext } from './context.ts';
import { noSuchConversation, Refusal } from './refusals.ts';

const STATUS = { input: 400, bot: 500, model: 502 };

export type Spoken = Extract<TurnEvent, { type: 'message' | 'confirmation' }>;

export function isSpoken(event: TurnEvent): event is Spoken {
  return event.type === 'message' || event.type === 'confirmation';
}

/** Why the turn failed, if it did. */
export function failureIn(events: TurnEvent[]): Refusal | undefined {
  const error = events.findLast((event) => event.type === 'error');
  return error && new Refusal(STATUS[error.fault], 'turn_failed', error.text);
}

export async function answerOf(
  { runtime }: ServerContext,
  key: ConversationKey,
  turn: number,
  signal: AbortSignal,
): Promise<AnsweredTurn> {
  const answered = await runtime.answer(key, turn, signal);
  if (!answered) throw unanswered(signal);
  return answered;
}

export function unanswered(signal: AbortSignal): Refusal {
  if (!signal.aborted) return noSuchConversation();
  const message =
    'The server is stopping. The message is kept, and another process will answer it.';
  return new Refusal(503, 'unanswered', message);
}
