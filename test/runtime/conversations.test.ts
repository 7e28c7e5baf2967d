import { describe, expect, onTestFinished, test, vi, type TestContext } from 'vitest';
import {
  loadBot,
  openStore,
  UsageError,
  type BotOptions,
  type Conversation,
  type ConversationOptions,
} from '../../src/index.ts';
import { emptyPlace, ENGINES } from '../store/stores.ts';
import { startProvider } from '../support/provider.ts';
import { calls, dedent } from '../support/talk.ts';
import {
  COUNTER,
  DIARY,
  messagesHeardBy,
  PATIENT,
  REMINDER,
  talkUntilSummaryIsDue,
} from './bots.ts';

const CLERK = 'clerk: { type: llm agent, prompt: Help., uses: [look] }';
const look = () => 'nothing';

describe.each(['memory', ...ENGINES] as const)('a conversation in %s', (place) => {
  async function open(context: TestContext, yaml: string, tools?: BotOptions['tools']) {
    const model = await startProvider({ models: ['usual', 'other'] });
    const scribe = await startProvider();
    const env = { ...model.env.openai, ...scribe.env.anthropic };
    const hasModel = yaml.includes('llm agent');
    const bot = await loadBot(
      { yaml: dedent(yaml) },
      { tools, ...(hasModel ? { env, model: 'openai/usual' } : { env: {} }) },
    );
    onTestFinished(() => bot.close());
    const store =
      place === 'memory'
        ? undefined
        : await openStore(await emptyPlace(place, context), { bots: [bot] });
    onTestFinished(() => store?.close({ drain: 0 }));
    const begin = async (options: ConversationOptions = {}): Promise<Conversation> =>
      store?.conversation({ bot: bot.name, id: crypto.randomUUID(), ...options }) ??
      bot.conversation(options);
    return { model, scribe, begin, conversation: await begin() };
  }

  test('answers in the order sent, and its state is new by each reply', async (context) => {
    const { conversation } = await open(context, COUNTER);
    const words = ['a', 'b', 'c', 'd', 'e', 'f'];
    const replies = await Promise.all(words.map((word) => conversation.send(word)));

    expect(replies.map(({ text }) => text)).toEqual(words.map((word, at) => `${at + 1} ${word}`));
    expect(conversation.args).toEqual({ main: { count: 6 } });
    expect(conversation.messages.at(-1)).toEqual({ role: 'bot', agent: 'main', text: '6 f' });
  });

  test('starts from args, or goes on from a saved state', async (context) => {
    const { begin } = await open(context, COUNTER);
    const first = await begin({ args: { count: 40 } });
    await first.send('a');
    const copies = [await begin({ state: first.state }), await begin({ state: first.state })];

    for (const copy of copies) expect((await copy.send('b')).text).toBe('42 b');
    expect(first.args.main).toEqual({ count: 41 });
    await expect(begin({ args: { cuont: 1 } })).rejects.toThrow(UsageError);
  });

  test('gives a turn and a subscriber the same events, each once', async (context) => {
    const { conversation, model } = await open(context, CLERK, { look });
    model.script(calls('look'), 'There is nothing here.', 'Bye.');
    const [heard, iterated]: unknown[][] = [[], []];
    const unsubscribe = conversation.subscribe((event) => heard!.push(event));
    const turn = conversation.send('Look');
    for await (const event of turn) iterated!.push(event);
    const { events } = await turn;

    expect(events.map(({ type }) => type).filter((type) => type !== 'delta')).toEqual(
      'usage tool_call tool_result usage message end'.split(' '),
    );
    expect(events.map((event) => (event.type === 'delta' ? event.text : '')).join('')).toBe(
      'There is nothing here.',
    );
    expect([heard, iterated]).toEqual([events, events]);
    unsubscribe();
    await conversation.send('Bye');
    expect(heard).toEqual(events);
  });

  test('uses `system` and `model` for one turn', async (context) => {
    const { conversation, model } = await open(context, CLERK, { look });
    model.respond(() => 'Yes.');
    await conversation.send('One', { system: 'Be brief.', model: 'openai/other' });
    await conversation.send('Two');

    expect(model.requests.map((each) => [each.model, each.system.includes('Be brief.')])).toEqual([
      ['other', true],
      ['usual', false],
    ]);
  });

  test('stops at `maxSteps`', async (context) => {
    const { conversation, model } = await open(context, CLERK, { look });
    model.respond(() => calls('look'));
    const { events } = await conversation.send('Look', { maxSteps: 2 });

    expect(events.filter(({ type }) => type === 'tool_call')).toHaveLength(2);
    expect(() => conversation.send('Look', { maxSteps: 0 })).toThrow(UsageError);
  });

  test('is interrupted by a signal, in that turn alone', async (context) => {
    const { conversation, model } = await open(context, CLERK, { look });
    let release = () => {};
    const held = new Promise<void>((resolve) => (release = resolve));
    model.script(() => held.then(() => 'First.'), { text: '', fault: 'stall' }, 'Last.');
    const [early, late] = [new AbortController(), new AbortController()];
    const turns = [
      conversation.send('One'),
      conversation.send('Two', { signal: early.signal }),
      conversation.send('Three', { signal: late.signal }),
      conversation.send('Four'),
    ];
    await vi.waitUntil(() => model.requests.length === 1, PATIENT);
    early.abort();
    release();
    await vi.waitUntil(() => model.requests.length === 2, PATIENT);
    late.abort();

    expect((await Promise.all(turns)).map(({ status }) => status)).toEqual(
      'waiting interrupted interrupted waiting'.split(' '),
    );
    expect(conversation.messages.map(({ text }) => text)).toEqual([
      'One',
      'First.',
      'Four',
      'Last.',
    ]);
  });

  test('fires a timer once, for its subscribers', async (context) => {
    const { conversation } = await open(context, REMINDER);
    const heard = messagesHeardBy(conversation);
    await conversation.send('say hello');
    await vi.waitUntil(() => heard.includes('Still there?'), PATIENT);
    await conversation.start();

    expect(heard).toEqual(['Hello.', 'Still there?']);
    expect(conversation.messages.at(-1)!.text).toBe('Still there?');
  });

  test("reports a summary's usage once, with the next turn", async (context) => {
    const { conversation, model, scribe } = await open(context, DIARY);
    scribe.script('The user has a friend.');
    await talkUntilSummaryIsDue(conversation, model);
    await conversation.settled();
    expect(conversation.state.summaries?.diary?.text).toBe('The user has a friend.');

    const modelsOf = async (text: string) =>
      (await conversation.send(text)).events.flatMap((event) =>
        event.type === 'usage' ? event.model.split('/', 1) : [],
      );
    expect(await modelsOf('Hm')).toEqual(['anthropic', 'openai']);
    expect(await modelsOf('So')).toEqual(['openai']);
    expect(JSON.stringify(model.requests.at(-1)!.body)).toContain('The user has a friend.');
  });

  test('keeps a summary that is finished during a turn, and writes it once', async (context) => {
    const { conversation, model, scribe } = await open(context, DIARY);
    let release = () => {};
    const held = new Promise<void>((resolve) => (release = resolve));
    scribe.script(() => held.then(() => 'The user has a friend.'));
    await talkUntilSummaryIsDue(conversation, model);
    model.script(async () => {
      release();
      await conversation.settled();
      return 'Well.';
    });
    await conversation.send('Hm');
    await conversation.settled();

    expect(conversation.state.summaries?.diary?.text).toBe('The user has a friend.');
    expect(scribe.requests).toHaveLength(1);
    expect((await conversation.send('So')).events[0]).toMatchObject({
      type: 'usage',
      model: expect.stringMatching(/^anthropic/),
    });
  });

  test('warns of a failed summary with the next turn, and tries again', async (context) => {
    const { conversation, model, scribe } = await open(context, DIARY);
    scribe.script(' ', 'The user has a friend.');
    await talkUntilSummaryIsDue(conversation, model);
    await conversation.settled();

    expect((await conversation.send('Hm')).events).toContainEqual({
      type: 'warning',
      text: expect.stringContaining('The summary for "diary" failed'),
    });
    await conversation.settled();
    expect(conversation.state.summaries?.diary?.text).toBe('The user has a friend.');
  });
});

test('a conversation in memory refuses a message id, which it could not honour', async () => {
  const bot = await loadBot({ yaml: dedent(COUNTER) }, { env: {} });
  expect(() => bot.conversation().send('a', { messageId: 'm1' })).toThrow('Use `openStore`');
});
