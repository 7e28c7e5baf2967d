import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { fixBot } from '../../src/check/fixing/fix.ts';
import { findBots } from '../../src/cli/find-bots.ts';
import { compileBot } from '../../src/compiler/compile.ts';
import { loadBot } from '../../src/index.ts';
import { checkWithTests } from '../../src/testing/format/check.ts';
import { testFilesOf } from '../../src/testing/format/find.ts';
import { readTestFile } from '../../src/testing/format/read.ts';
import { writeTests } from '../../src/testing/format/write.ts';
import { folderWith } from '../support/folder.ts';

const SHOP = {
  'agents.yml': `
config: { timezone: Europe/Berlin }
order:
  type: flow agent
  args: [{ tins: { type: integer } }, { code: { type: string } }, tea]
  steps:
    - call: price_of
      args: { tea: tea }
main:
  steps: [call: order]`,
  'tools.ts': 'export function price_of(tea: string) { return 9; }',
};

async function read(text: string | Uint8Array) {
  const folder = folderWith({ ...SHOP, 'a.test.yml': text });
  return readTestFile(join(folder, 'a.test.yml'), (await compileBot(folder)).bot!);
}

const withTurn = (turn: string) => `tests:\n  - name: one\n    turns:\n      - ${turn}\n`;

const withoutSpans = (value: unknown) =>
  JSON.stringify(value, (key, part) =>
    key === 'span' ? undefined : part instanceof RegExp ? String(part) : part,
  );

const EVERY_KEY = `
args: { code: 007 }
tools:
  price_of: [{ when: { tea: Oolong }, fails: Sold out }, { returns: [9] }]
always: { max_model_calls: 2 }
tests:
  - name: "takes #1: an order"
    agent: order
    args: { tins: 1 }
    now: 2026-07-02 09:00
    offline: yes
    agents:
      order: { args: { tea: Assam }, says: no, returns: null }
    always: { holds: tins == None or order.tins < 100 }
    turns:
      - says: 5
      - user: 20.50
        model:
          - "  Two\\nlines "
          - { text: Wait, calls: [price_of, { finish: { message: Bye } }] }
          - answer: { intent: route }
        says: []
        contains: [tins, 'a, b']
        never_contains: '#'
        matches: (?i)\\d+ tins
        buttons: [Yes, No]
        agent: order
        args: { order.tins: 2, tea: null }
        calls: [price_of, { price_of: { tea: Assam } }]
        never_calls: { price_of: { tea: 1 } }
        confirms: price_of
        result: [1]
        ends: false
        error: no model
        judge: It is polite
      - click: yes
      - wait: 1.5
  - name: really runs
    tools: { price_of: real }
    turns: [{}]
users:
  - { goal: Buy tea, manner: terse, reached: { calls: price_of } }
`;

test("a test has its file's setup under its own, and text stays as it was written", async () => {
  const { tests: file, diagnostics } = await read(EVERY_KEY);
  expect(diagnostics).toEqual([]);
  const [first, second] = file!.tests;
  expect(first!.setup).toMatchObject({
    args: { code: '007', tins: 1 },
    now: Date.parse('2026-07-02T07:00:00Z'),
    offline: true,
  });
  expect(first!.always.map(({ kind }) => kind)).toEqual(['max_model_calls', 'holds']);
  expect(first!.turns[0]!.expectations).toMatchObject([{ messages: ['5'] }]);
  expect(first!.turns.map(({ move }) => move)).toEqual([
    { kind: 'start' },
    { kind: 'user', text: '20.50' },
    { kind: 'click', title: 'yes' },
    { kind: 'wait', seconds: 1.5 },
  ]);
  expect(second!.setup.tools).toEqual({ price_of: 'real' });
  expect(file!.users).toMatchObject([{ goal: 'Buy tea', reached: [{ kind: 'calls' }] }]);
});

test('tests that are written read back the same', async () => {
  const { tests } = (await read(EVERY_KEY)).tests!;
  const text = writeTests(tests, 'Made by hand.\nTwice.');
  expect(text).toMatch(/^# Made by hand\.\n# Twice\.\n/);
  const again = await read(text);
  expect(again.diagnostics).toEqual([]);
  expect(withoutSpans(again.tests!.tests)).toBe(withoutSpans(tests));
});

test.each([
  '',
  ' ',
  'null',
  '{{a}}',
  'a: b #1',
  '| x',
  '- a\n\n',
  'a\r\nb',
  '\u0000\u001a',
  '\u00a0a\n\u00a0b',
  '*',
  'x'.repeat(99) + '\n "a" #1',
])('the message %j survives being written', async (text) => {
  const { tests } = (await read(withTurn('says: a'))).tests!;
  tests[0]!.turns = [
    { move: { kind: 'user', text }, model: [], expectations: [{ kind: 'says', messages: [text] }] },
  ];
  const again = await read(writeTests(tests));
  expect(again.diagnostics).toEqual([]);
  expect(withoutSpans(again.tests!.tests)).toBe(withoutSpans(tests));
});

test('a file from Windows reads as a clean one', async () => {
  const saved = Buffer.from(`\ufeff${EVERY_KEY.replaceAll('\n', '\r\n')}`, 'utf16le');
  const [clean, other] = [await read(EVERY_KEY), await read(saved)];
  expect(withoutSpans(other.tests!.tests)).toBe(withoutSpans(clean.tests!.tests));
});

test.each([
  [withTurn('sasy: Hi'), 'unknown-key', 'did you mean "says"?'],
  [withTurn('agent: ordr'), 'unknown-agent', 'did you mean "order"?'],
  [withTurn('args: { order.tin: 2 }'), 'unknown-arg', 'did you mean "order.tins"?'],
  [withTurn('never_calls: price_off'), 'unknown-tool', 'did you mean "price_of"?'],
  [withTurn('calls: finish'), 'unknown-tool', 'write price_of'],
  [withTurn('{ ends: true, model: { calls: finsh } }'), 'unknown-tool', 'did you mean "finish"?'],
  [withTurn('calls: { price_of: { tee: a } }'), 'unknown-argument', 'did you mean "tea"?'],
  [withTurn('matches: (tins'), 'bad-pattern', 'backslash'],
  [withTurn('holds: order.tins >'), 'bad-expression', ''],
  [withTurn('holds: ordr.tins != 1'), 'unknown-arg', 'did you mean "order.tins"?'],
  [withTurn('holds: the user claims "yes"'), 'bad-expression', 'compare an arg'],
  [withTurn('{ user: Hi, wait: 5, ends: true }'), 'conflicting-keys', 'one move'],
  [withTurn('user: Hi\n      - says: Hello'), 'missing-move', 'join it to the turn above'],
  [withTurn('user: Hi'), 'expects-nothing', 'add an expectation'],
  [withTurn('says: It is order #1001'), 'yaml-quotes', 'says: "It is order #1001"'],
  [withTurn('says: Total: 5'), 'yaml-quotes', 'says: "Total: 5"'],
  [`${withTurn('ends: true')}  - { name: one, turns: [ends: true] }`, 'duplicate-test', 'rename'],
  ['args: { tins: many }\ntests: []', 'misfit-value', 'fits the type'],
  ['now: 2026-02-30\ntests: []', 'wrong-value', 'now: 2026-03-02T09:00:00Z'],
  ['now: tomorrow\ntests: []', 'wrong-value', 'now: 2026-03-02T09:00:00Z'],
  [withTurn('calls: []'), 'wrong-value', 'price_of'],
  ...['contains', 'never_contains', 'matches', 'holds', 'never_calls', 'judge'].map((key) => [
    withTurn(`{ ends: true, ${key}: [] }`),
    'wrong-value',
    key,
  ]),
  ['tools: { price_of: { return: 9 } }\ntests: []', 'unknown-key', 'did you mean "returns"?'],
  ['tools: { price_of: 9 }\ntests: []', 'wrong-type', 'returns: 9'],
  ['tools: { order: { returns: 1 } }\ntests: []', 'unknown-tool', 'under "agents"'],
  ['bot: agent.yml\ntests: []', 'missing-file', 'did you mean "agents.yml"?'],
  ['', 'no-tests', 'start with one'],
])('%j has one fault, %s', async (text, code, remedy) => {
  const { tests, diagnostics } = await read(text);
  expect(diagnostics).toMatchObject([{ code, remedy: expect.stringContaining(remedy) }]);
  expect(tests === undefined).toBe(diagnostics[0]!.severity === 'error');
});

test('each test file belongs to the bot that it names, or else to the nearest', async () => {
  const bot = 'main: { steps: [bot: Hi] }';
  const folder = folderWith({
    'a.yml': bot,
    'b.yml': bot,
    'tests/a.test.yaml': 'bot: ../a.yml\ntests: []',
    'b.test.yml': 'bot: b.yml\ntests: [',
    'either.test.yml': 'tests: []',
    'inner/agents.yml': bot,
    'inner/inner.test.yml': 'tests: []',
    'inner/astray.test.yml': 'bot: ../other/agents.yml\ntests: []',
    'other/agents.yml': bot,
    'node_modules/c.test.yml': '',
  });
  const within = (paths: string[]) => paths.map((path) => relative(folder, path));
  const entry = join(folder, 'a.yml');
  expect(within(testFilesOf((await compileBot(entry)).bot!))).toEqual([
    'either.test.yml',
    'tests/a.test.yaml',
  ]);
  expect((await checkWithTests(entry)).diagnostics).toMatchObject([{ code: 'several-entries' }]);
  const find = (name: string) => findBots([join(folder, name)], { onlyBots: false });
  expect(within((await find('b.test.yml')).entries)).toEqual(['b.yml']);
  expect(within((await find('inner/inner.test.yml')).entries)).toEqual(['inner/agents.yml']);
  expect((await find('inner/astray.test.yml')).diagnostics).toMatchObject([{ code: 'no-entry' }]);
});

test('tests and recordings are no part of a bot, and a broken one does not stop it', async () => {
  const lookAlike = 'main:\n  type: flow agent\n  steps: [';
  const folder = folderWith({
    'shop.yml': `
include: ['*.yml']
tools: tools.js
help: { type: kb agent, sources: ['docs/*'] }
main:
  steps: [call: files, bot: '\${files.result}', call: help]`,
    'tools.js': `import { readdirSync } from 'node:fs';
export function files() { return readdirSync('docs').join(); }`,
    'docs/hours.md': 'We open at nine.',
    'docs/hours.test.yml': lookAlike,
    'a.test.yml': lookAlike,
    'a.recording.yml': lookAlike,
  });
  const help = (await compileBot(folder)).bot!.agents.get('help');
  expect(help).toMatchObject({ sources: [{ path: join(folder, 'docs/hours.md') }] });
  const bot = await loadBot(folder, { env: {} });
  const { text } = await bot.conversation().start();
  await bot.close();
  expect(text).toBe('hours.md');
});

test('--fix mends a test file, and a comment silences its warning', async () => {
  const text = `${withTurn('calls: price_off')}  - name: two # troupe-ignore expects-nothing\n    turns: [{}]\n`;
  const folder = folderWith({ ...SHOP, 'a.test.yml': text });
  await fixBot(folder, checkWithTests);
  expect(readFileSync(join(folder, 'a.test.yml'), 'utf8')).toBe(text.replace('_off', '_of'));
  const { diagnostics } = await checkWithTests(folder);
  expect(diagnostics.filter(({ span }) => span.file.endsWith('.test.yml'))).toEqual([]);
});
