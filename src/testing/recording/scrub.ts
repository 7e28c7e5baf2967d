import { createRedactor } from '../../diagnostics/redact.ts';
import { couldBeSecret, secretsAmong, withoutAuthScheme } from '../../diagnostics/secrets.ts';
import type { RunnableBot } from '../../runtime/compile.ts';

/** A copy of some JSON, without secrets. */
export type Scrub = <T>(value: T) => T;

/** Always the same text, so that changing a key changes no recording. */
const HIDDEN = '[secret]';

export function scrubberOf({ env, bot }: Pick<RunnableBot, 'env' | 'bot'>): Scrub {
  const settings = bot.settings.map(({ path, text }): [string, string] => [
    path.at(-1) ?? '',
    text,
  ]);
  const secrets = secretsAmong([...Object.entries(env), ...settings]);
  const hide = createRedactor(secrets.map(withoutAuthScheme).filter(couldBeSecret), HIDDEN);
  function hidden(_key: string, part: unknown): unknown {
    if (typeof part === 'string') return hide(part);
    if (typeof part !== 'object' || part === null || Array.isArray(part)) return part;
    return Object.fromEntries(Object.entries(part).map(([key, value]) => [hide(key), value]));
  }
  return <T>(value: T): T => {
    const parse: (text: string) => T = JSON.parse;
    return parse(JSON.stringify(value, hidden));
  };
}
