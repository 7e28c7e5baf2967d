import type { Bot, Json, JsonObject } from '../index.ts';
import { loadedBotOf } from '../runtime/bot.ts';
import { checkSession } from '../runtime/initial-state.ts';

/* The session values that the author gives, in place of a host. */

/** An edit may have removed a session value, or changed its type. */
export function validFor(bot: Bot, values: JsonObject): JsonObject {
  const isValid = ([name, value]: [string, Json]): boolean => {
    try {
      checkSession(loadedBotOf(bot).bot, { [name]: value });
      return true;
    } catch {
      return false;
    }
  };
  return Object.fromEntries(Object.entries(values).filter(isValid));
}
