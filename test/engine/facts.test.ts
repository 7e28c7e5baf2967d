import { appendFileSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { diagnosticsOf, findings } from '../check/findings.ts';
import { folderWith } from '../support/folder.ts';
import { APIS, talkTo, talkToBot } from '../support/talk.ts';

const manual = readFileSync(new URL('../../docs/facts.md', import.meta.url), 'utf8');
const ALUMNI = /```yaml\n([^]*?)```/.exec(manual)![1]!;
const NO_RULES = ALUMNI.slice(0, ALUMNI.indexOf('  rules:'));
const YES =
  'Yes. Ann graduated from Harvard. Harvard is in Massachusetts. Massachusetts is in the United States.';
const UNKNOWN = "I can't show that from the facts that I have.";

const kb = (facts: unknown[], rules: unknown[] = []) =>
  `kb:\n  type: kb agent\n  facts: ${JSON.stringify(facts)}\n  rules: ${JSON.stringify(rules)}\n`;
const WITHIN = { if: ['?a is in ?b', '?b is in ?c'], then: '?a is in ?c' };
const triple = (subject: string, relation: string, object: string) => ({
  subject,
  relation,
  object,
});
const reads = (kind: string, ...terms: [string, string, string]) => ({
  json: { kind, triples: [triple(...terms)] },
});
const DRAWN = {
  json: {
    triples: [
      { sentence: 1, ...triple('Harvard', 'is in', 'Massachusetts') },
      { sentence: 2, ...triple('Massachusetts', 'is in', 'the United States') },
      { sentence: 3, ...triple('Ann', 'graduated from', 'Harvard') },
    ],
  },
};

describe('offline', () => {
  test("the manual's conversation goes as it is told", async () => {
    const chat = await talkTo(ALUMNI);
    const rows = [...manual.matchAll(/^\| (.+\?) \| (.+) \|$/gm)];
    expect(rows.map((row) => row[2]).slice(0, 2)).toEqual([YES, UNKNOWN]);
    for (const [, question, answer] of rows) expect(await chat.says(question!)).toEqual([answer]);
  });

  test.each([
    ['did ANN study in united states', YES],
    ['Is Massachusetts in Harvard?', UNKNOWN],
    ['Did Bob study in the United States?', UNKNOWN],
    ['Did Ann not study in the United States?', UNKNOWN],
    ['Did Ann study in the United States in 1990?', UNKNOWN],
    ['What is in Massachusetts?', 'Harvard is in Massachusetts.'],
    ['Where is Massachusetts?', 'Massachusetts is in the United States.'],
    [
      'Where did Ann study?',
      `Ann studied in Massachusetts. Ann studied in the United States. That follows from these facts: ${YES.slice(5)}`,
    ],
  ])('%s', async (question, answer) => {
    expect(await (await talkTo(ALUMNI)).says(question)).toEqual([answer]);
  });

  test.each([
    'What is in the box?',
    'How do I study in the United States?',
    'Can Ann study in the United States?',
  ])('"%s" is not about the facts, and goes to the FAQ', async (question) => {
    const chat = await talkTo(`${ALUMNI}  faq: [{ q: "${question}", a: Ask the office. }]`);
    expect(await chat.says(question)).toEqual(['Ask the office.']);
  });

  test('without rules, each sentence is warned of once', async () => {
    const chat = await talkTo(NO_RULES);
    const { warnings } = await chat.send('Did Ann study in the United States?');
    expect(warnings.filter((text) => text.includes('there are no rules'))).toHaveLength(3);
    expect((await chat.send('Did Ann study in France?')).warnings).toEqual([]);
  });

  test('on graphs with cycles, a proof is as short as the shortest path', async () => {
    let seed = 7;
    const node = () => `N${(seed = (seed * 48271) % 2147483647) % 9}`;
    for (let round = 0; round < 5; round += 1) {
      const edges = Array.from({ length: 14 }, () => [node(), 'is in', node()]);
      const chat = await talkTo(kb(edges, [WITHIN]));
      const from = edges[0]![0]!;
      const distances = new Map<string, number>();
      for (let steps = 1, front = [from]; steps <= 9; steps += 1) {
        front = edges.filter(([a]) => front.includes(a!)).map(([, , b]) => b!);
        for (const to of front) if (!distances.has(to)) distances.set(to, steps);
      }
      for (let to = 0; to < 9; to += 1) {
        const { text } = await chat.send(`Is ${from} in N${to}?`);
        expect(text.match(/ is in /g)?.length).toBe(distances.get(`N${to}`));
      }
    }
  });

  test('reasoning that explodes stops, and says so', async () => {
    const facts = Array.from({ length: 60 }, (_, at) => [`P${at}`, 'knows', `Q${at}`]);
    const rule = {
      if: ['?a knows ?b', '?c knows ?d', '?e knows ?f', '?g knows ?h', '?h knows ?a'],
      then: '?a likes ?h',
    };
    const reply = await (await talkTo(kb(facts, [rule]))).send('Does P1 like Q2?');
    expect(reply.text).toBe(UNKNOWN);
    expect(reply.warnings.at(-1)).toContain('stopped after');
  });
});

describe.each(APIS)('with a model, over %s', (api) => {
  test('prose is drawn once, even across runs, and a question is one call', async () => {
    const folder = folderWith({ 'agents.yml': ALUMNI });
    const chat = await talkToBot(folder, { api });
    chat.model.script(DRAWN, reads('question', 'ann', 'studied in', 'United States'));
    expect(await chat.send('Did Ann study in the United States?')).toMatchObject({
      text: YES,
      modelCalls: 2,
    });

    const later = await talkToBot(folder, { api });
    later.model.script(reads('question', 'Ann', 'studied in', 'France'));
    expect(await later.send('Did Ann study in France?')).toMatchObject({
      text: UNKNOWN,
      modelCalls: 1,
    });
  });

  test('without rules, a warning names the relation that is missing', async () => {
    const chat = await talkTo(NO_RULES, { api });
    chat.model.script(DRAWN, reads('question', 'Ann', 'studied in', 'the United States'));
    expect(await chat.send('Did Ann study in the United States?')).toMatchObject({
      text: UNKNOWN,
      warnings: [expect.stringMatching(/gives "studied in".*Add a rule/)],
    });
  });

  test('a statement is learnt in the known relations', async () => {
    const chat = await talkTo(`${ALUMNI}  learn: conversation`, { api });
    chat.model.script(DRAWN, reads('statement', 'Bob', 'graduated from', 'Harvard'));
    expect(await chat.says('Bob is a Harvard man')).toEqual(['Noted: Bob graduated from Harvard.']);
  });
});

describe('learning', () => {
  const QUESTION = 'Did Bob study in Massachusetts?';
  const PROVED = 'Yes. Bob graduated from Harvard. Harvard is in Massachusetts.';

  test.each([
    ['', UNKNOWN, UNKNOWN],
    ['learn: conversation', PROVED, UNKNOWN],
    ['learn: bot', PROVED, PROVED],
  ])('with "%s"', async (setting, here, elsewhere) => {
    const folder = folderWith({ 'agents.yml': `${ALUMNI}  ${setting}` });
    const chat = await talkToBot(folder);
    await chat.send('Bob graduated from Harvard.');
    expect(await chat.says(QUESTION)).toEqual([here]);
    expect(await (await talkToBot(folder)).says(QUESTION)).toEqual([elsewhere]);
  });

  test.each(['Bob never graduated from Harvard.', 'I wonder if Bob graduated from Harvard'])(
    'nothing is learnt from "%s"',
    async (message) => {
      const chat = await talkTo(`${ALUMNI}  learn: conversation`);
      await chat.send(message);
      expect(chat.conversation.state.facts).toBeUndefined();
    },
  );

  test('a line that was cut short loses no other fact', async () => {
    const home = folderWith();
    const chat = await talkTo(`${ALUMNI}  learn: bot`, { env: { TROUPE_HOME: home } });
    await chat.send('Cy graduated from Harvard.');
    appendFileSync(join(home, 'facts', readdirSync(join(home, 'facts'))[0]!), '\n{"version":1,"ki');
    await chat.send('Bob graduated from Harvard.');
    expect(await chat.send(QUESTION)).toMatchObject({
      text: PROVED,
      warnings: [expect.stringContaining('is damaged')],
    });
  });

  test('a home that cannot be written to is warned of, and the fact lasts for the run', async () => {
    const env = { TROUPE_HOME: join(folderWith({ file: '' }), 'file') };
    const chat = await talkTo(`${ALUMNI}  learn: bot`, { env });
    const { warnings } = await chat.send('Bob graduated from Harvard.');
    expect(warnings.at(-1)).toContain('Set TROUPE_HOME');
    expect(await chat.says(QUESTION)).toEqual([PROVED]);
  });
});

describe('loading', () => {
  const FACT = ['Paris', 'is in', 'France'];
  test.each([
    [[['Paris', 'France']], [], ['3 error bad-fact']],
    [[['?x', 'is in', 'France']], [], ['3 error bad-fact']],
    [[FACT], [{ if: '?a is in ?b', then: '?a is near ?c' }], ['4 error unsafe-rule']],
    [[FACT], [{ if: '?a is in ?b and ?b is in ?c', then: '?a is in ?c' }], ['4 error bad-rule']],
    [[FACT], [{ if: '?a is in France', then: '?a is French' }], ['4 error bad-rule']],
    [[FACT], [{ if: [['?a', '?r', '?b']], then: '?b is in ?a' }], ['4 error bad-rule']],
    [[FACT], [{ if: ['?a', 'is in', 'France'], then: '?a is in Europe' }], []],
  ])('%j with %j', async (facts, rules, expected) => {
    expect(await findings(kb(facts, rules))).toEqual(expected);
  });

  test('a misspelt relation is warned of', async () => {
    expect(
      await diagnosticsOf(kb([FACT], [{ if: '?a is inn ?b', then: '?b has ?a' }])),
    ).toMatchObject([{ code: 'ungiven-relation', remedy: 'did you mean "is in"?' }]);
  });
});
