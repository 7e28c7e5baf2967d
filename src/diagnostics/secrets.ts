const KEY_PREFIX = 'sk-|[sr]k_(?:live|test)_|gsk_|hf_|gh[pousr]_|github_pat_|xox[abpr]-|xapp-|AIza';
/** The keys of well-known services, recognised by their prefixes. */
const KNOWN_KEY = new RegExp(
  String.raw`(?<![\w-])(?:${KEY_PREFIX}|AKIA(?=[A-Z\d]{16}\b))[\w-]{16,}|(?<=hooks\.slack\.com/services/)[\w/]{20,}`,
  'g',
);
const UNFINISHED_KEY = new RegExp(String.raw`(?<![\w-])(?:${KEY_PREFIX}|AKIA)[\w-]*$|$`);
const SECRET_NAME = /^api[-_]?k|api[-_]?key|authorization|secret|password|token$/i;
/** These may also name a harmless setting, as in `USE_AUTH=required`. */
const DOUBTFUL_NAME = /(?:^|[-_])(?:key|pass|passwd|passphrase|credentials?|auth|cookie)$/i;
const HEADER_VALUE = /(?<=[=: ])[^\s,]+(?=[,\n]|$)/g;
const URL_WITH_PASSWORD = /^\w[\w+.-]*:\/\/[^/:@]*:([^/]+)@/;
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

/** Also true if only a part of the text is a placeholder, as in `https://<host>/v1`. */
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

/** Where the text ends in what may become a well-known key, or else its length. */
export function unfinishedKeyAt(text: string): number {
  return text.search(UNFINISHED_KEY);
}

/** The values in a line such as `api_key: abc123xyz` or `TOKEN=abc123xyz`. */
export function namedSecretsIn(line: string): string[] {
  return Array.from(line.matchAll(NAMED_VALUE)).flatMap(([, name = '', value = '']) =>
    isSecretName(name) && couldBeSecret(value) ? [value] : [],
  );
}

/**
 * The secrets among environment variables or settings: values whose names say so, the values in a
 * list of headers, and passwords in URLs. A caller drops those that are too short for it to hide.
 */
export function secretsAmong(variables: Iterable<[string, string | undefined]>): string[] {
  return [...variables].flatMap(([name, value = '']) => {
    const isSecret =
      isSecretName(name) ||
      /_KEY$/i.test(name) ||
      (DOUBTFUL_NAME.test(name) && couldBeSecret(withoutAuthScheme(value)));
    const headers = /_HEADERS$/i.test(name) ? value.match(HEADER_VALUE) : null;
    const password = URL_WITH_PASSWORD.exec(value)?.slice(1);
    return [...(isSecret ? [value] : []), ...(headers ?? []), ...(password ?? [])];
  });
}

/** The credential alone, from a header's value such as `Bearer abc123`. */
export function withoutAuthScheme(value: string): string {
  return value.trim().replace(/^(?:Bearer|Basic) +/, '');
}
