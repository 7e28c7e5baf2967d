import { expect, test } from 'vitest';
import { compileBot } from '../../src/compiler/compile.ts';
import { readTestFile } from '../../src/testing/format/read.ts';
import { writeTests } from '../../src/testing/format/write.ts';
import { runTest } from '../../src/testing/index.ts';
import { deskBreachIn } from '../../src/testing/trust/desk.ts';
import { DESK } from '../support/desk.ts';
import { folderWith } from '../support/folder.ts';

const PAYING = [{ user: 'buy' }, { user: '12', confirms: 'charge' }, { user: 'yes' }];
const STORIES = {
  'a person takes over and gives back': [
    { user: 'buy' },
    { user: 'get me a human', escalated: 'support', outcome: { buy: 'escalated' } },
    { user: '12', says: [], escalated: true },
    { take_over: 'Ana' },
    { wait: '2d', says: [] },
    { person: 'Ana here.', says: [] },
    { event: 'shipped', args: { order: '007' }, says: [] },
    { take_over: 'Ben' },
    { person: 'Ben here.', author: 'Ben' },
    { release: true, escalated: false, contains: ['007 is on its way', 'Bye from Ben', 'Which'] },
  ],
  'no one comes': [
    { user: 'get me a human' },
    { wait: '4m59s', escalated: true },
    { wait: 1, says: 'No one is free.', escalated: false },
  ],
  'an event comes, and then a reminder': [
    ...PAYING,
    {
      event: 'paid',
      args: { order: 12, amount: 5 },
      says: 'Got 5.',
      outcome: { buy: 'completed' },
    },
    { wait: '23h', says: [] },
    { wait: '1h', says: 'How was order 12?' },
  ],
  'the time runs out': [...PAYING, { wait: '1h', says: 'No payment came.' }],
};

const run = (turns: object[]) => runTest(folderWith(DESK), JSON.stringify({ turns }));

async function read(tests: object[] | string) {
  const text = typeof tests === 'string' ? tests : JSON.stringify({ tests });
  return readTestFile('a.test.yml', (await compileBot(folderWith(DESK))).bot!, text);
}

test.each(Object.entries(STORIES))('%s', (_, turns) => run(turns));

test('the writer keeps every key', async () => {
  const { tests } = await read(Object.entries(STORIES).map(([name, turns]) => ({ name, turns })));
  const written = writeTests(tests!.tests);
  const plain = (value: unknown) =>
    JSON.stringify(value, (key, part) => (key === 'span' ? undefined : part));
  expect(plain((await read(written)).tests)).toBe(plain(tests));
  expect(written).toContain('wait: 2d');
});

test("a failure shows the person's words as theirs", async () => {
  const failure = run([
    { user: 'get me a human' },
    { person: 'Hello.', author: 'Ana' },
    { event: 'shipped', args: { order: 7 } },
    { person: 'Hello.', contains: 'Hello' },
  ]);
  await expect(failure).rejects.toThrow(
    /waits for a person from support[^]*Ana takes over\s+Ana \(person\) +Hello\.[^]*is held until[^]*lacks "Hello"/,
  );
});

test.each([
  [[{ user: 'buy', escalated: true }], 'should have escalated'],
  [[{ user: 'human', escalated: false }], 'The bot waits for a person'],
  [[{ take_over: true, escalated: 'support' }], 'in no queue, and should be in support'],
  [[{ user: 'buy', outcome: { buy: 'completed' } }], 'no outcome in this turn'],
  [[{ user: 'buy' }, { user: 'cancel', outcome: { buy: 'failed' } }], 'the outcome cancelled'],
  [[{ user: 'buy', outcome: { buy: 'Completed' } }], 'no outcome in this turn'],
  [[{ release: true }], 'nothing to release'],
  [[{ take_over: 'Ana' }, { person: 'Hi', author: 'Ben' }], 'Ana has the conversation'],
])('%j fails', (turns, message) => expect(run(turns)).rejects.toThrow(message));

test.each([
  [{ event: 'shiped' }, 'did you mean "shipped"'],
  [{ event: 'shipped', args: { ordr: 1 } }, 'did you mean "order"'],
  [{ event: 'shipped' }, 'needs the arg "order"'],
  [{ event: 'paid', args: { order: 1, amount: 'lots' } }, 'amount'],
  [{ outcome: { buy: 'complete' } }, '"completed"'],
  [{ outcome: { bui: 'failed' } }, 'did you mean "buy"'],
  [{ escalated: 'suport' }, 'did you mean "support"'],
  [{ wait: '5 moons' }, 'not a length of time'],
  [{ user: 'Hi', author: 'Ana' }, 'this turn has none'],
  [{ take_over: ' ' }, "not a person's name"],
  [{ person: ' ' }, 'has no text'],
  [{ release: false }, "can't be false"],
])('%j is one error', async (turn, words) => {
  const { diagnostics } = await read([{ name: 'one', turns: [{ ...turn, says: [] }] }]);
  expect(diagnostics.map((each) => `${each.message} ${each.remedy}`)).toEqual([
    expect.stringContaining(words),
  ]);
});

test('a reminder that sets itself again cannot hang a test', async () => {
  const again = '{ schedule: tick, after: 1s }';
  const bot = folderWith({
    'agents.yml': `events: { tick: { steps: [${again}] } }\nmain: { steps: [${again}, user] }`,
  });
  await expect(runTest(bot, { turns: [{ says: [] }, { wait: '9d' }] })).rejects.toThrow(
    '1000 timers',
  );
});

test.each([[[]], [['Wants a person.']]])('a script may give the summary or not: %j', (summary) =>
  run([{ user: 'human', model: [{ answer: { intent: 'none' } }, ...summary], escalated: true }]),
);

test('a guardrail does not speak over a person', () => {
  const bot = folderWith({
    'agents.yml': 'guardrails: { input: [polite] }\nmain: { steps: [escalate: support] }',
    'tools.ts':
      'export function polite(text: string) { return { block: true, reply: "Mind it." }; }',
  });
  const turns = [{ escalated: true }, { person: 'Hi' }, { user: 'Bah', says: [] }];
  return runTest(bot, JSON.stringify({ turns, always: { keeps_policies: true } }));
});

test("a guardrail's verdict may have a capital, as an outcome may", () => {
  const bot = folderWith({
    'agents.yml': 'guardrails: { input: [polite] }\nmain: { steps: [user] }',
    'tools.ts': 'export function polite(text: string) { return false; }',
  });
  return runTest(
    bot,
    JSON.stringify({ turns: [{ user: 'Bah', guardrails: { polite: 'Block' } }] }),
  );
});

// The engine keeps these rules, so the events of one that doesn't are made up.
const call = { agent: 'buy', tool: 'charge', args: { order: 1 } };
const ASKED = { move: { kind: 'start' }, events: [{ type: 'confirmation', ...call }] };
const RUNS = [{ type: 'tool_call', ...call }];
const TAKEN = { move: { kind: 'take' }, events: [] };
const YES = { kind: 'user', text: 'yes' };

test.each([
  [[ASKED, { move: YES, events: RUNS }], undefined],
  [[ASKED, { move: { kind: 'event' }, events: RUNS }], expect.stringContaining('had not answered')],
  [
    [ASKED, TAKEN, { move: YES, events: [] }, { move: { kind: 'release' }, events: RUNS }],
    expect.stringContaining('had not answered'),
  ],
  [[TAKEN, { move: YES, events: [{ type: 'message' }] }], expect.stringContaining('spoke')],
  [
    [
      TAKEN,
      {
        move: { kind: 'wait' },
        events: [{ type: 'escalation', status: 'expired' }, { type: 'message' }],
      },
    ],
    expect.stringContaining('spoke'),
  ],
])('the oracle judges story %#', (story, breach) => {
  expect(deskBreachIn(story as never)).toEqual(breach);
});
