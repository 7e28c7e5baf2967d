// Everything that hides a secret in outgoing text does it here. secrets.ts decides what is one.
import type { Diagnostic } from './diagnostic.ts';
import { knownKeysIn, namedSecretsIn } from './secrets.ts';

export type Redact = (text: string) => string;

/** What replaces a secret: a fixed text, or one that is made from the secret. */
type Mask = string | ((secret: string) => string);

const PASSWORD_IN_URL = /(?<=:\/\/[^\s/:@]{0,200}:)[^\s/@]+(?=@)/g;
/** A code frame has no room for more, and each costs a pass over the line. */
const MAX_SECRETS_PER_LINE = 20;

/**
 * Hides the given values, also where they are escaped as JSON or in a URL, and the keys of
 * well-known services. The default mask keeps the length, so that columns stay where they were.
 */
export function createRedactor(secrets: readonly string[], mask: Mask = stars): Redact {
  // Longest first, since one secret may contain another.
  const spellings = [...new Set(secrets.filter(Boolean).flatMap(spellingsOf))].sort(
    (a, b) => b.length - a.length,
  );
  return (text) => replaceEach(text, [...spellings, ...keysIn(text)], mask);
}

/** Hides what looks like a secret in a line of a user's file, such as the value of `token: ...`. */
export function redactSource(line: string): string {
  return replaceEach(line, secretsInSource(line), stars);
}

export function redactUrlPasswords(text: string): string {
  return text.replace(PASSWORD_IN_URL, stars);
}

/** A message may quote the line that it is about, and end up in a public log. */
export function redactDiagnostics(
  diagnostics: Diagnostic[],
  texts: ReadonlyMap<string, string>,
): Diagnostic[] {
  const files = new Map<string, string[][]>();
  return diagnostics.map(({ fix, ...rest }) => {
    const { file, line } = rest.span;
    const byLine = files.get(file) ?? (texts.get(file) ?? '').split('\n').map(secretsInSource);
    files.set(file, byLine);
    const redact = createRedactor(byLine[line - 1] ?? []);
    const isFixSafe = fix !== undefined && redact(fix.text) === fix.text;
    const [message, remedy] = [redact(rest.message), redact(rest.remedy)];
    return { ...rest, message, remedy, ...(isFixSafe && { fix }) };
  });
}

function replaceEach(text: string, secrets: string[], mask: Mask): string {
  const replacer = typeof mask === 'string' ? (): string => mask : mask;
  return secrets.reduce((rest, secret) => rest.replaceAll(secret, replacer), text);
}

function stars(secret: string): string {
  return '*'.repeat(secret.length);
}

/** A tool's result is JSON in a prompt, and a request holds that prompt as JSON again. */
function spellingsOf(secret: string): string[] {
  const escaped = (text: string): string => JSON.stringify(text).slice(1, -1);
  // `encodeURIComponent` throws on half of a surrogate pair.
  const inUrl = encodeURIComponent(secret.replace(/\p{Cs}/gu, '\ufffd'));
  return [secret, escaped(secret), escaped(escaped(secret)), inUrl];
}

function keysIn(text: string): string[] {
  return knownKeysIn(text).map(({ key }) => key);
}

function secretsInSource(line: string): string[] {
  return [...namedSecretsIn(line), ...keysIn(line)].slice(0, MAX_SECRETS_PER_LINE);
}
