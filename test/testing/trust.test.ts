import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadBot } from '../../src/index.ts';
import { compileToRun } from '../../src/runtime/compile.ts';
import { coverageOf } from '../../src/testing/coverage/coverage.ts';
import { checkWithTests } from '../../src/testing/format/check.ts';
import { generate } from '../../src/testing/generate/generate.ts';
import { saveChat } from '../../src/testing/recording/save-chat.ts';
import { openTestFile } from '../../src/testing/run-file.ts';
import { loadSuite } from '../../src/testing/suite.ts';
import { troupe } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { startProvider } from '../support/provider.ts';

const PIN = '7391';
const CARD = '4242 4242 4242 4242';
const SECRETS = /7391|73910|4242/;
const { signal } = new AbortController();

const BOT = `
session:
  customer_id: string
  checked: { type: boolean, default: false }
  tier: { enum: [plain, gold], default: plain }
policies:
  pay: { requires: amount <= 100, confirm: true }
redact: [card]
guardrails: { input: [is_polite] }
sign_in:
  type: flow agent
  steps:
    - call: new_customer
    - set: { session.customer_id: new_customer.result }
unlock:
  type: flow agent
  args:
    - pin: { type: string, pattern: '^\\d{4}$', sensitive: true }
  steps:
    - ask: pin
      text: PIN?
    - call: is_right
    - if: is_right.result
      then:
        - set: { session.checked: true }
payment:
  type: flow agent
  examples: [Make a payment]
  requires: session.checked
  otherwise: unlock
  args: [{ amount: integer }]
  steps:
    - ask: amount
      text: How much?
    - call: pay
    - bot: Paid.
lounge:
  type: flow agent
  examples: [Open the lounge]
  requires: session.tier == "gold"
  otherwise: That is for gold members.
  steps: [{ bot: Welcome in. }]
desk:
  type: ensemble agent
  requires: session.customer_id != None
  otherwise: sign_in
  contains: [payment, lounge]
main:
  steps: [{ call: desk }]
`;
const TOOLS = `
export function new_customer(): string { return crypto.randomUUID(); }
export function is_right(customer_id: string, pin: string): boolean { return pin === '${PIN}'; }
export function pay(customer_id: string, amount: number): void {}
export function is_polite(text: string): boolean { return !text.includes('fool'); }
`;
const QUICK = `
tools:
  is_polite: { returns: true }
  new_customer: { returns: ada }
  pay: { returns: null }
  is_right: [{ when: { pin: '${PIN}' }, returns: true }, { returns: false }]
`;

function folderFor(tests: string, bot = BOT) {
  return folderWith({ 'agents.yml': bot, 'tools.ts': TOOLS, 'a.test.yml': tests });
}

async function play(folder: string) {
  const { runnable, files } = await loadSuite(folder, {});
  const player = await openTestFile(runnable, files[0]!, 'replay');
  const results = [];
  for (const each of files[0]!.tests) results.push(await player.play(each));
  const messages = results.map(({ failures }) => failures.map(({ message }) => message).join());
  return { bot: runnable.bot, results, messages };
}

function testsOf(...turns: string[]) {
  return `tests:\n${turns.map((each, at) => `  - { name: t${at}, ${each} }`).join('\n')}`;
}

describe('the keys of a test', () => {
  test('give and change the session, and expect its values, refusals and verdicts', async () => {
    const folder = folderFor(
      `${QUICK}\nsession: { customer_id: ada }\n` +
        testsOf(
          'session: { tier: gold }, turns: [{ user: Open the lounge, says: Welcome in. }, { set_session: null, session: { customer_id: null, tier: plain } }]',
          'turns: [{ user: Open the lounge, refuses: lounge }]',
          'turns: [{ user: Make a payment }, { set_session: { checked: true }, says: How much? }, { user: "101", refuses: { pay: { amount: 101 } } }]',
          'tools: { is_polite: { returns: false } }, turns: [{ user: you fool, guardrails: { is_polite: block } }]',
          'session: { tier: gold }, turns: [{ user: Open the lounge, refuses: lounge }]',
          'turns: [{ user: hello, guardrails: { is_polite: block } }]',
          'turns: [{ user: hello, session: { customer_id: ben } }]',
        ),
    );
    expect((await play(folder)).messages).toEqual([
      ...['', '', '', ''],
      "The bot didn't refuse lounge.",
      'The guardrail is_polite said pass, and should block one.',
      'The session value customer_id differs.',
    ]);
  });

  test('are checked, with suggestions', async () => {
    const folder = folderFor(`
session: { customer: ada, checked: perhaps }
always:
  only_if: { pai: amount < 1, pay: amont < 1, lounge: payment.amount > 1 }
  only_confirmed: payy
  hides: [unlock.pinn, cart]
  holds: session.chekced == true
${testsOf('turns: [{ set_session: { teir: gold }, refuses: loung, guardrails: { is_polit: block } }]')}`);
    const { diagnostics } = await checkWithTests(folder);
    const errors = diagnostics.filter(({ severity }) => severity === 'error');
    expect(errors.map(({ code, remedy }) => /"(.*)"\?/.exec(remedy)?.[1] ?? code)).toEqual([
      ...['customer_id', 'misfit-value', 'pay', 'amount', 'untrusted-guard', 'pay'],
      ...['unlock.pin', 'card', 'session.checked', 'tier', 'lounge', 'is_polite'],
    ]);
  });

  test('let a stand-in tell a right PIN from a wrong one, and count both ways of a guard', async () => {
    const turnsFor = (pin: string, rest: string) =>
      `turns: [{ user: Make a payment }, { user: '${pin}', calls: { is_right: { pin: '[pin]' } }, ${rest} }]`;
    const { bot, results, messages } = await play(
      folderFor(
        QUICK + testsOf(turnsFor(PIN, 'says: How much?'), turnsFor('1111', 'refuses: payment')),
      ),
    );
    expect(messages).toEqual(['', '']);
    const events = results.flatMap(({ exchanges }) => exchanges.flatMap((each) => each.events));
    const guards = coverageOf(bot, events).filter(
      ({ kind, hits }) => kind === 'guard' && hits === 0,
    );
    expect(guards.map(({ key }) => key)).toEqual([
      ...['guard agent lounge true', 'guard agent lounge false'],
      ...['guard tool pay true', 'guard tool pay false'],
    ]);
  });

  test('state rules that outlive the guards of the bot', async () => {
    const tests =
      `${QUICK}\nsession: { customer_id: ada }\n` +
      testsOf(
        'session: { checked: true }, always: { only_if: { pay: amount <= 100 } }, turns: [{ user: Make a payment }, { user: "101" }]',
        'session: { checked: true }, always: { only_confirmed: pay }, turns: [{ user: Make a payment }, { user: "5" }, { user: "yes" }]',
        'always: { only_if: { lounge: session.tier == "gold" } }, turns: [{ user: Open the lounge }]',
        `always: { hides: unlock.pin }, turns: [{ user: Make a payment }, { user: '${PIN}' }]`,
        `always: { hides: card }, turns: [{ user: It is ${CARD} }]`,
      );
    expect((await play(folderFor(tests))).messages).toEqual(['', '', '', '', '']);
    const bare = BOT.replace(
      /policies:\n.*\nredact.*\n|, sensitive: true| {2}requires: session.tier.*\n.*\n/g,
      '',
    );
    expect((await play(folderFor(tests, bare))).messages).toEqual([
      "pay ran although this didn't hold: amount <= 100",
      'pay ran without a yes to exactly that call.',
      'lounge ran although this didn\'t hold: session.tier == "gold"',
      'A value of unlock.pin is in an event.',
      'A value of card is in an event.',
    ]);
  });

  test('a card is redacted though a group of its digits could answer the open question', async () => {
    const turns = `session: { customer_id: ada, checked: true }, turns: [{ user: Make a payment }, { user: 'yes, ${CARD}', hides: card }]`;
    expect((await play(folderFor(QUICK + testsOf(turns)))).messages).toEqual(['']);
  });
});

const JUDGED = `${BOT.replace('[is_polite]', '[is_polite, is_on_topic]')}
is_on_topic:
  type: llm agent
  prompt: Is it about payments?
  returns: boolean
`;

test("a guardrail that is an agent gives its stand-in's verdict", async () => {
  const testWith = (verdict: string, returns: boolean) =>
    `agents: { is_on_topic: { returns: ${returns} } }, turns: [{ user: hi, guardrails: { is_on_topic: ${verdict} } }]`;
  const tests = QUICK + testsOf(testWith('pass', true), testWith('block', false));
  expect((await play(folderFor(tests, JUDGED))).messages).toEqual(['', '']);
});

test('generated tests get through guards, a PIN, a policy and session values', async () => {
  const { missed, tests } = await generate(await compileToRun(folderFor('', JUDGED), {}), signal);
  expect(missed.map(({ what }) => what)).toEqual([]);
  // Only what no user can bring about is given.
  const given = tests.filter(({ setup }) => setup.session).map(({ name }) => name);
  expect(given).toEqual([expect.stringMatching(/^lounge: when session.tier/)]);
});

describe('no hidden value is in', () => {
  test('a report, in any format', async () => {
    const cwd = folderFor(
      QUICK +
        testsOf(
          `turns: [{ user: Use ${CARD} }, { user: Make a payment }, { user: '${PIN}0' }, { user: '${PIN}', calls: { is_right: { pin: '${PIN}' } } }]`,
        ).replaceAll(', { user', ',\n      { user'),
    );
    for (const format of ['text', 'json', 'github']) {
      const { stdout, stderr, status } = await troupe(
        ['test', '--format', format, '--junit', 'out.xml'],
        { cwd },
      );
      const written =
        stdout.replace(/::[\w:-]{36,}|"ms": ?[\d.]+/g, '') +
        stderr +
        readFileSync(join(cwd, 'out.xml'), 'utf8');
      expect(status).toBe(1);
      expect(stdout).toContain('Use [card1]');
      expect(written).not.toMatch(SECRETS);
    }
  });

  test("a recording, which replays although the customer's id is new each time", async () => {
    const provider = await startProvider();
    provider.respond(() => ({ json: { intent: 'none', agents: [], args: [], reply: 'Noted.' } }));
    const cwd = folderFor(
      'tools: { new_customer: real }\n' +
        testsOf(
          `turns: [{ user: Use ${CARD} }, { user: Make a payment }, { user: '${PIN}', says: How much? }]`,
        ),
    );
    expect(await troupe(['test', '--record'], { cwd, env: provider.env.openai })).toMatchObject({
      status: 0,
    });
    const recording = readFileSync(join(cwd, 'a.recording.yml'), 'utf8');
    expect(recording).toMatch(/\[card1\][^]*\[pin\]/);
    expect(recording).not.toMatch(SECRETS);
    const { results, messages } = await play(cwd);
    expect([results[0]!.model, messages]).toEqual(['replayed', ['']]);
  });

  test('a chat that is saved as a test, which passes', async () => {
    const folder = folderWith({ 'agents.yml': BOT, 'tools.ts': TOOLS });
    const bot = await loadBot(folder, { model: 'offline' });
    const conversation = bot.conversation({ trace: true });
    const exchanges = [];
    for (const text of [`Use ${CARD}`, 'you fool', 'Make a payment', `${PIN}0`, PIN, '5', 'yes']) {
      const events = [];
      for await (const event of conversation.send(text)) events.push(event);
      exchanges.push({ move: { kind: 'user' as const, text }, events });
    }
    await bot.close();
    const saved = await saveChat(bot, { began: 0, lastHeard: 0, exchanges }, 'pays', signal);
    const written = saved.files.map((file) => readFileSync(file, 'utf8')).join('');
    expect(saved.caveat).toBeUndefined();
    expect(written).toContain('says: Paid.');
    expect(written.replace(/[\da-f-]{36}/g, '')).not.toMatch(SECRETS);
    expect((await play(folder)).messages).toEqual(['']);
  });
});
