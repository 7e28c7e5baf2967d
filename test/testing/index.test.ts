import { loadTests, runTest } from 'troupe/testing';
import { describe, expect, test } from 'vitest';
import { folderWith } from '../support/folder.ts';

const BOT = `
main:
  steps:
    - call: stock
    - bot: We have \${stock.result} tins.
`;
const TESTS = 'tests:\n  - name: counts\n    turns:\n      - says: We have 3 tins.\n';
const withStock = (tins: number) => ({ tools: { stock: () => tins } });

describe('a bot in this repository', async () => {
  for (const { name, run } of await loadTests('bots/examples/cart')) test(name, run);
});

test("tests run with the host's tools, and reject with the failure", async () => {
  const bot = folderWith({ 'agents.yml': BOT, 'a.test.yml': TESTS });
  const [passing] = await loadTests(bot, withStock(3));
  const [failing] = await loadTests(bot, withStock(4));
  expect(passing).toMatchObject({ name: 'counts', file: `${bot}/a.test.yml` });
  await expect(passing?.run()).resolves.toBeUndefined();
  await expect(failing?.run()).rejects.toThrow(/a\.test\.yml:4:9[^]*\+ We have 4 tins\./);
});

test('a test may be given inline, as an object or as YAML, and is checked', async () => {
  const bot = folderWith({ 'agents.yml': BOT });
  const run = (given: Parameters<typeof runTest>[1]) => runTest(bot, given, withStock(3));
  await expect(run({ turns: [{ calls: 'stock' }] })).resolves.toBeUndefined();
  await expect(run('turns:\n  - says: Sold out.')).rejects.toThrow('- Sold out.');
  await expect(run({ turns: [{ calls: 'stok' }] })).rejects.toThrow('did you mean "stock"');
  await expect(run({ turns: [{ says: 'No.' }] })).rejects.toThrow('--> (inline):4:9');
  await expect(run('turns: [')).rejects.toThrow('not valid YAML');
});

test('a bot without tests is an error', async () => {
  const bot = folderWith({ 'agents.yml': BOT });
  await expect(loadTests(bot, withStock(3))).rejects.toThrow('has no tests');
});
