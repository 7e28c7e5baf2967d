import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { folderWith } from '../support/folder.ts';
import { needs } from '../support/needs.ts';
import { readJson, RELEASES, ROOT, testExamples } from './releases.ts';
import { SURFACES, typeErrorsOf } from './surface.ts';

describe.each(RELEASES)('what was written against $version', ({ folder }) => {
  test.each(Object.keys(SURFACES))('finds all of its %s', async (name) => {
    const released = readFileSync(join(folder, `${name}.txt`), 'utf8')
      .trim()
      .split('\n');
    const today = await SURFACES[name](ROOT, folderWith());
    const missing = released.filter((line) => !today.includes(line));
    expect(missing).toEqual([]);
  });

  test('still type-checks', async () => {
    expect(await typeErrorsOf(join(folder, 'program.mts'), ROOT, folderWith())).toBe('');
  });

  test("passes its example bots' tests", async (context) => {
    needs(context, 'python3');
    expect(await testExamples(ROOT, folder)).toEqual(readJson(folder, 'examples.json'));
  }, 180_000);
});
