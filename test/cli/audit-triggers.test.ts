import { expect, test } from 'vitest';
import { troupe } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';

const TOOLS = `
export function refund(amount: number): void {}
export function ship(by: string): void {}`;

const BOT = `
session: { ok: boolean, vip: boolean }
events:
  paid: { args: [order] }
  late: { args: [amount], steps: [call: refund] }
  moved: { steps: [bot: Moved.] }
repay: { type: flow agent, description: Refunds., steps: [{ call: refund, args: { amount: 5 } }] }
buy:
  type: flow agent
  description: Buys.
  args: [order]
  steps:
    - ask: order
    - { wait: paid, args: { order: order }, within: 1h }
    - { if: paid.success, then: [{ call: ship, args: { by: post } }] }
    - { if: session.vip, then: [{ schedule: late, after: 1d, args: { amount: 1 } }] }
    - { escalate: support, within: 5m }
    - { if: escalate.success, then: [{ call: ship, args: { by: escalate.author } }] }
hello: { type: flow agent, description: Greets., steps: [bot: Hello.] }
shop: { type: ensemble agent, requires: session.ok, contains: [buy, repay, hello] }
main: { steps: [call: shop] }
`;

const audit = (yaml: string, flags: string[], files = {}) =>
  troupe(['audit', '.', ...flags], {
    cwd: folderWith({ 'agents.yml': yaml, 'tools.ts': TOOLS, ...files }),
  });

let saved: string | undefined;

async function against(from: string, to: string) {
  saved ??= (await audit(BOT, ['--format', 'json'])).stdout;
  expect(BOT).toContain(from);
  const flags = ['--format', 'json', '--against', 'a.json'];
  const { stdout } = await audit(BOT.replace(from, to), flags, { 'a.json': saved });
  return JSON.parse(stdout).widenings.map(({ kind, message }: never) => `${kind}: ${message}`);
}

test('shows what can lead to each tool at any time', async () => {
  const { stdout } = await audit(`escalation: repay${BOT}`, []);
  expect(/^Events[^]*?(?=\n\nSensitive)/m.exec(stdout)?.[0]).toMatchInlineSnapshot(`
    "Events and escalation, which wait for no other agent's steps
      late       the host can send it
                 buy schedules it if session.ok and session.vip
      moved      the host can send it
      paid       the host can send it
      repay      any user can ask for it

    Tools, their callers, and who controls each argument
      refund     no policy
        late     a step, not confirmed; amount from user; reached by the event late or a schedule of
                   late by buy
        repay    a step, not confirmed, if session.ok; amount from literal; reached by a request for a
                   person or an ordinary conversation
      ship       no policy
        buy      a step, not confirmed, if session.ok and escalate.success; by from host
        buy      a step, not confirmed, if session.ok and paid.success; by from literal"
  `);
});

test("a handler is not under an ensemble's guard", async () => {
  expect(await against('[bot: Moved.]', '[call: repay]')).toMatchInlineSnapshot(`
    [
      "weaker-condition: the agent "repay" no longer needs session.ok",
      "new-trigger: the event "moved" can now lead to "repay", which calls "refund"",
      "weaker-condition: the call of "refund" by "repay" no longer needs session.ok",
    ]
  `);
});

test("a member for escalation keeps its ensemble's guard, but skips its steps", async () => {
  expect(await against('events:', 'escalation: repay\nevents:')).toMatchInlineSnapshot(`
    [
      "new-trigger: a request for a person can now lead to "repay", which calls "refund"",
    ]
  `);
});

test('any other agent for escalation has neither', async () => {
  const person = 'person: { type: flow agent, steps: [call: repay] }';
  expect(await against('events:', `escalation: person\n${person}\nevents:`)).toContain(
    'weaker-condition: the call of "refund" by "repay" no longer needs session.ok',
  );
});

test('a schedule that ends a wait, or needs less, and a wait that takes any event', async () => {
  const schedule = '[{ schedule: paid, after: 1s, args: { order: 1 } }]';
  expect([
    ...(await against('[bot: Hello.]', schedule)),
    ...(await against('if: session.vip', 'if: order == 1')),
    ...(await against('args: { order: order }, ', '')),
  ]).toMatchInlineSnapshot(`
    [
      "new-trigger: a schedule of "paid" by "hello" can now lead to "buy", which calls "ship", schedules "late"",
      "weaker-condition: a schedule of "late" by "buy" needs session.ok, where it needed session.ok and session.vip",
      "changed-source: "buy" waits for paid(), which is new",
    ]
  `);
});

test("a user's way to a handler is compared by itself", async () => {
  const call = (test: string) => `[{ if: ${test}, then: [call: late] }]`;
  expect(await against('[bot: Hello.]', call('session.vip'))).toContain(
    'new-trigger: an ordinary conversation can now lead to "late", which calls "refund"',
  );
  const [before, now] = ['session.vip', 'session.ok'].map((test) =>
    BOT.replace('[bot: Hello.]', call(test)),
  );
  const earlier = { 'a.json': (await audit(before!, ['--format', 'json'])).stdout };
  const { stdout } = await audit(now!, ['--against', 'a.json'], earlier);
  expect(stdout).toContain('the ordinary way to "late" needs session.ok,');
});

test('a call that no longer waits for an event or a person', async () => {
  const gated = BOT.replace(/- \{ if: \w+\.success, then: \[(.*)\] \}/g, '- $1');
  const earlier = { 'a.json': (await audit(gated, ['--format', 'json'])).stdout };
  const now = gated.replace(/.*wait: paid.*\n/, '');
  const { stdout } = await audit(now, ['--against', 'a.json'], earlier);
  expect(stdout.replace(/\s+/g, ' ')).toContain(
    'the call of "ship" by "buy" needs session.ok, where it needed session.ok and paid.success',
  );
});

test('another time limit passes', async () => {
  expect(await against('within: 1h', 'within: 2h')).toEqual([]);
});
