import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { loadBot, tool } from '../../../src/index.ts';
import { folderWith } from '../../support/folder.ts';
import { talkTo } from '../../support/talk.ts';
import { diagnosticsOf } from '../findings.ts';

const flow = (args: unknown[], ...steps: unknown[]) => ({ type: 'flow agent', args, steps });
const codes = async (agents: object, files?: Record<string, string>) =>
  (await diagnosticsOf(stringify(agents), files)).map(({ code }) => code);

describe('a call that a correction runs again', () => {
  const ARGS = [{ amount: 'number' }, 'note'];
  const [amount, note] = [{ ask: 'amount' }, { ask: 'note' }];
  const pay = (sum: unknown = 'amount', more = {}) => ({ call: 'pay', args: { sum }, ...more });
  const main = (...steps: unknown[]) => ({ main: flow(ARGS, ...steps) });
  const quote = { call: 'quote', args: { sum: 'amount' } };
  const book = { call: 'book' };

  // The engine is the judge: each bot is talked to, and the warning must say what it then does.
  test.each<[string, object, boolean]>([
    ['the arg is its input', main(amount, pay(), note), true],
    ['a "user" step follows', main(amount, pay(), { bot: 'Paid.' }, 'user'), true],
    ['a confirmation follows', main(amount, pay(), { call: 'book', confirm: 'Book?' }), true],
    [
      'a set stands between',
      {
        main: flow(
          [...ARGS, 'total'],
          amount,
          { set: { total: '${amount * 2}' } },
          pay('total'),
          note,
        ),
      },
      true,
    ],
    ["another tool's result stands between", main(amount, quote, pay('quote.result'), note), true],
    [
      'it is in a subflow',
      { main: { ...flow(ARGS, amount, { call: 'sub' }, note), sub: [pay()] } },
      true,
    ],
    [
      'a called flow is passed the arg',
      { ...main(amount, { call: 'sub', args: { n: 'amount' } }, note), sub: flow(['n'], pay('n')) },
      true,
    ],
    [
      'a called flow reads the arg',
      { ...main(amount, { call: 'sub' }, note), sub: flow([], pay('main.amount')) },
      true,
    ],
    [
      'a called flow returns its input',
      {
        ...main(amount, { call: 'sub', args: { n: 'amount' } }, pay('sub.result'), note),
        sub: flow(['n'], { return: 'success, ${n}' }),
      },
      true,
    ],
    [
      'the wait is in a called flow',
      { ...main(amount, pay(), { call: 'sub' }), sub: flow(['note'], note) },
      true,
    ],
    [
      'its flow has not ended, and so starts afresh',
      { ...main(amount, { call: 'sub' }), sub: flow(['note'], pay(5), note) },
      true,
    ],
    ['a seal came before the question', main(book, amount, pay(), note), true],

    ['nothing waits after it', main(amount, note, pay()), false],
    ['its inputs are fixed', main(amount, pay(5), note), false],
    [
      'its flow has ended, and was passed nothing',
      { ...main(amount, { call: 'sub' }, note), sub: flow([], pay(5)) },
      false,
    ],
    [
      'the arg is of a flow that has ended',
      { main: flow(['note'], { call: 'sub' }, note), sub: flow(ARGS, amount, pay()) },
      false,
    ],
    ['a later call seals the arg', main(amount, pay(), book, note), false],
    ['an earlier call has sealed it', main(amount, book, pay(), note), false],
    [
      'a subflow seals it',
      { main: { ...flow(ARGS, amount, pay(), { call: 'sub' }, note), sub: [book] } },
      false,
    ],
    [
      'a set has replaced what came from the arg',
      {
        main: flow(
          [...ARGS, 'total'],
          amount,
          { set: { total: 'amount' } },
          { set: { total: 5 } },
          pay('total'),
          note,
        ),
      },
      false,
    ],
    ['the arg is cleared', main(amount, pay(), { set: { amount: null } }, note), false],
  ])('where %s', async (_, agents, runsAgain) => {
    let payments = 0;
    const tools = {
      pay: tool({ signature: 'sum: number', run: () => (payments += 1) }),
      quote: tool({ signature: 'sum: number', readonly: true, run: ({ sum }) => sum + 1 }),
      book: tool({ once: true, run: () => 'booked' }),
    };
    const chat = await talkTo(stringify(agents), { tools });
    await chat.start();
    await chat.send('20');
    await chat.send('actually make it 50');
    if (payments === 0) await chat.send('For the rent');

    expect(payments).toBe(runsAgain ? 2 : 1);
    expect(chat.bot.warnings).toMatchObject(
      runsAgain ? [{ code: 'repeated-effect', remedy: expect.stringContaining('once: true') }] : [],
    );
  });

  const file = (tag: string) => ({
    'tools.ts': `/** Pays. ${tag} */\nexport function pay(sum: number) {}`,
  });

  test('is reported with the arg, the wait, and the way to mark the tool', async () => {
    expect(
      await diagnosticsOf(stringify(main(amount, pay(), note)), file('@idempotent')),
    ).toMatchObject([
      {
        severity: 'warning',
        message: '"pay" runs again if the user corrects "amount" afterwards (line 11)',
        remedy: expect.stringMatching(/doc comment \(.*tools.ts:2\), write "@once" .* "@readonly"/),
        span: { line: 8 },
      },
    ]);
  });

  test.each(['@once', '@readonly', '@confirm Pay?'])('is no risk with %s', async (tag) => {
    expect(await codes(main(amount, pay(), note), file(tag))).toEqual([]);
  });

  test.each<[string, object]>([
    ['the step confirms it', main(amount, pay('amount', { confirm: 'Pay?' }), note)],
    [
      'every caller passes the arg',
      { main: flow([], { call: 'sub', args: { amount: 5 } }), sub: flow(ARGS, pay(), note) },
    ],
    [
      'only an earlier call of the same subflow is followed by a question',
      {
        main: {
          ...flow(ARGS, { call: 'hi' }, amount, note, pay(), { call: 'hi' }),
          hi: [{ bot: 'Hi' }],
        },
      },
    ],
    [
      'each round clears the arg',
      main({ label: 'again' }, amount, pay(), { set: { amount: null } }, { next: 'again' }),
    ],
  ])('is no risk where %s', async (_, agents) => {
    expect(await codes(agents, file(''))).toEqual([]);
  });
});

describe('rows that look like directives', () => {
  const main = flow([], { call: 'notes' });
  const ts = (type: string, doc = '') => ({
    'tools.ts': `interface Note { text: string }\n${doc} export function notes(): ${type} { return []; }`,
  });
  const py = (head: string, type: string, doc = '') => ({
    'tools.py': `${head}\n    text: str\n\ndef notes() -> ${type}:\n    """${doc}"""`,
  });

  test.each([
    ts('{ text: string }[]'),
    ts('Promise<Array<Note> | null>'),
    ts('{ text: string; value: number; id?: number }[]'),
    ts('{ status: string; message: string }[]'),
    ts('{ status: "pending" | "failed" }[]'),
    { 'tools.js': '/** @returns {Promise<{text: string}[]>} All. */\nexport function notes() {}' },
    {
      'tools.ts':
        "import { tool } from 'troupe';\nexport const notes = tool({ run: (): { text: string }[] => [] });",
    },
    py('class Note(TypedDict):', 'list[Note]'),
    py('@dataclass\nclass Note:', '"Optional[List[Note]]"'),
    py('class Note(BaseModel):', 'list[Note] | None'),
  ])('are found in %j', async (files) => {
    expect(await diagnosticsOf(stringify({ main }), files)).toMatchObject([
      { severity: 'warning', code: 'rows-as-directives', remedy: expect.stringContaining('@data') },
    ]);
  });

  test.each([
    ts('Note[]', '/** @data */'),
    ts('Note'),
    ts('{ notes: Note[] }'),
    ts('{ id: number; text: string }[]'),
    ts('{ text: string; status: "open" | "closed" }[]'),
    ts('{ status: number }[]'),
    ts('{ value: number; message: string }[]'),
    ts('{ bot: string }[]'),
    ts('({ text: string } | { arg: string; value: number })[]'),
    ts('{ status: "success" | "error"; msg: string }[]'),
    py('class Note(TypedDict):', 'list[Note]', '@data'),
    py('class Note(TypedDict):\n    id: int', 'list[Note]'),
    py('class Note(TypedDict):', 'list[dict[str, str]]'),
  ])('are not found in %j', async (files) => {
    expect(await codes({ main }, files)).toEqual([]);
  });
});

describe('calls that go round through a branch', () => {
  const unless = (condition: string, ...steps: unknown[]) => ({
    if: condition,
    then: [{ bot: 'Go on.' }],
    else: steps,
  });
  const claim = 'the user claims "I will describe it"';
  const desk = (...steps: unknown[]) => ({
    main: flow([], { call: 'desk' }),
    desk: {
      type: 'ensemble agent',
      contains: ['triage'],
      steps: [{ bot: 'Well?' }, { call: 'triage' }],
    },
    triage: flow([], ...steps),
  });
  const withSubflow = (...again: unknown[]) => ({
    main: { ...flow(['n'], 'user', { call: 'again' }), again },
  });

  test('are named in order, at the call that closes the circle', async () => {
    expect(await diagnosticsOf(stringify(desk(unless(claim, { call: 'desk' }))))).toMatchObject([
      {
        severity: 'warning',
        code: 'calls-go-round',
        message: expect.stringContaining('"desk" → "triage" → "desk"'),
        span: { line: 21 },
      },
    ]);
  });

  test.each<[string, object, string[]]>([
    ['a subflow', withSubflow(unless('n == 1', { call: 'again' })), ['calls-go-round']],
    [
      'a wait on the other branch only',
      desk({ if: claim, then: ['user'], else: [{ call: 'desk' }] }),
      ['calls-go-round'],
    ],
    ['a wait before the branch', desk('user', unless(claim, { call: 'desk' })), []],
    ['a wait in the branch', desk(unless(claim, 'user', { call: 'desk' })), []],
    [
      'a question that stays answered',
      withSubflow({ ask: 'n' }, unless('n < 5', { call: 'again' })),
      ['calls-go-round'],
    ],
    [
      'a question that is asked anew',
      withSubflow({ ask: 'n' }, unless('n < 5', { set: { n: null } }, { call: 'again' })),
      [],
    ],
    ['a counter', withSubflow(unless('n <= 0', { call: 'again', args: { n: '${n - 1}' } })), []],
    ['tries', withSubflow({ if: 'n == 1', tries: 2, then: [{ call: 'again' }] }), []],
    ['no way out', withSubflow({ call: 'again' }), ['endless-calls']],
  ])('with %s', async (_, agents, expected) => {
    expect(await codes(agents)).toEqual(expected);
  });
});

describe('an arg that is shown, and that nothing asks for or sets', () => {
  const files = { 'tools.py': 'def breakdown():\n    return [{"arg": "results", "value": 1}]' };
  const show = { bot: 'That is ${results}.' };
  const ifYes = (...then: unknown[]) => ({ if: 'the user claims "Yes"', then });
  const main = (...steps: unknown[]) => ({ main: flow(['results', 'month'], ...steps) });

  test.each<[object, string]>([
    [main({ bot: 'More?' }, 'user', ifYes({ call: 'breakdown' }, show)), '"breakdown.results"'],
    [main({ ask: 'month' }, show), '"ask: results"'],
    [
      {
        ...main({ ask: 'month' }, { call: 'clerk' }, show),
        clerk: { type: 'llm agent', prompt: 'Ask.', args: ['results'] },
      },
      '"clerk.results"',
    ],
  ])('is found in %j', async (agents, remedy) => {
    expect(await diagnosticsOf(stringify(agents), files)).toMatchObject([
      { severity: 'warning', code: 'unasked-arg', remedy: expect.stringContaining(remedy) },
    ]);
  });

  test.each<[string, object]>([
    ['an open question', main({ bot: 'Well?' }, 'user', { call: 'breakdown' }, show)],
    [
      'an open question, and then a closed one',
      main('user', { bot: 'Sure?' }, 'user', ifYes(show)),
    ],
    ['an answer that no claim takes', main('user', { ...ifYes({ bot: 'Good.' }), else: [show] })],
    ['a question that names it', main({ bot: 'Do you have results?' }, 'user', ifYes(show))],
    ['a test for a value', main({ ask: 'month' }, { if: 'results', then: [show] })],
    [
      'a set',
      main(
        { ask: 'month' },
        { call: 'breakdown' },
        { set: { results: 'breakdown.results' } },
        show,
      ),
    ],
    ['an optional question', main({ ask: 'results', optional: true }, show)],
  ])('is not found after %s', async (_, agents) => {
    expect(await codes(agents, files)).toEqual([]);
  });
});

describe('an optional question', () => {
  const ask = { ask: 'note', optional: true };
  const save = { call: 'save' };
  const taking = (parameter: string) => ({ 'tools.ts': `export function save(${parameter}) {}` });
  const again = { next: 'again' };

  test.each<[string, unknown[], string[]]>([
    ['note: string', [ask, save], ['skipped-argument']],
    ['note: string', [{ ask: 'note' }, save], []],
    ['note: string', [ask, { if: 'note != None', then: [save] }], []],
    ['note?: string', [ask, save], []],
    ['note: string | null', [ask, save], []],
    ['note', [ask, save], []],
  ])('before save(%s), in %j', async (parameter, steps, expected) => {
    expect(await codes({ main: flow(['note'], ...steps) }, taking(parameter))).toEqual(expected);
  });

  test.each<[unknown, string[]]>([
    [{ if: 'note == None', then: [again] }, []],
    [{ if: 'not note', then: [again] }, []],
    [{ if: 'note != None', then: [again] }, ['warning endless-loop']],
    [again, ['warning endless-loop']],
  ])('in a loop that ends with %j', async (last, expected) => {
    const found = await diagnosticsOf(
      stringify({ main: flow(['note'], { label: 'again' }, ask, last) }),
    );
    expect(found.map(({ severity, code }) => `${severity} ${code}`)).toEqual(expected);
  });
});

test('"uses" on a flow is a warning and the bot runs, and a subflow may still have that name', async () => {
  const main = flow([], { call: 'speed' }, { bot: 'Speed ${speed.result}.' });
  const tools = { speed: () => 80 };
  const chat = await talkTo(stringify({ main: { ...main, uses: ['speed'] } }), { tools });
  expect(chat.bot.warnings).toMatchObject([{ severity: 'warning', code: 'ignored-key' }]);
  expect((await chat.start()).messages).toEqual(['Speed 80.']);

  const named = { main: { ...flow([], { call: 'uses' }), uses: [{ bot: 'Many.' }] } };
  expect((await loadBot(folderWith({ 'agents.yml': stringify(named) }))).warnings).toEqual([]);
});
