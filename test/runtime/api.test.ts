import { expect, test } from 'vitest';
import { BotError, loadBot, UsageError } from '../../src/index.ts';
import { folderWith } from '../support/folder.ts';
import { talkTo } from '../support/talk.ts';

const PARROT = 'main: { steps: [label: top, user, bot: "${_user_input}!", next: top] }';

test.each([
  ['a path', () => folderWith({ 'agents.yml': PARROT })],
  ['a string', () => ({ yaml: PARROT })],
  ['an object', () => ({ definition: { main: { steps: ['user', { bot: '${_user_input}!' }] } } })],
])('a bot loads from %s', async (_, source) => {
  const bot = await loadBot(source());
  expect((await bot.conversation().send('hi')).text).toBe('hi!');
});

test('a wrong bot is refused with all its errors', async () => {
  const error = await loadBot({ yaml: 'main:\n  steps:\n    - call: a\n    - next: b\n' }).catch(
    (e) => e,
  );
  expect(error).toBeInstanceOf(BotError);
  expect(error.diagnostics).toMatchObject([{ span: { line: 3 } }, { span: { line: 4 } }]);
});

test("a turn's events can be iterated, also after it has ended", async () => {
  const turn = (await loadBot({ yaml: PARROT }, { model: 'echo' })).conversation().send('hi');
  for (let pass = 0; pass < 2; pass += 1) {
    const types = [];
    for await (const event of turn) types.push(event.type);
    expect(types).toEqual(['message', 'end']);
  }
});

test('turns run in the order sent, and earlier states stay as they were', async () => {
  const conversation = (await loadBot({ yaml: PARROT })).conversation();
  const first = conversation.state;
  const copy = structuredClone(first);
  await Promise.all(['a', 'b'].map((text) => conversation.send(text)));
  expect(conversation.messages.map(({ text }) => text)).toEqual(['a', 'a!', 'b', 'b!']);
  expect(first).toEqual(copy);
});

test('a message can bring a system message, a model and images', async () => {
  const chat = await talkTo('seer: { type: llm agent, prompt: Look. }', { api: 'openai' });
  const images = ['data:image/png;base64,AAAA'];
  chat.model.script('Un chat.');
  await chat.send('What is it?', { system: 'Speak French.', model: 'openai/stand-in', images });
  expect(chat.model.requests).toMatchObject([
    { model: 'stand-in', system: 'Look.\n\nSpeak French.', messages: [{ images }] },
  ]);
});

test('one agent can run alone, with args', async () => {
  const chat = await talkTo(
    `
    greet: { type: flow agent, args: [name], steps: [bot: "Hi \${name}"] }
    main: { steps: [bot: Main, call: greet] }
    `,
    { agent: 'greet', args: { name: 'Ann' } },
  );
  expect(await chat.says('go')).toEqual(['Hi Ann']);
});

test('wrong usage is named', async () => {
  const bot = await loadBot({ yaml: PARROT });
  const { state } = bot.conversation();
  expect(() => bot.conversation({ agent: 'x' })).toThrow(UsageError);
  expect(() => bot.conversation({ args: { x: 1 } })).toThrow('no arg "x"');
  expect(() => bot.conversation({ state: JSON.parse('{}') })).toThrow('not a conversation');
  expect(() => bot.conversation({ state: Object.assign({}, state, { version: 99 }) })).toThrow(
    'Upgrade',
  );
  expect(() => bot.conversation().send(' ')).toThrow('needs some text');
  expect((await bot.conversation().send('x'.repeat(100_001))).error).toContain('limit is 100000');
});

test('under a changed bot, a conversation keeps its place, or starts its task again', async () => {
  const flow = (steps: string) => loadBot({ yaml: `main: { steps: [${steps}] }` });
  const first = (await flow('bot: One?, user, bot: Two?, user, bot: End')).conversation();
  await first.start();
  await first.send('1');
  const { state } = first;

  const reworded = await flow('bot: Hello, bot: First?, user, bot: Second?, user, bot: Fin');
  expect((await reworded.conversation({ state }).send('2')).messages).toEqual(['Fin']);
  const shortened = await flow('bot: Only?, user, bot: Fin');
  expect((await shortened.conversation({ state }).send('2')).messages).toEqual([
    'I was updated just now, so we need to start that again.',
    'Only?',
  ]);
});
