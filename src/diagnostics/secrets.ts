import type { Diagnostic } from './diagnostic.ts';

/** The keys of well-known services, which tell themselves by their first letters. */
const KNOWN_KEY =
  /(?<![\w-])(?:sk-|[sr]k_(?:live|test)_|gsk_|hf_|gh[pousr]_|github_pat_|xox[abpr]-|xapp-|AIza|AKIA(?=[A-Z\d]{16}\b))[\w-]{16,}|(?<=hooks\.slack\.com\/services\/)[\w/]{20,}/g;
const SECRET_NAME = /^api[-_]?k|api[-_]?key|authorization|secret|password|token$/i;
const NAMED_VALUE =
  /(?<![\w-])([\w-]+)["']?[ \t]*[:：=][ \t]*["']?(?:(?:Bearer|Basic) +)?(?=([^\s"',]{1,500}))/g;
const PLACEHOLDER =
  /^<.*>$|^\$\{.*\}$|^\{\{.*\}\}$|\.\.\.$|(?:^|[-_ /])(?:your[-_ ]|x{4,}(?:$|[-_]))|^(?:sk-)?x{3,}$|[-_ ]here$|^(?:todo|tbd|(?:change|replace)[-_ ]?me)$/i;

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name);
}

/** Text that stands where a real value should, such as `<your_api_key>`. */
export function isPlaceholder(text: string): boolean {
  return PLACEHOLDER.test(text.trim());
}

/** Also a value of which only a part is one, such as `https://<host>/v1`. */
export function holdsPlaceholder(text: string): boolean {
  return isPlaceholder(text) || /<[\w -]+>/.test(text);
}

/** Local servers take any word for a key, as in `not-needed`, and such a word is no secret. */
export function couldBeSecret(text: string): boolean {
  return text.length >= 8 && /\d|[a-z][A-Z]|[a-z]{20}/.test(text) && !isPlaceholder(text);
}

export function knownKeysIn(text: string): { key: string; index: number }[] {
  return Array.from(text.matchAll(KNOWN_KEY), ({ 0: key, index }) => ({ key, index })).filter(
    ({ key }) => /\d|[A-Z]/.test(key) && !isPlaceholder(key),
  );
}

/** Text with stars for the secrets in it, so that each column stays where it was. */
export function hideSecrets(text: string, secrets = secretsIn(text)): string {
  return secrets.reduce((rest, secret) => rest.replaceAll(secret, '*'.repeat(secret.length)), text);
}

/** A message may quote the line that it is about, and end up in a public log. */
export function withoutSecrets(
  diagnostics: Diagnostic[],
  texts: ReadonlyMap<string, string>,
): Diagnostic[] {
  const files = new Map<string, string[][]>();
  return diagnostics.map((diagnostic) => {
    const { fix, ...rest } = diagnostic;
    const { file, line } = rest.span;
    const byLine = files.get(file) ?? (texts.get(file) ?? '').split('\n').map(secretsIn);
    files.set(file, byLine);
    const secrets = byLine[line - 1] ?? [];
    const hide = (text: string): string => hideSecrets(text, [...secrets, ...keysIn(text)]);
    const isFixSafe = fix !== undefined && hide(fix.text) === fix.text;
    const [message, remedy] = [hide(rest.message), hide(rest.remedy)];
    return { ...rest, message, remedy, ...(isFixSafe && { fix }) };
  });
}

function keysIn(text: string): string[] {
  return knownKeysIn(text).map(({ key }) => key);
}

function secretsIn(line: string): string[] {
  const named = Array.from(line.matchAll(NAMED_VALUE)).flatMap(([, name = '', value = '']) =>
    isSecretName(name) && couldBeSecret(value) ? [value] : [],
  );
  // No frame has room for more, and each costs a pass over the line.
  return [...named, ...keysIn(line)].slice(0, 20);
}
