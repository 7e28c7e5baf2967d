import { readdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { troupe } from '../support/cli.ts';
import { needs } from '../support/needs.ts';

const bots = readdirSync('bots', { recursive: true, encoding: 'utf8' })
  .filter((path) => path.endsWith('agents.yml'))
  .map((path) => `bots/${dirname(path)}`);

test.each(bots)('%s has tests', (bot) => {
  expect(readdirSync(bot).filter((name) => name.endsWith('.test.yml'))).not.toEqual([]);
});

test('with no key, the tests of the bots pass and cover all of them', async (context) => {
  needs(context, 'python3');
  const run = await troupe(['test', ...bots, '--min-coverage', '100'], { cwd: '.' });
  expect(run.status, run.stdout + run.stderr).toBe(0);
}, 180_000);
