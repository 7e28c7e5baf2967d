import { expect, test } from 'vitest';
import { eventsOf, troupe } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { startProvider } from '../support/provider.ts';
import { ASSISTANT, BANK, GREETER } from './bots.ts';

const PNG = Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex');

test('--agent runs one agent alone, with the args that --arg sets', async () => {
  const cwd = folderWith({
    'agents.yml': `${GREETER}
sum:
  type: flow agent
  description: Repeats a sum.
  args: [formula, who]
  steps:
    - bot: \${who} says \${formula}
`,
  });
  const args = ['--agent', 'sum', '--arg', 'formula=1+1=2', '--arg', 'who=Ann'];
  const result = await troupe(['run', '.', 'go', ...args], { cwd });
  expect(result).toMatchObject({ status: 0, stdout: 'Ann says 1+1=2\n' });
});

test('--system, --image and --model reach the model, in one call', async () => {
  const provider = await startProvider();
  provider.script('A dot.');
  const cwd = folderWith({ 'agents.yml': ASSISTANT, 'dot.jpg': PNG });
  const args = ['--system', 'Rhyme.', '--image', 'dot.jpg', '--model', 'openai/stand-in'];
  const result = await troupe(['run', '.', 'What?', ...args], { cwd, env: provider.env.openai });
  expect(result).toEqual({ status: 0, stdout: 'A dot.\n', stderr: '' });
  expect(provider.requests).toMatchObject([
    {
      model: 'stand-in',
      system: expect.stringContaining('Rhyme.'),
      messages: [{ text: 'What?', images: [`data:image/png;base64,${PNG.toString('base64')}`] }],
    },
  ]);
});

test('a failed turn exits with 1, with --json too', async () => {
  const provider = await startProvider();
  const cwd = folderWith({ 'agents.yml': ASSISTANT });
  const env = { ...provider.env.openai, OPENAI_API_KEY: 'wrong' };
  const result = await troupe(['run', '.', 'hi', '--json'], { cwd, env });
  expect(result).toMatchObject({ status: 1, stderr: expect.stringMatching(/^error: .*\n$/) });
  const plain = await troupe(['run', '.', 'hi'], { cwd, env });
  expect(plain.stderr).toMatch(/^error: .*\nYour message didn't go through\. Send again\.\n$/);
  expect(eventsOf(result.stdout).at(-1)).toMatchObject({ type: 'end', status: 'failed' });
});

test('a confirmation ends the run with its question, and nothing runs', async () => {
  const { stdout, status } = await troupe(['run', '.', 'tea', '--json'], { cwd: folderWith(BANK) });
  const types = eventsOf(stdout).map(({ type }) => type);
  expect(status).toBe(0);
  expect(types).toContain('confirmation');
  expect(types).not.toContain('tool_result');
});

test("the real environment wins over the working folder's .env, and that over the bot's", async () => {
  const provider = await startProvider({ keyless: true });
  provider.respond('Hi.');
  const cwd = folderWith({
    '.env': '\ufeffOPENAI_API_KEY=working-folder\r\n',
    'bot/.env': `OPENAI_API_KEY=bot-folder`,
    'bot/agents.yml': ASSISTANT,
  });
  const args = ['run', 'bot', 'hi'];
  const env = { OPENAI_BASE_URL: `${provider.url}/v1` };
  await troupe(args, { cwd, env });
  await troupe(args, { cwd, env: { ...env, OPENAI_API_KEY: 'real' } });
  const keys = provider.requests.map(({ headers }) => headers.authorization);
  expect(keys).toEqual(['Bearer working-folder', 'Bearer real']);
});

test('citations, which may hold commas, are set apart by semicolons', async () => {
  const cwd = folderWith({
    'agents.yml': 'kb: { type: kb agent, sources: [a.txt, b.txt], answer: passages }',
    'a.txt': 'Descale with vinegar.',
    'b.txt': 'Descale monthly with vinegar.',
  });
  const { stderr } = await troupe(['run', '.', 'descale with vinegar'], { cwd });
  expect(stderr).toContain('sources: a.txt; b.txt');
});
