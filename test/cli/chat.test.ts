import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { eventsOf, startTroupe, troupe } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { startProvider } from '../support/provider.ts';
import { NUTS, ORDER_THEN_OUTAGE, OUTAGE, WAITER, WENT_THROUGH } from '../support/questions.ts';
import { ASSISTANT, BANK, GREETER, TEA } from './bots.ts';

const PATIENCE = { timeout: 30_000 };

test.each([
  ['plain lines', 'one\ntwo ☕\n'],
  ['no last newline', 'one\ntwo ☕'],
  ['a BOM, CRLF and blank lines', '\ufeffone\r\n\r\n  \r\ntwo ☕\r\n'],
  ['UTF-16', Buffer.from('\ufeffone\r\ntwo ☕\r\n', 'utf16le')],
  ['/init first', '/init\none\ntwo ☕\n'],
])('piped input with %s is one message a line', async (_, input) => {
  const result = await troupe(['chat', '.'], { cwd: folderWith({ 'agents.yml': GREETER }), input });
  expect(result).toMatchObject({ status: 0, stdout: 'Hello!\nYou said one.\nYou said two ☕.\n' });
});

test('buttons are printed by title, and /click: goes to the bot', async () => {
  const cwd = folderWith({ 'agents.yml': TEA });
  const { stdout } = await troupe(['chat', '.'], { cwd, input: '/click: Coffee\n' });
  expect(stdout).toBe('What will you have?\n[Tea] [Coffee]\nOne coffee, coming up.\n');
});

test('a confirmation is on stdout with nothing hidden, and its tool on stderr', async () => {
  const input = 'tea\u202e\x1b[8m\nyes\n';
  const { stdout, stderr } = await troupe(['chat', '.'], { cwd: folderWith(BANK), input });
  expect(stdout).toContain(String.raw`Pay for tea\u{202e}\x1b[8m?`);
  expect(stdout).toMatch(/It is paid\.\n$/);
  expect(stderr).toContain('tool: pay');
  expect(stdout + stderr).not.toMatch(/(?!\n)[\p{Cc}\p{Bidi_Control}]/u);
});

test('a failed turn is told on stderr, and the chat goes on', async () => {
  const provider = await startProvider();
  provider.script({ status: 400, message: 'Not \x1b[2Jtoday.' }, 'Back \x1b]0;title\x07again.');
  const cwd = folderWith({ 'agents.yml': ASSISTANT });
  const result = await troupe(['chat', '.'], { cwd, env: provider.env.openai, input: 'a\nb\n' });
  expect(result).toMatchObject({ status: 0, stdout: 'Back again.\n' });
  expect(result.stderr).toMatch(
    /^error: .*today.*\nYour message didn't go through\. \[Send again\]\n$/,
  );
  expect(result.stderr).not.toContain('\x1b');
});

test('--json prints each event whole, with control characters as escapes', async () => {
  const cwd = folderWith({ 'agents.yml': GREETER });
  const { stdout } = await troupe(['chat', '.', '--json'], { cwd, input: 'a\x9b\u202eb\n' });
  const events = eventsOf(stdout);
  expect(events.filter(({ type }) => type === 'end')).toHaveLength(2);
  expect(events).toContainEqual({ type: 'message', agent: 'main', text: 'You said a\x9b\u202eb.' });
  expect(stdout).not.toMatch(/[\x9b\u202e]/);
});

test('each reply comes before the next line is read, and a closed pipe ends it quietly', async () => {
  const cwd = folderWith({ 'agents.yml': GREETER });
  const { child, output, ended } = startTroupe(['chat', '.', '--model', 'echo'], { cwd });
  child.stdin.write('one\n');
  await vi.waitFor(() => expect(output.stdout).toContain('You said one.'), PATIENCE);
  const before = output.stderr;
  child.stdout.destroy();
  child.stdin.write('two\n');
  expect(await ended).toMatchObject({ status: 0, stderr: before });
});

test('SIGINT hangs up on the model and exits with 130', async () => {
  const provider = await startProvider();
  provider.script({ text: 'Let me', fault: 'stall' });
  const cwd = folderWith({ 'agents.yml': ASSISTANT });
  const { child, ended } = startTroupe(['chat', '.'], { cwd, env: provider.env.openai });
  child.stdin.write('hi\n');
  await vi.waitFor(() => expect(provider.requests).toHaveLength(1), PATIENCE);
  child.kill('SIGINT');
  expect(await ended).toMatchObject({ status: 130, stderr: '' });
});

test('a dropped line is sent again by a click', async () => {
  const model = await startProvider();
  model.script(OUTAGE, ...ORDER_THEN_OUTAGE);
  const input = `${NUTS}\n/click: Send again\n`;
  const { stdout, stderr } = await troupe(['chat', '.'], {
    cwd: folderWith(WAITER),
    env: model.env.openai,
    input,
  });
  expect(model.requests[1]!.messages.at(-1)!.text).toBe(NUTS);
  expect(stdout).toContain(WENT_THROUGH);
  expect(stderr.match(/Send again/g)).toHaveLength(1);
});

test('a piped answer does not go to a question that an edit has put in its way', async () => {
  const news = 'bot: News?, user, bot: Subscribed.';
  const cwd = folderWith({ 'agents.yml': `main: { steps: [${news}] }` });
  const chat = (input: string) => troupe(['chat', '.', '--conversation', 'a'], { cwd, input });
  await chat('');
  writeFileSync(
    join(cwd, 'agents.yml'),
    `main: { steps: [bot: Close?, user, bot: Closed., ${news}] }`,
  );
  const { stdout } = await chat('yes\n');
  expect(stdout).toMatch(/start that again.*no longer applies.\nClose\?\n$/s);
});
