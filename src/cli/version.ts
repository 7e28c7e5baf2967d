import { readFileSync } from 'node:fs';
import { isJsonObject, parseJson } from '../json/json.ts';

export function version(): string {
  const manifest = parseJson(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
  return isJsonObject(manifest) && typeof manifest.version === 'string' ? manifest.version : '';
}
