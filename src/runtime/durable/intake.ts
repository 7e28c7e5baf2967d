import type { TurnEvent } from '../../engine/events.ts';
import { isJsonObject } from '../../json/json.ts';
import { hidesInput, UNREAD } from '../../program/hidden.ts';
import type { StoredMessage } from '../../store/store.ts';
import { isDisplaced } from '../failure.ts';
import type { LoadedBot } from '../ports.ts';

/*
 * A message is stored before the engine has found the secrets in it. So it is sealed whole as it comes
 * in, and when its turn commits, the text that the engine kept takes its place.
 */

export function sealMessage({ bot, ports }: LoadedBot, message: StoredMessage): StoredMessage {
  const { input, args = null } = message;
  if (!hidesInput(bot) || (input.kind !== 'message' && args === null)) return message;
  const sealed = ports.vault.seal({ text: input.kind === 'message' ? input.text : null, args });
  return { ...withText(message, UNREAD), args: undefined, sealed };
}

/** It stays sealed if this process has another key. */
export function openMessage({ ports }: LoadedBot, message: StoredMessage): StoredMessage {
  const opened = message.sealed === undefined ? undefined : ports.vault.open(message.sealed);
  if (!isJsonObject(opened)) return message;
  const { text, args } = opened;
  return {
    ...withText(message, typeof text === 'string' ? text : UNREAD),
    ...(isJsonObject(args) && { args }),
    sealed: undefined,
  };
}

/** A message as it is kept once these events have happened. An edit may have made an unsealed one secret. */
export function keptMessage(given: StoredMessage, events: TurnEvent[]): StoredMessage {
  const { sealed, ...message } = given;
  if (message.input.kind === 'reply' && isDisplaced(events))
    return { ...message, input: { ...message.input, text: UNREAD } };
  const read = events.find((event) => event.type === 'input');
  if (sealed === undefined && !read?.isChanged) return given;
  const { text, isChanged } = read ?? {
    text: UNREAD,
    isChanged: true,
  };
  return {
    ...withText(message, text),
    ...(isChanged && message.input.kind === 'message' && { isMasked: true }),
  };
}

export function withText(message: StoredMessage, text: string): StoredMessage {
  const { input } = message;
  return input.kind === 'message' ? { ...message, input: { ...input, text } } : message;
}
