// Shows that the libraries that run are the ones in a project's node_modules.
import assert from 'node:assert/strict';
import { appendFileSync, cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { serveProvider } from '../support/provider/server.ts';
import { run } from './shell.ts';

const BOT = 'helper:\n  type: llm agent\n  prompt: Help.\n';
/** Each is edited in place. `openai` is replaced through `overrides`. */
const EDITED = {
  '@anthropic-ai/sdk': 'index.mjs',
  commander: 'index.js',
  stemmer: 'index.js',
  yaml: 'dist/index.js',
};

const mark = (file: string, name: string) => appendFileSync(file, `\nconsole.log('[${name}]');\n`);

export async function replaceLibraries(folder: string, troupe: string): Promise<void> {
  const copy = `${folder}-openai`;
  cpSync(join(folder, 'node_modules/openai'), join(copy, 'package'), { recursive: true });
  mark(join(copy, 'package/index.mjs'), 'openai');
  await run(copy, 'tar', 'czf', 'openai.tgz', 'package');
  const manifest = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  manifest.overrides = { openai: `file:${join(copy, 'openai.tgz')}` };
  writeFileSync(join(folder, 'package.json'), JSON.stringify(manifest));
  await run(folder, 'npm', 'update', 'openai');
  for (const [name, file] of Object.entries(EDITED)) {
    mark(join(folder, 'node_modules', name, file), name);
  }

  writeFileSync(join(folder, 'helper.yml'), BOT);
  const model = await serveProvider();
  model.respond('Hello.');
  let printed = '';
  try {
    for (const api of ['openai', 'anthropic'] as const) {
      const variables = Object.entries(model.env[api]).map((pair) => pair.join('='));
      printed += await run(folder, 'env', ...variables, troupe, 'run', 'helper.yml', 'Hi');
    }
  } finally {
    await model.close();
  }
  for (const name of ['openai', ...Object.keys(EDITED)]) {
    assert.ok(printed.includes(`[${name}]`), `Another copy of ${name} ran:\n${printed}`);
  }
}
