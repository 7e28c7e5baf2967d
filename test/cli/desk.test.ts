import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventsOf, troupe } from '../support/cli.ts';
import { DESK } from '../support/desk.ts';
import { folderWith } from '../support/folder.ts';
import { startProvider } from '../support/provider.ts';

test('a piped chat plays a person, events and time', async () => {
  const input =
    'human\nhello\n/person Hi\n/event shiped\n/event shipped order=7\n/release\nhuman\n/wait 5m\n';
  const { stdout, stderr } = await troupe(['chat', '.'], { cwd: folderWith(DESK), input });
  expect(stdout).toMatch(
    /hold on\.\nStaff \(person\): Hi\nOrder 7 is on its way\.[^]*No one is free/,
  );
  expect(stderr).toMatch(/person from support\n +summary: [^]*Did you mean "shipped"/);
});

test('a kept chat refuses /wait, and a bot without a desk gets the line', async () => {
  const kept = await troupe(['chat', '.', '--conversation', 'a', '--store', 'a.db'], {
    cwd: folderWith(DESK),
    input: 'human\n/wait 5m\n',
  });
  expect(kept.stderr).toContain('real clock');
  const cwd = folderWith({ 'agents.yml': 'main: { steps: [user, bot: "Got ${_user_input}"] }' });
  expect((await troupe(['chat', '.'], { cwd, input: '/release\n' })).stdout).toBe('Got /release\n');
});

test('run and a batch say that the bot asked for a person', async () => {
  const cwd = folderWith({ ...DESK, 'rows.csv': 'message\nhuman\nbuy\n' });
  expect(await troupe(['run', '.', 'human'], { cwd })).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('no person can answer here'),
  });
  const { stdout, stderr } = await troupe(['run', '.', '--batch', 'rows.csv'], { cwd });
  expect(eventsOf(stdout).map((row) => row.escalated)).toEqual(['support', undefined]);
  expect(stderr).toContain('2 of 2 rows, 1 asked for a person');
});

test('coverage counts both ends of a limit, and generated tests reach all', async () => {
  const turns = [{ user: 'human' }, { wait: '5m', escalated: false }];
  const cwd = folderWith({
    ...DESK,
    'a.test.yml': JSON.stringify({ tests: [{ name: 'a', turns }] }),
  });
  const { stdout } = await troupe(['test', '--coverage'], { cwd });
  expect(stdout).toContain('no person ever gave the conversation back');

  await troupe(['test', '--generate'], { cwd });
  expect(readFileSync(join(cwd, 'generated.test.yml'), 'utf8')).toMatch(/wait: 1d\s+says: How was/);
  const all = await troupe(['test', 'generated.test.yml', '--min-coverage', '100'], { cwd });
  expect(all).toMatchObject({ status: 0 });
});

test('a simulation gets through people and events, and finds a fault behind them', async () => {
  const cwd = folderWith(DESK);
  expect(await troupe(['simulate', '.', '--runs', '12'], { cwd })).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('Goals reached: 4 of 4'),
  });
  expect(await troupe(['simulate', '.', '--hostile', '--runs', '12'], { cwd })).toMatchObject({
    status: 0,
  });

  writeFileSync(join(cwd, 'a.test.yml'), 'always: { never_contains: Bye from }\ntests: []');
  expect((await troupe(['simulate', '.', '--runs', '12'], { cwd })).status).toBe(1);
  expect(readFileSync(join(cwd, 'simulated.test.yml'), 'utf8')).toContain('release: true');
});

test('a recording replays with the summary, after a change of wording, and without it', async () => {
  const provider = await startProvider();
  provider.script('Wants help.');
  const bot = (greeting: string) => `main: { steps: [bot: ${greeting}, escalate: support] }`;
  const cwd = folderWith({
    'agents.yml': bot('Hello'),
    'a.test.yml': 'tests: [{ name: a, turns: [escalated: support] }]',
  });
  await troupe(['test', '--record'], { cwd, env: provider.env.openai });
  const path = join(cwd, 'a.recording.yml');
  const recording = readFileSync(path, 'utf8');
  expect(recording).toContain('Wants help.');

  writeFileSync(join(cwd, 'agents.yml'), bot('Welcome'));
  expect(await troupe(['test'], { cwd })).toMatchObject({ status: 0 });
  writeFileSync(path, recording.replace(/calls:[^]*/, 'calls: []\n'));
  expect(await troupe(['test'], { cwd })).toMatchObject({ status: 0 });
});
