import { couldBeSecret, isSecretName, knownKeysIn } from '../../diagnostics/secrets.ts';
import type { RunnableBot } from '../../runtime/compile.ts';

/** A copy of some JSON, without secrets. */
export type Scrub = <T>(value: T) => T;

/** Of one length whatever it hides, so that a new key changes no recording. */
const HIDDEN = '[secret]';
const SECRET_ENDING = /(?:^|[-_])(?:key|pass|passwd|passphrase|credentials?|auth|cookie)$/i;
const PASSWORD_IN_URL = /^[a-z][\w+.-]*:\/\/[^/:@]*:([^/@]+)@/i;

export function scrubberOf({ env, bot }: Pick<RunnableBot, 'env' | 'bot'>): Scrub {
  const named = [
    ...Object.entries(env),
    ...bot.settings.map(({ path, text }) => [path.at(-1), text]),
  ];
  const secrets = named
    .map(([name = '', value = '']) =>
      isSecretName(name) || SECRET_ENDING.test(name)
        ? value.trim().replace(/^(?:Bearer|Basic) +/, '')
        : (PASSWORD_IN_URL.exec(value)?.[1] ?? ''),
    )
    .filter(couldBeSecret)
    .flatMap(spellingsOf)
    .sort((one, other) => other.length - one.length);

  const hide = (text: string): string =>
    [...secrets, ...knownKeysIn(text).map(({ key }) => key)].reduce(
      (rest, secret) => rest.replaceAll(secret, HIDDEN),
      text,
    );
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

/** A result is JSON in a prompt, and a prompt may quote that as JSON again. */
function spellingsOf(secret: string): string[] {
  const escaped = (text: string): string => JSON.stringify(text).slice(1, -1);
  return [secret, escaped(secret), escaped(escaped(secret)), encodeURIComponent(secret)];
}
