import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const FIXTURES = join(ROOT, 'test/release/fixtures');

/** The bots that the fixtures were written with. A bot here never changes: add another. */
export const BOTS = join(ROOT, 'test/release/bots');

export const RELEASES = readdirSync(FIXTURES).map((version) => ({
  version,
  folder: join(FIXTURES, version),
}));

export function readJson(...path: string[]) {
  return JSON.parse(readFileSync(join(...path), 'utf8'));
}

const COMPARED_TYPES =
  'user message confirmation route arg tool_call tool_result finish warning error end'.split(' ');
const COMPARED_FIELDS = `type agent text buttons sources tool args from to arg value id printed
  error isUnknown status message result fault`.split(/\s+/);

/** Events without what may differ between builds: times, costs, streaming, and later additions. */
export function comparable(events: { type: string }[]) {
  return events
    .filter(({ type }) => COMPARED_TYPES.includes(type))
    .map((event) =>
      Object.fromEntries(
        Object.entries(event).filter(
          ([field, value]) => COMPARED_FIELDS.includes(field) && value !== undefined,
        ),
      ),
    );
}
