import { shortHash } from '../../collections.ts';
import {
  couldBeSecret,
  knownKeysIn,
  namedSecretsIn,
  secretsAmong,
} from '../../diagnostics/secrets.ts';
import type { Expression } from '../../program/expression.ts';
import { ENV_REFERENCE } from '../../program/settings.ts';
import type { McpAddress } from '../../program/tool.ts';
import { subjectOf } from '../trust/conditions.ts';

/* What an author wrote, in a form that shows a change but gives no key away, even by its hash. */

const QUOTED = /"((?:[^"\\]|\\.)*)"/g;
const WORD = /[\w+/=-]+/g;
const MAX_SHOWN_LENGTH = 40;

/** The value for a parameter, an arg or a session value. A long or key-like text becomes a hash. */
export function valueAsWritten(name: string, value: Expression): string {
  const written = subjectOf(value);
  return without(namedSecretsIn(written), written).replace(QUOTED, (_, inner: string) => {
    const text = withoutKeys(name, inner);
    const isShown = text.length <= MAX_SHOWN_LENGTH && !text.match(WORD)?.some(couldBeSecret);
    return isShown ? `"${text}"` : `text #${shortHash(text)}`;
  });
}

export function fingerprintOf(address: McpAddress): string {
  // A header or a variable of any name may hold a key.
  const settings = Object.entries(address.kind === 'stdio' ? address.env : address.headers)
    .map(([name, text]) => [name, without(text.match(WORD)?.filter(couldBeSecret) ?? [], text)])
    .map(([name = '', text = '']) => `${name}=${withoutKeys(name, text)}`)
    .sort();
  const words = address.kind === 'stdio' ? [address.command, ...address.args] : [address.url];
  // As in `--token abc`, the word before may name it.
  const place = words.map((word, at) => withoutKeys(words[at - 1] ?? '', word));
  return shortHash(JSON.stringify([place, settings]));
}

function withoutKeys(name: string, text: string): string {
  const pairs = Array.from(
    text.matchAll(/(?<![\w-])([\w-]+)=([^&\s]+)/g),
    ([, key = '', value]): [string, string | undefined] => [key, value],
  );
  const known = knownKeysIn(text).map(({ key }) => key);
  return without(
    [...secretsAmong([[name, text], ...pairs]), ...namedSecretsIn(text), ...known],
    text,
  );
}

/** Each `${env.NAME}` stays, since it says which key is meant. */
function without(secrets: string[], text: string): string {
  const namesIn = (each: string): string[] => each.match(ENV_REFERENCE) ?? [];
  const rest = secrets.filter(Boolean).reduce((left, secret) => left.replaceAll(secret, '…'), text);
  return [rest, ...namesIn(text).filter((each) => !rest.includes(each))].join('');
}
