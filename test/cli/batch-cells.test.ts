import { expect, test } from 'vitest';
import { eventsOf, troupe } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';

async function rowsOf(locale: string, file: string, rows: string) {
  const bot = `config: { locale: ${locale} }
main:
  type: flow agent
  description: Repeats its args.
  args: [amount: number, day: date]
  steps:
    - bot: \${amount} on \${day}
`;
  const cwd = folderWith({ 'agents.yml': bot, [file]: rows });
  return eventsOf((await troupe(['run', '.', '--batch', file], { cwd })).stdout);
}

test("a spreadsheet's cells are read as its locale writes them", async () => {
  const csv = 'amount;day\n1.250;2027-03-04\n12,5 €;04.03.2027\n12 oder so was;2027-03-04\n';
  expect(await rowsOf('de-DE', 'in.csv', csv)).toMatchObject([
    { text: '1250 on 2027-03-04' },
    { text: '12.5 on 2027-03-04' },
    { error: expect.stringContaining('"amount"') },
  ]);
}, 60_000);

test("an ambiguous cell is its row's error", async () => {
  expect(await rowsOf('en', 'in.csv', 'amount,day\n1,03/04/2027\n1e3,2027-03-04\n')).toMatchObject([
    { error: expect.stringContaining('"03/04/2027" may be "2027-03-04" or "2027-04-03"') },
    { text: '1000 on 2027-03-04' },
  ]);
}, 60_000);

test('JSON has no locale', async () => {
  const rows = await rowsOf('de-DE', 'in.jsonl', '{"amount": "1.250", "day": "2027-03-04"}\n');
  expect(rows).toMatchObject([{ text: '1.25 on 2027-03-04' }]);
}, 60_000);
