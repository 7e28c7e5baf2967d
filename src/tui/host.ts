import { UsageError, type Bot, type Json, type JsonObject } from '../index.ts';
import { loadedBotOf } from '../runtime/bot.ts';
import { checkSession } from '../runtime/initial-state.ts';

/* The session values that the author gives, in place of a host. */

/** A value runs up to the next `name=`, so it may hold spaces. */
export function pairsIn(written: string): JsonObject {
  const pairs = written.split(/\s+(?=[^\s=]+\s*=)/).map((pair): [string, string | null] => {
    const [, name, value = ''] = /^([^\s=]+)\s*=\s*(.*)$/s.exec(pair) ?? [];
    if (name === undefined) throw new UsageError('Write /session name=value, or /session clear.');
    return [name, value === 'None' ? null : value.replace(/^(["'])(.*)\1$/s, '$2')];
  });
  return Object.fromEntries(pairs);
}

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
