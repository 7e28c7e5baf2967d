import {
  hideSecrets,
  isPlaceholder,
  isSecretName,
  knownKeysIn,
} from '../../diagnostics/secrets.ts';
import type { Environment } from '../../runtime/environment.ts';

const JSON_STRING = /("(?:[^"\\]|\\.)*")(:?)/g;

export function withoutKeys(text: string, secrets: string[]): string {
  return hideSecrets(text, [...secrets, ...knownKeysIn(text).map(({ key }) => key)]);
}

/** The last filter on every line of the log. It changes only strings, so a line stays JSON. */
export function logFilterOf(env: Environment): (line: string) => string {
  const secrets = secretsOf(env);
  const escaped = secrets.map((secret) => JSON.stringify(secret).slice(1, -1));
  return (line) => {
    if (withoutKeys(line, escaped) === line) return line;
    return line.replace(JSON_STRING, (whole, literal: string, colon: string) =>
      colon ? whole : JSON.stringify(withoutKeys(String(JSON.parse(literal)), secrets)),
    );
  };
}

/** Values whose names say so, what headers hold, and the passwords in URLs. */
export function secretsOf(env: Environment): string[] {
  return Object.entries(env)
    .flatMap(([name, value = '']) => {
      if (isSecretName(name) || /_KEY$/i.test(name)) return [value];
      if (/_HEADERS$/i.test(name)) return value.match(/(?<=[=: ])[^\s,]+(?=[,\n]|$)/g) ?? [];
      return /^\w+:\/\/[^/:@]*:([^/]+)@/.exec(value)?.slice(1) ?? [];
    })
    .filter((secret) => secret.length >= 6 && !isPlaceholder(secret));
}
