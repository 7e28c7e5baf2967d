import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ASSISTANT, BANK, BROKEN, GREETER, TEA } from '../cli/bots.ts';
import { startProvider } from '../support/provider.ts';
import {
  NUTS,
  ORDER_THEN_OUTAGE,
  OUTAGE,
  PAYER,
  WAITER,
  WENT_THROUGH,
} from '../support/questions.ts';
import { openChat } from './terminal.ts';

test('the editor, history and paste work by real keys, even where CI is set', async (context) => {
  const chat = await openChat(context, { 'agents.yml': GREETER }, { env: { CI: 'true' } });
  chat.type('xtea for 日本 nobody');
  chat.press('C-w', 'BSpace', 'C-a', 'DC');
  await chat.until(() => expect(chat.draft()).toBe('tea for 日本'));
  chat.press('C-e', 'Left');
  await chat.until(() => expect(chat.tmux('display', '-p', '#{cursor_x}')).toBe('12\n'));
  chat.press('Enter');
  await chat.sees('● main\n  You said tea for 日本.');

  chat.press('Up', 'C-j');
  chat.paste('*two*\nthree\n');
  await chat.sees('4 lines');
  expect(chat.draft()).toBe('tea for 日本\n  *two*\n  three\n');
  chat.press('Enter');
  await chat.sees('You said tea for 日本\n  *two*\n  three.');

  chat.press('C-d');
  await chat.sees(/exit 0[^]* icanon .* echo /);
  expect(chat.tmux('display', '-p', '#{cursor_flag}')).toBe('1\n');
  expect(chat.text()).not.toContain('───');
});

test('a button is chosen by arrows, and the commands show and undo its effect', async (context) => {
  const chat = await openChat(context, { 'agents.yml': TEA }, { env: { NO_COLOR: '1' } });
  await chat.sees('[ Tea ]  [ Coffee ]');
  chat.press('Right', 'Right');
  await chat.sees('[▸Coffee ]');
  chat.press('Enter');
  await chat.sees('One coffee, coming up.');

  chat.type('/ar');
  await chat.sees('▸ /args');
  chat.press('Tab', 'Enter');
  await chat.sees('drink  "coffee"');
  chat.say('/trace');
  await chat.sees('main.drink = "coffee"');
  chat.say('/undo');
  await chat.sees(/Took back "Coffee"[^]*\[ Tea \]/);
  chat.press('Tab', 'Enter');
  await chat.sees('One tea, coming up.');
  chat.say('/memory');
  await chat.sees(/Memory\n.*What will you have\?.*\n.*Tea\n.*One tea/);
  chat.say('/reset');
  await chat.sees(/A new conversation[^]*What will you have/);
  chat.say('/nonsense');
  await chat.sees('There is no command /nonsense');
  chat.say('/help');
  await chat.sees(/Commands[^]*Keys/);
  chat.say('/exit');
  await chat.sees('exit 0');
  expect(chat.bytes().replaceAll('\x1b', '␛')).not.toMatch(/␛\[[\d;]*m/);
});

test('only an answer given to a confirmation in sight runs its tool', async (context) => {
  const chat = await openChat(context, BANK);
  chat.type('tea\ryes\ry');
  await chat.sees(/┃ Pay for tea\?[^]*\[ Yes \] {2}\[ No \]/);
  chat.press('Enter');
  chat.paste('yes\n');
  chat.press('Enter', 'Escape');
  await chat.sees('Nothing was paid.');
  expect(chat.text()).not.toContain('✓ pay');
  await chat.until(() => expect(chat.draft()).toBe('yes\n  y\n  yes\n'));

  chat.press('C-c');
  chat.say('cake');
  await chat.sees(/Pay for cake\?[^]*\[ Yes \]/);
  chat.say('y');
  await chat.sees(/✓ pay\(note: "cake"\)[^]*25 more lines[^]*It is paid\./);
  expect(chat.text()).not.toContain('receipt line 30');
  chat.press('C-o');
  await chat.sees('receipt line 30');
  chat.say('/undo');
  await chat.sees(/That turn ran pay\. The effects of tools are not undone[^]*Pay for cake\?/);
});

test('a reply streams as Markdown, and Esc interrupts it', async (context) => {
  const provider = await startProvider();
  provider.script('Hello.', { text: '# Plan\n\n- **first** step', fault: 'stall' });
  provider.script({ text: 'Done.', usage: { input: 1200, output: 34 } });
  const chat = await openChat(context, { 'agents.yml': ASSISTANT }, { env: provider.env.openai });
  chat.say('plan');
  await chat.sees(/ {2}Plan\n\n {2}• first step[^]*Esc interrupts/);
  chat.press('Escape');
  await chat.sees('interrupted');
  await provider.requests[1]!.closed;
  chat.say('go on');
  await chat.sees(/Done\.\n.* m?s · 1 model call · 1,200 tokens in, 34 out/);
});

test('a reply taller than the screen is there once, and a resize keeps the scrollback', async (context) => {
  const provider = await startProvider();
  const items = Array.from({ length: 40 }, (_, index) => `item ${index} ${'word '.repeat(10)}end`);
  provider.script('Hello.', { text: items.map((item) => `- ${item}`).join('\n'), slow: 1 });
  const chat = await openChat(context, { 'agents.yml': ASSISTANT }, { env: provider.env.openai });
  chat.say('list');
  await chat.sees(/item 39.*end\n.*model call/);
  expect(chat.text().match(/item \d+ .*end/g)).toEqual(items);

  chat.type('a draft');
  await chat.sees('❯ a draft');
  for (const [columns, rows] of [
    [40, 12],
    [100, 30],
    [25, 30],
  ] as const) {
    chat.tmux('resize-window', '-x', `${columns}`, '-y', `${rows}`);
    await chat.until(() =>
      expect(chat.text().match(/^─+$/gm)).toEqual(Array(2).fill('─'.repeat(columns - 1))),
    );
    const unwrapped = chat.tmux('capture-pane', '-p', '-J', '-S', '-');
    expect(unwrapped.match(/item \d+ .*end/g)).toEqual(items);
    expect(unwrapped).toMatch(/^before the chat[^]*model call.*out *\n *\n─+\n❯ a draft/);
  }

  chat.press('C-l');
  await chat.sees(/^before the chat[^]*item 39.*\n {4}word/);
});

test("a model's control characters never reach the terminal", async (context) => {
  const provider = await startProvider();
  const text = 'a\x1b]0;new title\x07b\x1b[38;5;201mc\x9b2Jd\u202ee\x07f&#27;[5mg.';
  provider.script('Hello.', { text, slow: 40 });
  const chat = await openChat(context, { 'agents.yml': ASSISTANT }, { env: provider.env.openai });
  chat.say('go');
  await chat.sees(/abcdef.*g\.\n.*model call/);
  for (const bytes of ['\x1b]', '\x07', '\x9b', '\u202e', '\x1b[38', '\x1b[5m']) {
    expect(chat.bytes()).not.toContain(bytes);
  }
});

test('a save reloads the bot and keeps the conversation; a broken one changes nothing', async (context) => {
  const chat = await openChat(context, { 'agents.yml': GREETER });
  function saveByRename(text: string) {
    writeFileSync(join(chat.folder, 'swap'), text);
    renameSync(join(chat.folder, 'swap'), join(chat.folder, 'agents.yml'));
  }
  saveByRename(BROKEN);
  await chat.sees(/- next: nowhere[^]*Not reloaded/);
  chat.say('one');
  await chat.sees('You said one.');

  saveByRename(GREETER.replace('You said', 'I heard'));
  await chat.sees('Reloaded');
  chat.say('two');
  await chat.sees('I heard two.');
  expect(chat.text().match(/Hello!/g)).toHaveLength(1);
  chat.say('/memory');
  await chat.sees(/Memory[^]*You said one\./);
});

test('a dropped message can be sent again, and the question keeps its buttons', async (context) => {
  const model = await startProvider();
  model.script(OUTAGE, ...ORDER_THEN_OUTAGE);
  const chat = await openChat(context, WAITER, { env: model.env.openai });
  chat.say(NUTS);
  await chat.sees(/didn't go through[^]*\[ Cake \] {2}\[ Soup \] {2}\[ Send again \]/);
  chat.press('Left', 'Enter');
  await chat.sees(WENT_THROUGH);
  await chat.idle();
  expect(chat.text()).not.toContain('Send again');
  expect(model.requests[1]!.messages.at(-1)!.text).toBe(NUTS);
});

test('keys pressed ahead of a confirmation choose none of its buttons', async (context) => {
  const chat = await openChat(context, PAYER);
  chat.press('Tab', 'Enter', 'Tab', 'Enter', 'Enter');
  await chat.sees(/Send \$5 to Ann\?[^]*\[ Yes \] {2}\[ No \]/);
  chat.press('Left', 'Enter');
  await chat.sees('Send $90 to Bob?');
  expect(chat.text()).not.toContain('Paid Ann.');
});
