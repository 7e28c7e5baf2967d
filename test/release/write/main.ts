// Writes a release's fixtures by running it: tsx test/release/write/main.ts BUILD [PART...]
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { FIXTURES, readJson } from '../releases.ts';
import { writeFiles } from './files.ts';
import { writeStates } from './states.ts';
import { writePostgres, writeSqlite } from './stores.ts';
import { writeExamples, writeSurface } from './surface.ts';

const PARTS = {
  surface: writeSurface,
  examples: writeExamples,
  files: writeFiles,
  states: writeStates,
  sqlite: writeSqlite,
  postgres: writePostgres,
};

const [given, ...only] = process.argv.slice(2);
if (!given || only.some((name) => !(name in PARTS))) {
  console.error(
    `Give the folder of a built release, and any of: ${Object.keys(PARTS).join(', ')}.`,
  );
  process.exit(2);
}
const build = resolve(given);
const folder = join(FIXTURES, readJson(build, 'package.json').version);

for (const name of Object.keys(process.env)) {
  if (/^(OPENAI|ANTHROPIC|OPENROUTER|TROUPE)_/.test(name))
    Reflect.deleteProperty(process.env, name);
}
for (const [name, write] of Object.entries(PARTS)) {
  if (only.length > 0 && !only.includes(name)) continue;
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'troupe-fixtures-')));
  process.env.TROUPE_HOME = join(scratch, 'home');
  await write({ build, folder, scratch }).finally(() => rmSync(scratch, { recursive: true }));
}
