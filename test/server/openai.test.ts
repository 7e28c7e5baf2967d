import { join } from 'node:path';
import OpenAI from 'openai';
import type { ChatCompletionMessageParam as Message } from 'openai/resources';
import { expect, test } from 'vitest';
import { eventsOf, troupe } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { startProvider } from '../support/provider.ts';
import { serve } from '../support/serve.ts';

/** Each opening draws a number that the user is not shown until later. */
const QUEUE = {
  'config.yml': 'bot_name: queue',
  'agents.yml': `
main:
  steps:
    - call: draw
    - bot: Your name?
    - user
    - bot: \${_user_input} has \${draw.number}.
    - user
    - bot: Bye.
`,
  'tools.js': `import { appendFileSync, statSync } from 'node:fs';
    export function draw() {
      appendFileSync('drawn', '.');
      return { number: statSync('drawn').size };
    }`,
};
const PLAIN = {
  'config.yml': 'bot_name: plain',
  'agents.yml': `
main:
  args: [name]
  steps:
    - bot: Your name?
    - user
    - set: {name: "\${_user_input}"}
    - bot: Anything else?
    - user
    - bot: Bye, \${name}.
`,
};
const HELPER = {
  'config.yml': 'bot_name: helper',
  'agents.yml': 'model: openai/stand-in\nmain:\n  type: llm agent\n  prompt: Help.\n',
};

const clientOf = (url: string, apiKey = 'none') => new OpenAI({ baseURL: `${url}/v1`, apiKey });
const user = (content: string): Message => ({ role: 'user', content });

/** A client's side of one chat. It takes turns among the servers. */
function chatWith(urls: string[], model: string, name?: string) {
  const messages: Message[] = [];
  let last = '';
  async function say(text: string, headers = {}) {
    last = text;
    const { completions } = clientOf(urls[(messages.length / 2) % urls.length] ?? '').chat;
    messages.push(user(text));
    const { choices } = await completions.create({ model, messages, user: name }, { headers });
    const content = choices[0]?.message.content ?? '';
    messages.push({ role: 'assistant', content });
    return content;
  }
  function again(headers = {}) {
    messages.splice(-2);
    return say(last, headers);
  }
  return { say, again };
}

test('a history finds its conversation in any process, and no tool runs twice', async () => {
  const bots = [folderWith(QUEUE), folderWith(PLAIN)];
  const env = { TROUPE_STORE: join(folderWith(), 'store.db') };
  const urls = (await Promise.all([serve(bots, { env }), serve(bots, { env })])).map((s) => s.url);

  const [ada, bob] = [chatWith(urls, 'queue', 'ada'), chatWith(urls, 'queue', 'bob')];
  expect(await ada.say('/init')).toBe('Your name?');
  expect(await ada.again({ 'x-stainless-retry-count': '1' })).toBe('Your name?');
  expect(await bob.say('/init')).toBe('Your name?');
  expect(await bob.say('Bob')).toBe('Bob has 2.');
  expect(await ada.say('Ada')).toBe('Ada has 1.');
  expect(await ada.again()).toBe('Ada has 1.');
  expect(await ada.say('thanks')).toBe('Bye.');

  const keyed = chatWith(urls, 'queue');
  await keyed.say('/init', { 'idempotency-key': 'k' });
  await keyed.again({ 'idempotency-key': 'k' });
  // A second nameless caller has the same words and another number, so neither gets either.
  const other = chatWith(urls, 'queue');
  await other.say('/init');
  expect(await other.say('Cy')).toBe('Your name?');
  expect(await other.say('Cy')).toBe('Cy has 5.');

  // Without tools, equal words hide nothing, and nameless callers each go on by themselves.
  const [one, two] = [chatWith(urls, 'plain'), chatWith(urls, 'plain')];
  await one.say('/init');
  await two.say('/init');
  expect([await two.say('Two'), await one.say('One')]).toEqual([
    'Anything else?',
    'Anything else?',
  ]);
  expect([await one.say('no'), await two.say('no')]).toEqual(['Bye, One.', 'Bye, Two.']);

  const named = (text: string) => chatWith(urls, 'plain').say(text, { 'x-conversation-id': 'c1' });
  await named('/init');
  await named('Dee');
  expect(await named('no')).toBe('Bye, Dee.');
}, 60_000);

test('an llm agent streams, counts tokens, sees images and takes an unknown history', async () => {
  const provider = await startProvider();
  const client = clientOf((await serve(folderWith(HELPER), { env: provider.env.openai })).url);
  const model = 'helper';
  const url = 'data:image/png;base64,iVBORw0KGgo=';
  const messages: Message[] = [
    { role: 'system', content: 'Be brief.' },
    user('I have a cat.'),
    { role: 'assistant', content: 'How nice.' },
    {
      role: 'user',
      content: [
        { type: 'text', text: 'Is this it?' },
        { type: 'image_url', image_url: { url } },
      ],
    },
  ];
  provider.script({ text: 'Yes, that is a fine cat.', usage: { input: 9, output: 4 } }, 'Tabby.');
  const stream = client.chat.completions.stream({
    model,
    messages,
    stream_options: { include_usage: true },
  });
  const pieces: string[] = [];
  stream.on('content', (piece) => pieces.push(piece));
  const { choices, usage } = await stream.finalChatCompletion();
  expect(choices).toMatchObject([{ finish_reason: 'stop' }]);
  expect(pieces.join('')).toBe('Yes, that is a fine cat.');
  expect(pieces.length).toBeGreaterThan(1);
  expect(usage).toMatchObject({ prompt_tokens: 9, completion_tokens: 4, total_tokens: 13 });
  expect(provider.requests).toHaveLength(1);
  for (const seen of ['Be brief.', 'I have a cat.', 'How nice.', url]) {
    expect(JSON.stringify(provider.requests[0]?.body)).toContain(seen);
  }

  messages.push({ role: 'assistant', content: pieces.join('') });
  const idAfter = async (text: string) => {
    const asked = client.chat.completions.create({ model, messages: [...messages, user(text)] });
    return (await asked.withResponse()).response.headers.get('x-conversation-id');
  };
  provider.respond('Old.');
  const id = await idAfter('Which kind?');
  expect(await idAfter('Which kind?')).toBe(id);
  expect(provider.requests).toHaveLength(2);
  expect(await idAfter('How old?')).not.toBe(id);
}, 30_000);

test("refusals and failures come in OpenAI's shape, and a failed turn can be asked again", async () => {
  const provider = await startProvider();
  const token = 'operator-5e2b8c17f9a04d36';
  const env = { ...provider.env.openai, TROUPE_TOKEN: token };
  const { url } = await serve(folderWith(HELPER), { env });
  const client = clientOf(url, token);
  const { completions } = client.chat;
  const asked = { model: 'helper', messages: [user('Hi')] };

  expect((await client.models.list()).data).toMatchObject([{ id: 'helper', object: 'model' }]);
  await expect(clientOf(url).models.list()).rejects.toMatchObject({
    status: 401,
    code: 'invalid_api_key',
    type: 'invalid_request_error',
  });
  await expect(client.models.retrieve('no')).rejects.toMatchObject({ code: 'model_not_found' });
  for (const wrong of [{ n: 2 }, { messages: [] }, { messages: [user(' ')] }]) {
    await expect(completions.create({ ...asked, ...wrong })).rejects.toThrow(
      OpenAI.BadRequestError,
    );
  }

  const keyed = { headers: { 'idempotency-key': 'k' } };
  provider.script({ status: 400, message: 'No.' }, { status: 400, message: 'No.' }, 'Hello.');
  await expect(completions.create(asked, keyed)).rejects.toMatchObject({ status: 502 });
  await expect(completions.stream(asked).done()).rejects.toMatchObject({ code: 'turn_failed' });
  expect((await completions.create(asked, keyed)).choices[0]?.message.content).toBe('Hello.');
}, 30_000);

test('the records of histories are not listed, and go with their conversations', async () => {
  const cwd = folderWith();
  const env = { TROUPE_STORE: join(cwd, 'store.db') };
  const { url } = await serve(folderWith(PLAIN), { env });
  const run = async (...args: string[]) =>
    (await troupe(['conversations', ...args], { cwd, env })).stdout;
  for (const chat of [chatWith([url], 'plain'), chatWith([url], 'plain')]) {
    await chat.say('/init');
    await chat.say('Ada');
  }
  const listed = eventsOf(await run('list', '--json'));
  expect(new Set(listed.map(({ bot }) => bot))).toEqual(new Set(['plain']));
  expect(await run('export', 'troupe:openai:1')).toContain('Ada');

  await run('delete', 'plain', ...listed.map(({ id }) => id));
  expect(await run('export', 'troupe:openai:1')).not.toContain('Ada');
});
