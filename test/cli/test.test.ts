import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { expect, test, vi } from 'vitest';
import { startTroupe, troupe } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { startProvider } from '../support/provider.ts';

const BOT = `
order:
  type: flow agent
  description: Order tea.
  args:
    - tins: { type: integer }
  steps:
    - ask: tins
      text: How many tins?
    - call: price_of
    - bot: That makes $\${price_of.result} in all.
main:
  steps:
    - call: order
`;
const TOOLS = '/** The price. */\nexport function price_of(tins: number) { return tins * 9; }';
const TESTS = `tools:
  price_of: { returns: 18 }
tests:
  - name: opens with a question
    turns:
      - says: How many tins?
  - name: prices an order
    agent: order
    turns:
      - says: How many tins?
      - user: '2'
        says: That makes $18 in all.
`;
const WRONG = TESTS.replace('makes $18', 'makes $20');

function shop(tests = TESTS, more = {}) {
  const files = { 'tea/agents.yml': BOT, 'tea/tools.ts': TOOLS, 'tea/tests/a.test.yml': tests };
  return { cwd: folderWith({ ...files, ...more }) };
}

const timeless = (text: string) => text.replace(/[\d.]+ m?s\b/g, 'TIME');

test('a failure shows the conversation, the line and the difference', async () => {
  const { stdout, status } = await troupe(['test'], shop(WRONG));
  expect(status).toBe(1);
  expect(timeless(stdout)).toMatchInlineSnapshot(`
    "tea/tests/a.test.yml
      ✓ opens with a question  offline, TIME
      ✗ prices an order  offline, TIME

    ────────────────────────────────────────────────────────────────────────
    FAIL prices an order (tea/tests/a.test.yml:7, offline)

      1         · the bot opens
         order  How many tins?
    ✗ 2  user   2
                · order.tins = 2
                · calls price_of(tins: 2)
                · price_of returns 18
         order  That makes $18 in all.
                · the conversation ends

    error[says]: The bot said something else.
      --> tea/tests/a.test.yml:12:9
       |
    12 |         says: That makes $20 in all.
       |         ^^^^

    - expected  + actual

    - That makes $20 in all.
                  ^^
    + That makes $18 in all.
                  ^^

    Ran 2 tests in TIME: 1 failed, 1 passed.
    "
  `);
});

test.each([
  [['tea/tests'], ['opens with a question', 'prices an order']],
  [
    ['**/*.test.yml', 'tea'],
    ['opens with a question', 'prices an order'],
  ],
  [['tea/tests/a.test.yml:11'], ['prices an order']],
  [['--filter', 'OPENS'], ['opens with a question']],
  [['--agent', 'order'], ['prices an order']],
])('%j picks %j', async (args, names) => {
  const { stdout, status } = await troupe(['test', ...args, '--format', 'json'], shop());
  expect(JSON.parse(stdout).tests).toMatchObject(names.map((name) => ({ name, passes: 1 })));
  expect(status).toBe(0);
});

test.each([
  [['--filter', 'refund'], 'No test has "refund" in its name. The names are "opens'],
  [['tea/tests/a.test.yml:1'], 'No test has begun at line 1'],
  [['--repeat', '2', '--min-pass-rate', '0.8'], 'Give a percentage'],
  [['--record', '--live'], 'cannot be used with'],
])('%j is wrong usage', async (args, message) => {
  const { stderr, status } = await troupe(['test', ...args], shop());
  expect(stderr).toContain(message);
  expect(status).toBe(2);
});

test.each(['contains: " "', 'never_contains: [tea, ""]', 'matches: ""'])(
  '%s is refused, since the reply would make no difference',
  async (expectation) => {
    const tests = TESTS.replace('says: How many tins?', expectation);
    const { stdout, status } = await troupe(['test'], shop(tests));
    expect(stdout).toContain('has no text to look for');
    expect(status).toBe(1);
  },
);

test('a bot without tests is named, and fails the run only when no bot has any', async () => {
  const place = shop(TESTS, { 'new/agents.yml': 'main:\n  steps:\n    - bot: Hi\n' });
  const [both, alone] = await Promise.all([
    troupe(['test'], place),
    troupe(['test', 'new'], place),
  ]);
  expect(both.stderr).toContain('"troupe test new/agents.yml --generate"');
  expect([both.status, alone.status]).toEqual([0, 1]);
});

test('a broken bot fails the run, the others still run, and JUnit holds any text', async () => {
  const odd = WRONG.replace('prices an order', String.raw`"<a & \"b\"> ]]> \e \uFFFE"`);
  const place = shop(odd, { 'bad/agents.yml': 'main:\n  steps:\n    - call: nobody\n' });
  const { stdout, status } = await troupe(['test', '--junit', 'out/junit.xml'], place);
  expect(stdout).toContain('1 failed, 1 passed. 1 bot could not be tested.');
  expect(status).toBe(1);

  const xml = readFileSync(join(place.cwd, 'out/junit.xml'), 'utf8');
  expect(XMLValidator.validate(xml)).toBe(true);
  expect(xml).not.toMatch(/(?!\n)[\p{Cc}\ufffe]/u);
  const parser = new XMLParser({ ignoreAttributes: false, attributeNamePrefix: '' });
  const { testsuites } = parser.parse(xml);
  expect(testsuites).toMatchObject({ tests: '3', failures: '1', errors: '1' });
  expect(testsuites.testsuite[0].testcase[1].name).toBe('<a & "b"> ]]> \ufffd \ufffd');
});

test('GitHub gets the failure on its line, and obeys nothing that the bot says', async () => {
  const place = { ...shop(WRONG), env: { GITHUB_WORKSPACE: '' } };
  const { stdout } = await troupe(['test', '--format', 'github'], place);
  const [annotation, stop = '', ...rest] = stdout.trimEnd().split('\n');
  expect(annotation).toMatch(
    /^::error file=tea\/tests\/a.test.yml,line=12,.*title=prices an order/,
  );
  expect(annotation).toContain('%0A+ That makes $18 in all.');
  expect(rest.at(-1)).toBe(`::${stop.replace('::stop-commands::', '')}::`);
});

test('--live --repeat gives a pass rate, and --min-pass-rate says what passes', async () => {
  const provider = await startProvider();
  const cwd = folderWith({
    'agents.yml': 'main:\n  type: llm agent\n  description: Greets.\n  prompt: Greet.\n',
    'a.test.yml': 'tests:\n  - name: greets\n    turns:\n      - { user: Hi, contains: Hello }\n',
  });
  const live = (...more: string[]) => {
    provider.script('Hello', 'Go away', 'Hello', 'Hello');
    const args = ['test', '--live', '--repeat', '4', '--model', 'openai/gpt-4o', ...more];
    return troupe(args, { cwd, env: provider.env.openai });
  };

  const strict = await live();
  expect(strict.stdout).toContain('✗ greets  3/4 (75%)');
  expect(strict.stdout).toContain('Go away');
  const lenient = await live('--min-pass-rate', '75');
  expect(lenient.stdout).toContain('✓ greets  3/4 (75%)');
  expect([strict.status, lenient.status]).toEqual([1, 0]);
});

test('--watch outlasts a broken bot, and finds a new test file', async () => {
  const place = shop();
  const { output } = startTroupe(['test', 'tea', '--watch'], place);
  const save = (file: string, text: string) => writeFileSync(join(place.cwd, 'tea', file), text);
  const prints = (text: string) => vi.waitFor(() => expect(output.stdout).toContain(text), 30_000);

  await prints('2 passed.');
  save('agents.yml', BOT.replace('call: order', 'call: nobody'));
  await prints('1 bot could not be tested.');
  save('agents.yml', BOT.replace('in all', 'together'));
  await prints('1 failed, 1 passed.');
  save('b.test.yml', 'tests:\n  - name: new\n    turns:\n      - contains: tins\n');
  await prints('1 failed, 2 passed.');
});
