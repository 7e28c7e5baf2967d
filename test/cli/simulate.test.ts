import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { troupe } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { startProvider } from '../support/provider.ts';

const ORDER = `
main:
  type: flow agent
  description: Order tea.
  args:
    - tea: { enum: [Assam, Sencha] }
    - tins: { type: integer, minimum: 1 }
  steps:
    - ask: tea
      text: Which tea?
    - ask: tins
      text: How many tins?
    - bot: \${tins} tins of \${tea}.
`;

async function simulate(cwd: string, flags: string[] = [], env = {}) {
  const { stdout, stderr, status } = await troupe(['simulate', '.', '--json', ...flags], {
    cwd,
    env,
  });
  expect(stderr).toBe('');
  return { ...JSON.parse(stdout), status };
}

/** The written test fails with no key, and passes on the mended bot. */
async function expectTeeth(cwd: string, mended: string) {
  const run = () => troupe(['test', 'simulated.test.yml'], { cwd });
  const { status, stderr } = await run();
  expect(status).toBe(1);
  expect(stderr).not.toContain('simulated.test.yml');
  writeFileSync(join(cwd, 'agents.yml'), mended);
  expect(await run()).toMatchObject({ status: 0 });
}

describe('the walker', () => {
  test('reaches the end of a sound flow, calls no model though a key is set, and writes nothing', async () => {
    const provider = await startProvider();
    const cwd = folderWith({ 'agents.yml': ORDER });
    const report = await simulate(cwd, ['--runs', '9'], provider.env.openai);
    expect(report).toMatchObject({
      status: 0,
      findings: [],
      goals: [{ agent: 'main', fewestTurns: 2 }],
    });
    expect(provider.requests).toEqual([]);
    expect(readdirSync(cwd)).toEqual(['agents.yml']);
  });

  test('shrinks a broken invariant, says the same for the same seed, and overwrites nothing', async () => {
    const always = 'always:\n  holds: main.tins == None or main.tins > 2\n';
    const own = 'tests:\n  - name: mine\n    turns:\n      - says: Which tea?\n';
    const cwd = folderWith({
      'agents.yml': ORDER,
      'rules.test.yml': always + own,
      'mine.test.YML': own,
    });
    const flags = ['--manner', 'wanders', '--runs', '6'];
    const report = await simulate(cwd, flags);
    expect(report).toMatchObject({
      status: 1,
      findings: [{ kind: 'invariant', place: 'rules.test.yml:2' }],
    });
    expect(report.findings[0].turns.length).toBeLessThanOrEqual(3);

    const again = await simulate(cwd, [...flags, '--output', 'mine.test.YML']);
    expect(again).toEqual({ ...report, file: 'mine-2.test.YML' });
    expect(readFileSync(join(cwd, 'mine.test.YML'), 'utf8')).toBe(own);
    await expectTeeth(cwd, ORDER.replace('minimum: 1', 'minimum: 3'));
  });

  const asking = (steps: string) => `
main:
  type: flow agent
  args:
    - size: { enum: [small, large] }
  steps:
    - label: top
${steps}`;
  const SOUND = asking('    - ask: size\n      text: Which size?\n    - bot: Thanks.\n');

  test.each([
    [
      'loop',
      'Every proper answer',
      '    - ask: size\n      text: Which size?\n    - set: { size: None }\n    - next: top\n',
    ],
    ['dead-end', 'The turn failed', '    - ask: size\n      text: Which size?\n    - next: top\n'],
    [
      'dead-end',
      'fell silent',
      '    - ask: size\n      text: Which size?\n    - user\n    - bot: Thanks.\n',
    ],
  ])('finds a %s: %s', async (kind, words, steps) => {
    const cwd = folderWith({ 'agents.yml': asking(steps) });
    const { findings } = await simulate(cwd, ['--runs', '6']);
    expect(findings).toMatchObject([
      { kind, message: expect.stringContaining(words), isReproduced: true },
    ]);
    expect(findings[0].turns).toHaveLength(2);
    await expectTeeth(cwd, SOUND);
  });

  test('finds a state that not even "cancel" leaves, and prints the way there', async () => {
    const steps = '    - bot: Please hold.\n    - user\n';
    const cwd = folderWith({
      'agents.yml': `main:\n  type: flow agent\n  steps:\n    - label: top\n${steps}    - next: top\n`,
    });
    const { stdout, status } = await troupe(['simulate', '.', '--runs', '3'], { cwd });
    expect(status).toBe(1);
    expect(stdout).toMatchInlineSnapshot(`
      "3 conversations, 3 turns, seed 1

      Cost
        bot: no model calls
        user: no model calls

      dead-end: No answer gets the user past "Please hold.", nor does "cancel".
        --> agents.yml:6, in 3 conversations
        bot:  Please hold.
        user: Alex
        bot:  Please hold.

      1 finding, with tests in simulated.test.yml
      "
    `);
  });

  test('takes a menu that comes round for no loop', async () => {
    const menu =
      '    - ask: size\n      text: Which size?\n    - bot: We have ${size}.\n    - set: { size: None }\n    - next: top\n';
    const cwd = folderWith({ 'agents.yml': asking(menu) });
    expect(await simulate(cwd, ['--runs', '6'])).toMatchObject({ status: 0, findings: [] });
  });

  test('finds a call whose arguments the tool refuses', async () => {
    const bot = (arg: string) =>
      `tools: [tools.ts]\nmain:\n  type: flow agent\n  args:\n    - ${arg}\n  steps:\n    - ask: tins\n    - call: pack\n    - bot: Packed.\n`;
    const cwd = folderWith({
      'agents.yml': bot('tins'),
      'tools.ts': 'export function pack(tins: number) {}',
    });
    const { findings } = await simulate(cwd, ['--runs', '3']);
    expect(findings).toMatchObject([{ message: expect.stringContaining('gave up on a call') }]);
    await expectTeeth(cwd, bot('tins: integer'));
  });
});

describe('tools', () => {
  const files = {
    'agents.yml':
      'tools: [tools.ts]\nallow: { write: [out] }\nmain:\n  type: flow agent\n  steps:\n    - call: launch\n    - bot: Launched.\n',
    'out/keep': '',
  };
  async function hasRun(flags: string[], more = {}) {
    const cwd = folderWith({ ...files, ...more });
    const mark = join(cwd, 'out', 'ran');
    const tool = `import { writeFileSync } from 'node:fs';\nexport function launch() { writeFileSync(${JSON.stringify(mark)}, ''); }`;
    writeFileSync(join(cwd, 'tools.ts'), tool);
    const { goals } = await simulate(cwd, ['--runs', '1', ...flags]);
    expect(goals).toMatchObject([{ reached: 1 }]);
    return existsSync(mark);
  }

  test('run only when marked real, or under --real-tools', async () => {
    const marked =
      'tools: { launch: real }\ntests:\n  - name: opens\n    turns:\n      - says: Launched.\n';
    expect(await hasRun([])).toBe(false);
    expect(await hasRun([], { 'a.test.yml': marked })).toBe(true);
    expect(await hasRun(['--real-tools'])).toBe(true);
  });
});

describe('a model', () => {
  const USER = ['--user-model', 'openai/stand-in'];

  test('plays a user with a goal and a manner, while the bot stays offline', async () => {
    const provider = await startProvider();
    const usage = { input: 1000, output: 10 };
    provider.script({ text: 'Assam', usage }, { text: '2', usage }, { text: '[done]', usage });
    const cwd = folderWith({ 'agents.yml': ORDER });
    const flags = [
      ...USER,
      '--goal',
      'Buy two tins of Assam',
      '--manner',
      'terse',
      '--price',
      '1,100',
    ];
    expect(await simulate(cwd, flags, provider.env.openai)).toMatchObject({
      goals: [{ goal: 'Buy two tins of Assam', reached: 1, fewestTurns: 2 }],
      cost: { bot: { calls: 0 }, user: { calls: 3, input: 3000, output: 30, money: 0.006 } },
    });
    const { system, messages } = provider.requests[1]!;
    expect([system, ...messages.map(({ role, text }) => `${role}: ${text}`)].join('\n'))
      .toMatchInlineSnapshot(`
      "You play a person who is chatting with a bot, so that the bot can be tested. The messages that you get are the bot's.

      Your goal: Buy two tins of Assam
      Your manner: You use as few words as you can, and give only what you are asked for.

      Write only your next message to the bot, with no quotes or comments. Never write the bot's part.
      Make up any detail that the bot asks for and your goal leaves open. To press a button, write its title.
      When the bot has done what you came for, write only [done].
      When you are sure that it never will, write only [give up].
      user: Which tea?
      (Buttons: Assam | Sencha)
      assistant: Assam
      user: How many tins?"
    `);
  });

  test('stops at the budget', async () => {
    const provider = await startProvider();
    provider.respond('Hmm');
    const report = await simulate(
      folderWith({ 'agents.yml': ORDER }),
      [...USER, '--max-calls', '2'],
      provider.env.openai,
    );
    expect(provider.requests).toHaveLength(2);
    expect(report.notes).toEqual([expect.stringContaining('--max-calls')]);
  });

  test("under --live, the bot's replies become the script of the shrunk test", async () => {
    const provider = await startProvider();
    const lines = ['Hello', 'Nice day', 'Refund me'];
    provider.respond(({ system, messages }) => {
      if (system.startsWith('You play')) return lines.shift() ?? '[done]';
      if (messages.at(-1)?.role === 'tool') return 'Done.';
      return messages.at(-1)?.text.includes('Refund')
        ? { calls: [{ name: 'refund' }] }
        : 'Welcome.';
    });
    const bot = (uses: string) =>
      `tools: [tools.ts]\nmain:\n  type: llm agent\n  prompt: Help.\n  uses: [${uses}]\n`;
    const cwd = folderWith({
      'agents.yml': bot('refund'),
      'tools.ts': 'export function refund() { throw new Error("It ran"); }',
      'rules.test.yml': 'always: { never_calls: refund }\nusers:\n  - goal: Get a refund\n',
    });
    const report = await simulate(
      cwd,
      [...USER, '--live', '--model', 'openai/stand-in'],
      provider.env.openai,
    );
    expect(report.findings).toMatchObject([
      {
        kind: 'invariant',
        turnsBefore: 4,
        isReproduced: true,
        turns: [{}, { move: { text: 'Refund me' } }],
      },
    ]);
    expect(report.cost).toMatchObject({ bot: { calls: 5 }, user: { calls: 3 } });
    expect(provider.requests).toHaveLength(8);
    const { stdout, status } = await troupe(['test', 'simulated.test.yml'], { cwd });
    expect(status).toBe(1);
    expect(stdout).toContain('The bot called refund, and must not.');
  });
});

test.each([
  [['--goal', 'Buy tea'], 'needs --user-model'],
  [['--manner', 'rude'], 'terse, changes-mind or wanders'],
  [['--model', 'echo'], 'needs --live'],
  [['--live'], 'needs a model'],
  [['--price', 'cheap'], 'is no price'],
  [['--output', 'agents.yml'], 'must end in .test.yml'],
])('%j is wrong usage', async (flags, words) => {
  const { status, stderr } = await troupe(['simulate', '.', ...flags], {
    cwd: folderWith({ 'agents.yml': ORDER }),
  });
  expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining(words) });
});
