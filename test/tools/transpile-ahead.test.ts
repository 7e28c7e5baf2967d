import { readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { transpileAhead } from '../../src/tools/interpreters/transpile-ahead.ts';
import { folderWith } from '../support/folder.ts';

test("only the bot's own TypeScript is transpiled ahead", async () => {
  const own = ['tools.ts', 'lib/sums.mts'];
  const others = ['node_modules/a/a.ts', 'venv/lib/b.ts', '.cache/c.ts', 'notes.txt'];
  const files = [...own, ...others].map((name) => [name, `// ${name}`]);
  const folder = folderWith({ ...Object.fromEntries(files), 'venv/pyvenv.cfg': '' });
  symlinkSync(join(folder, 'notes.txt'), join(folder, 'link.ts'));

  const results = await transpileAhead(folder);
  onTestFinished(() => rmSync(results, { recursive: true }));
  const texts = readdirSync(results).map((name) => readFileSync(join(results, name), 'utf8'));
  expect(texts.sort()).toEqual(['// lib/sums.mts', '// tools.ts']);
});
