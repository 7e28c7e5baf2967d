import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { eventsOf, startTroupe, troupe } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { startProvider } from '../support/provider.ts';
import { NUTS, ORDER_THEN_OUTAGE, OUTAGE, WAITER, WENT_THROUGH } from '../support/questions.ts';

const GREETER = `main:
  type: flow agent
  description: Greets.
  args: [name, { age: { type: integer } }]
  steps:
    - bot: Hello \${name}
`;
const TALKER = 'main:\n  type: llm agent\n  description: Talks.\n  prompt: Talk.\n';

test('a spreadsheet runs in order, and a bad row stops nothing', async () => {
  const csv = 'Name;age;id\r\n"Zoé; Jr";3;a\r\nBo;old;b\r\n;;\r\nCy;;c;d\r\nDi;;e\r\n';
  const cwd = folderWith({ 'agents.yml': GREETER, 'in.csv': Buffer.from(csv, 'latin1') });
  const ran = await troupe(['run', '.', '--batch', 'in.csv', '--concurrency', '3'], { cwd });
  expect(eventsOf(ran.stdout)).toMatchObject([
    { version: 1, row: 1, input: { id: 'a' }, text: 'Hello Zoé; Jr' },
    { error: expect.stringContaining('"age"') },
    { error: expect.stringContaining('more cells') },
    { row: 4, text: 'Hello Di' },
  ]);
  expect(ran).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('4 of 4 rows, 2 failed'),
  });
}, 60_000);

test('after a kill it runs only what is left, and refuses other input', async () => {
  const model = await startProvider();
  const cwd = folderWith({ 'agents.yml': TALKER, 'in.csv': 'message\none, please\ntwo\nthree\n' });
  const args = ['run', '.', '--batch', 'in.csv', '--output', 'out.jsonl'];
  const options = { cwd, env: model.env.openai };
  const saved = () => readFileSync(`${cwd}/out.jsonl`, 'utf8');
  model.script({ status: 401 }, 'Two.', { fault: 'silence' }, 'One.', 'Three.');
  const { child, ended } = startTroupe(args, options);
  await vi.waitFor(() => expect(model.requests).toHaveLength(3), 40_000);
  child.kill('SIGKILL');
  await ended;
  appendFileSync(`${cwd}/out.jsonl`, '{"version":1,"row":3,"inp');

  expect((await troupe(args, options)).status).toBe(0);
  const whole = saved();
  expect(eventsOf(whole).map(({ input, text }) => [input.message, text])).toEqual([
    ['one, please', 'One.'],
    ['two', 'Two.'],
    ['three', 'Three.'],
  ]);

  writeFileSync(`${cwd}/in.csv`, '{"message":"other"}\n');
  expect(await troupe(args, options)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('other input'),
  });
  expect(saved()).toBe(whole);
}, 90_000);

test("an agent's results are in the output", async () => {
  const model = await startProvider();
  const bot = `${GREETER}count:\n  type: llm agent\n  description: Counts.\n  prompt: Count.\n  args: [words]\n  returns: integer\n`;
  const cwd = folderWith({ 'agents.yml': bot, 'in.jsonl': '{"words":"a b"}\n{oops\n' });
  model.script({ json: { result: 2 } });
  const args = ['run', '.', '--batch', 'in.jsonl', '--agent', 'count'];
  const { stdout } = await troupe(args, { cwd, env: model.env.openai });
  expect(eventsOf(stdout)).toMatchObject([
    { agent: 'count', result: 2 },
    { input: '{oops', error: expect.stringContaining('not a JSON object') },
  ]);
}, 60_000);

test('--max-steps bounds a row', async () => {
  const model = await startProvider();
  const cwd = folderWith({ 'agents.yml': TALKER, 'in.csv': 'message\nHi\n' });
  model.script({ calls: [{ name: 'guess' }] }, 'Perhaps.');
  const args = ['run', '.', '--batch', 'in.csv', '--max-steps', '1'];
  const { stdout } = await troupe(args, { cwd, env: model.env.openai });
  expect(eventsOf(stdout)[0].text).toMatch(/^Perhaps.\nI ran out of steps/);
}, 60_000);

test('a dropped row runs again, and one whose action went through does not', async () => {
  const model = await startProvider();
  model.script(OUTAGE, ...ORDER_THEN_OUTAGE, 'Noted.');
  const cwd = folderWith({ ...WAITER, 'in.csv': `message\n${NUTS}\nCake\n` });
  const run = async () => {
    await troupe(['run', '.', '--batch=in.csv', '--output=out.jsonl'], {
      cwd,
      env: model.env.openai,
    });
    return eventsOf(readFileSync(`${cwd}/out.jsonl`, 'utf8'));
  };
  const ordered = { text: WENT_THROUGH, completed: ['place_order'] };
  expect(await run()).toMatchObject([{ dropped: true }, ordered]);
  expect(await run()).toMatchObject([{ text: 'Noted.' }, ordered]);
});
