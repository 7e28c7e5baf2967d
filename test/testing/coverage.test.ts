import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { troupe } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { dedent } from '../support/talk.ts';

const SHOP = {
  'agents.yml': `include: [order.yml, troupe:translate]
main:
  type: ensemble agent
  contains: [order, hours]
hours:
  type: kb agent
  faq: [{ q: When are you open?, a: From 9 to 6. }]
`,
  'order.yml': `order:
  type: flow agent
  description: Order tea.
  args: [tins: integer]
  steps:
    - label: again
    - ask: tins
      until: tins < 100
    - if: tins > 10
      then:
        - bot: Shipping is free.
      else:
        - bot: Shipping is $4.
    - set: { tins: None }
    - next: again
      tries: 1
`,
};

const SMALL_ORDER = "tests: [{ name: small, turns: [user: Order tea., user: '2'] }]";

async function run(files: Record<string, string>, ...flags: string[]) {
  const cwd = folderWith(files);
  const { stdout, status, stderr } = await troupe(['test', '.', ...flags], { cwd });
  return { cwd, status, stderr, report: stdout.slice(stdout.search(/^file /m)) };
}

test('the table names the lines that no test reached, and the ways that none took', async () => {
  const { report, status } = await run({ ...SHOP, 'a.test.yml': SMALL_ORDER }, '--coverage');
  expect(report).toContain(
    dedent(`
      file        agents  routes  steps  branches  uncovered lines
      agents.yml     1/2     1/2      -         -  4-5
      order.yml      1/1       -    5/6       3/6  7-11, 15
      all          66.6%     50%  83.3%       50%

      agents.yml:4: "main" never routed to "hours"
      order.yml:7: "until" never refused an answer
      order.yml:9: the condition was never true
      order.yml:15: "next" never ran out of tries
    `).trim(),
  );
  expect(status).toBe(0);
});

test('each kind must reach the threshold', async () => {
  const { report, status } = await run({ ...SHOP, 'a.test.yml': SMALL_ORDER }, '--min-coverage=60');
  expect(report.match(/^The tests cover.*/gm)).toEqual([
    'The tests cover 1 of 2 routes (50%), and --min-coverage asks for 60%.',
    'The tests cover 3 of 6 branches (50%), and --min-coverage asks for 60%.',
  ]);
  expect(status).toBe(1);
});

test('tests that go every way cover all', async () => {
  const tests = `tests:
    - { name: orders, turns: [user: Order tea., user: '200', user: '20', user: '2'] }
    - { name: hours, turns: [user: When are you open?] }`;
  const { report, status } = await run({ ...SHOP, 'a.test.yml': tests }, '--min-coverage=100');
  expect(report).toMatch(/^all( +100%){4}$/m);
  expect(status).toBe(0);
});

test('an agent with a stand-in is not covered, though the route to it is', async () => {
  const tests = `{ agents: { order: { says: Done. } }, tests: [{ name: a, turns: [user: Order tea.] }] }`;
  const { report } = await run({ ...SHOP, 'a.test.yml': tests }, '--coverage');
  expect(report).toMatch(/^agents.yml +1\/2 +1\/2 .*\norder.yml +0\/1 +- +0\/6 +0\/6 +1-15$/m);
});

test('a kb agent is covered when an llm agent consults it', async () => {
  const { report } = await run(
    {
      'agents.yml': dedent(`
        main: { type: llm agent, prompt: Help., knowledge: [hours], uses: [prices] }
        hours: { type: kb agent, faq: [{ q: When are you open?, a: From 9 to 6. }] }
        prices: { type: kb agent, faq: [{ q: How much is tea?, a: $9. }] }
      `),
      'a.test.yml': dedent(`
        tests:
          - name: asks
            turns:
              - user: When are you open, and how much is tea?
                model: [calls: { prices: { question: How much is tea? } }, From 9. It is $9.]
      `),
    },
    '--coverage',
  );
  expect(report).toMatch(/^agents.yml +3\/3 /m);
});

test('an answer that is given in passing covers each route on the way to it', async () => {
  const nested = `${SHOP['agents.yml'].replace('[order, hours]', '[order, help]')}help:
  type: ensemble agent
  contains: [hours]
`;
  const tests = `tests:
    - name: both
      turns:
        - user: Order tea.
        - { user: '2, and when are you open?', contains: [9 to 6, Shipping is $4] }`;
  const { report, status } = await run(
    { ...SHOP, 'agents.yml': nested, 'a.test.yml': tests },
    '--coverage',
  );
  expect(report).toMatch(/^agents.yml +\S+ +3\/3 /m);
  expect(status).toBe(0);
});

test('beside JSON, the table goes to stderr', async () => {
  const cwd = folderWith({ ...SHOP, 'a.test.yml': SMALL_ORDER });
  const flags = ['--format=json', '--min-coverage=60'];
  const { stdout, stderr, status } = await troupe(['test', ...flags], { cwd });
  expect(JSON.parse(stdout).tests).toHaveLength(1);
  expect(stderr).toMatch(/^all +66.6%[^]*asks for 60%/m);
  expect(status).toBe(1);
});

test('lcov has agents, branches and lines', async () => {
  const { cwd } = await run({ ...SHOP, 'a.test.yml': SMALL_ORDER }, '--lcov', 'out/lcov.info');
  const [, order] = readFileSync(join(cwd, 'out/lcov.info'), 'utf8').split('end_of_record\n');
  expect(order!.split('\n')).toEqual(
    expect.arrayContaining([
      'SF:order.yml',
      'FN:1,order',
      'BRDA:9,0,0,0',
      'BRDA:9,0,1,1',
      'DA:11,0',
    ]),
  );
});

test('an lcov file that cannot be written is named', async () => {
  const files = { ...SHOP, 'a.test.yml': SMALL_ORDER };
  const { stderr, status } = await run(files, '--lcov', 'order.yml/lcov.info');
  expect(stderr).toContain("can't write order.yml/lcov.info");
  expect(status).toBe(1);
});
