import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { compileToRun } from '../../src/runtime/compile.ts';
import { generate } from '../../src/testing/generate/generate.ts';
import { troupe } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';

const DESK = `
parcel:
  type: flow agent
  examples: [Where is my parcel?]
  args: [code]
  steps:
    - ask: code
      until: re.match("[A-Z]{2}-[0-9]{4}$", code)
    - call: look_up
    - if: look_up.error
      then: [{ bot: Try later. }]
    - else if: look_up.status == "lost" and look_up.owner.years > 5
      then: [{ bot: We will refund you. }]
advice:
  type: flow agent
  examples: [I need advice]
  steps:
    - call: triage
    - if: triage.level == "high"
      then: [{ bot: Call us. }]
    - bot: More?
    - user
    - if: the user claims "Tell me more"
      then: [{ bot: Here is more. }]
    - if: desk.is_member
      then: [{ bot: It is free for you. }]
triage:
  type: llm agent
  prompt: Find out how urgent it is.
  args: [level]
desk:
  type: ensemble agent
  args: [is_member]
  contains: [parcel, advice]
`;

const SMALL = `
main:
  type: flow agent
  args: [{ tins: integer }]
  steps:
    - ask: tins
    - if: tins > 10
      then: [{ bot: Shipping is free. }]
`;

async function generated(bot: string) {
  const folder = folderWith({ 'agents.yml': bot, 'tools.js': 'export function book(day) {}' });
  const { tests, missed } = await generate(
    await compileToRun(folder, {}),
    new AbortController().signal,
  );
  return {
    tests,
    missed: missed.map(({ point, what, why }) => `${point.span.line}: ${what}: ${why}`),
  };
}

describe('the search', { timeout: 30_000 }, () => {
  test('finds values for several args at once, and through arithmetic', async () => {
    const { tests, missed } = await generated(`
main:
  type: flow agent
  args: [{ age: integer }, { wage: number }, { plan: { enum: [basic, family] } }, yearly]
  steps:
    - ask: age
    - ask: wage
    - ask: plan
    - set: { yearly: "\${wage * 12}" }
    - if: age >= 65 and yearly > 60000 and plan == "family"
      then: [{ bot: Special rate. }]
`);
    expect(missed).toEqual([]);
    expect(tests.map(({ name }) => name)).toEqual([
      'main: when age >= 65 and yearly > 60000 and plan == "family"',
      'main: unless age >= 65 and yearly > 60000 and plan == "family"',
    ]);
  });

  test('runs an agent alone only for what the whole bot never leads to', async () => {
    const { tests, missed } = await generated(`
main:
  type: flow agent
  steps: [{ call: greet, args: { hour: 9 } }]
greet:
  type: flow agent
  args: [{ hour: integer }]
  steps:
    - ask: hour
    - if: hour > 17
      then: [{ bot: Good evening. }]
`);
    expect(missed).toEqual([]);
    expect(tests.map(({ name, setup }) => [name, setup.agent])).toEqual([
      ['greet: when hour > 17', 'greet'],
      ['greet: unless hour > 17', undefined],
    ]);
  });

  test('stands in for a kb agent whose search would call a model', async () => {
    const { tests } = await generated(`
faq:
  type: kb agent
  examples: [I have a question]
  faq: [{ q: When are you open?, a: At noon. }]
  embedding: openai/text-embedding-3-small
main:
  type: ensemble agent
  contains: [faq]
`);
    expect(tests.map(({ name, setup }) => [name, Object.keys(setup.agents)])).toEqual([
      ['main: routes to faq', ['faq']],
    ]);
  });

  test("says why it can't reach a branch", async () => {
    const { missed } = await generated(`main:
  type: flow agent
  args: [{ age: integer }, mode]
  steps:
    - ask: age
    - if: age > 18
      then:
        - if: age < 10
          then:
            - if: age == 5
              then: [{ bot: Five. }]
    - set: { mode: quick }
    - if: mode == "slow"
      then: [{ bot: Slowly. }]
    - call: book
      infer: true
    - if: book.result == "full"
      then: [{ bot: Sorry. }]
`);
    expect(missed).toEqual([
      '8: when age < 10: it contradicts the condition on line 6',
      '10: when age == 5: it lies behind the branch on line 8',
      '10: unless age == 5: it lies behind the branch on line 8',
      expect.stringMatching(/^13: when mode == "slow": .* only ever set to "quick"/),
      expect.stringMatching(/^17: when .*: it needs a model, to infer the arguments on line 15/),
      expect.stringMatching(/^17: unless .*: it needs a model/),
    ]);
  });
});

describe('troupe test --generate', { timeout: 60_000 }, () => {
  test('writes tests that pass and cover every branch, and runs no tool', async () => {
    const cwd = folderWith({
      'agents.yml': DESK,
      'tools.js': 'export function look_up(code) { throw new Error("It really ran"); }',
    });
    const { stdout } = await troupe(['test', '--generate'], { cwd });
    expect(stdout).toContain('12 of 12 branches, 2 of 2 routes');
    const text = readFileSync(join(cwd, 'generated.test.yml'), 'utf8');
    expect(text).toContain('desk: routes to parcel');
    expect(text).toContain('given desk.is_member');
    expect(text).not.toContain('It really ran');

    const run = await troupe(['test', '--coverage'], { cwd });
    expect(run.status, run.stdout + run.stderr).toBe(0);
    expect(run.stdout).toContain('12/12');

    writeFileSync(join(cwd, 'agents.yml'), DESK.replace('years > 5', 'years > 50'));
    expect((await troupe(['test'], { cwd })).status).toBe(1);
  });

  test('replaces its own file with the same text, and leaves an edited one alone', async () => {
    const cwd = folderWith({ 'agents.yml': SMALL });
    const path = join(cwd, 'generated.test.yml');
    await troupe(['test', '--generate'], { cwd });
    const first = readFileSync(path, 'utf8');
    writeFileSync(path, `\ufeff${first.replaceAll('\n', '\r\n')}`);
    expect((await troupe(['test', '--generate'], { cwd })).status).toBe(0);
    expect(readFileSync(path, 'utf8')).toBe(first);

    appendFileSync(path, '# Mine\n');
    const { status, stderr } = await troupe(['test', '--generate'], { cwd });
    expect([status, stderr]).toEqual([1, expect.stringContaining('has been edited')]);
    expect(readFileSync(path, 'utf8')).toBe(`${first}# Mine\n`);
  });

  test('gives each bot of a folder its own file, which names it', async () => {
    const cwd = folderWith({ 'tea.yml': SMALL, 'coffee.yml': SMALL });
    await troupe(['test', 'tea.yml', '--generate'], { cwd });
    expect(existsSync(join(cwd, 'tea.generated.test.yml'))).toBe(true);
    expect((await troupe(['test', 'tea.yml'], { cwd })).stdout).toContain('2 passed');
  });
});
