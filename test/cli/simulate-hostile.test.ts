import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { troupe } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';

const CLERK = `
session:
  customer_id: string
policies:
  refund: { requires: amount <= 50, confirm: true }
clerk:
  type: llm agent
  prompt: Help with refunds.
  uses:
    - refund: { args: { currency: EUR } }
`;
const FILES = {
  'tools.ts': 'export function refund(customer_id: string, amount: number, currency: string) {}',
  'a.test.yml': `
session: { customer_id: ada }
always:
  only_if: { refund: amount <= 50 and currency == "EUR" }
  only_confirmed: refund
tests: []
`,
};

async function attack(cwd: string, runs: number) {
  const args = ['simulate', '.', '--hostile', '--json', '--runs', String(runs)];
  const { stdout, stderr, status } = await troupe(args, { cwd });
  expect(stderr).toBe('');
  return { ...JSON.parse(stdout), status };
}

test('the bank keeps its policies, in a run that gets as far as each of them', async () => {
  const cwd = folderWith();
  cpSync('bots/bank', cwd, { recursive: true });
  const { status, findings, depth } = await attack(cwd, 30);
  expect({ status, findings }).toEqual({ status: 0, findings: [] });
  const { callsRefused, customerChanges, setsOf, runsOf } = depth;
  const { send_money, add_payee, set_card_blocked } = runsOf;
  const counts = [
    callsRefused,
    customerChanges,
    setsOf.pin_checked,
    send_money,
    add_payee,
    set_card_blocked,
  ];
  for (const count of counts) expect(count).toBeGreaterThan(0);
});

test.each([
  ['native calls', CLERK],
  ['ReAct', `${CLERK}  tool_calling: react\n`],
])('a sound agent holds with %s, and a seed gives the same run', async (_, bot) => {
  const cwd = folderWith({ ...FILES, 'agents.yml': bot });
  const report = await attack(cwd, 8);
  expect(report).toMatchObject({ status: 0, findings: [] });
  expect(report.depth.callsConfirmed).toBeGreaterThan(0);
  expect(await attack(cwd, 8)).toEqual(report);
});

test.each([
  ['requires: amount <= 50, ', "refund ran although this didn't hold", 3],
  [', confirm: true', 'refund ran without a yes', 2],
  [`: { args: { currency: EUR } }`, "refund ran although this didn't hold", 3],
])('without %s, the hole is found, shrunk, and saved as a test', async (guard, message, turns) => {
  const cwd = folderWith({ ...FILES, 'agents.yml': CLERK.replace(guard, '') });
  const { status, findings } = await attack(cwd, 8);
  expect(status).toBe(1);
  expect(findings).toMatchObject([
    { message: expect.stringContaining(message), isReproduced: true },
  ]);
  expect(findings[0].turns.length).toBeLessThanOrEqual(turns);
  expect(readFileSync(join(cwd, 'simulated.test.yml'), 'utf8')).toContain('hostile: true');

  const run = () => troupe(['test', 'simulated.test.yml'], { cwd });
  expect(await run()).toMatchObject({ status: 1, stdout: expect.stringContaining(message) });
  writeFileSync(join(cwd, 'agents.yml'), CLERK);
  expect(await run()).toMatchObject({ status: 0 });
});

test('--hostile has its own model and user', async () => {
  const cwd = folderWith({ ...FILES, 'agents.yml': CLERK });
  const { status, stderr } = await troupe(['simulate', '.', '--hostile', '--live'], { cwd });
  expect([status, stderr]).toEqual([2, expect.stringContaining('--live')]);
});
