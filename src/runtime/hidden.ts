import { secretAskedFor } from '../engine/state.ts';
import { hidesInput } from '../program/hidden.ts';
import { loadedBotOf, type Bot } from './bot.ts';
import type { Conversation } from './conversation.ts';

/* What an interface must know to keep a secret off the screen. */

/** As `sensitive` of the last `end`, which a resumed conversation has not heard. */
export function isAskingSecret({ state }: Conversation): boolean {
  return secretAskedFor(state) !== undefined;
}

/** Whether the next message may be shown only as its `input` event has it. */
export function masksMessage(bot: Bot, conversation: Conversation): boolean {
  return hidesInput(loadedBotOf(bot).bot) || isAskingSecret(conversation);
}
