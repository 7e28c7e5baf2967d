// Shared by the OpenAI and MICA routes, whose replies are only text.
import type { TurnEvent } from '../engine/events.ts';
import type { CompiledBot } from '../program/bot.ts';
import { notTakenLine } from '../runtime/failure.ts';
import { noSuchConversation, Refusal } from './refusals.ts';

const STATUS = { input: 400, bot: 500, model: 502 };

export type TextEvent = Extract<TurnEvent, { type: 'message' | 'confirmation' }>;

export function isTextEvent(event: TurnEvent): event is TextEvent {
  return event.type === 'message' || event.type === 'confirmation';
}

/** Why the turn failed, if it did. After an action has gone through, an error would invite a retry. */
export function failureIn(events: TurnEvent[], bot: CompiledBot): Refusal | undefined {
  const error = events.findLast((event) => event.type === 'error');
  if (!error || error.completed) return undefined;
  const notTaken = notTakenLine(events, bot);
  const text = notTaken === undefined ? error.text : `${notTaken} (${error.text})`;
  const failure = new Refusal(STATUS[error.fault], 'turn_failed', text);
  if (notTaken !== undefined) failure.dropped = true;
  return failure;
}

/** Why no answer came: the server is stopping, or the conversation was deleted. */
export function unansweredError(signal: AbortSignal): Refusal {
  if (!signal.aborted) return noSuchConversation();
  const message =
    'The server is stopping. The message is kept, and another process will answer it.';
  return new Refusal(503, 'unanswered', message);
}
