import { describe, expect, test, vi } from 'vitest';
import { APIS, calls, means, talkTo } from '../support/talk.ts';

const DESK = `
  returns:
    type: llm agent
    description: Take returns.
    examples: [return]
    prompt: You take returns.
    args: [order id]
    uses: [look_up, refund: { confirm: Refund it? }]
  hours:
    type: flow agent
    description: Opening hours.
    args: [secret]
    steps: [set: { secret: xyzzy }, bot: We open at nine.]
  desk: { type: ensemble agent, contains: [returns, hours] }
`;

describe.each(APIS)('an llm agent, over %s', (api) => {
  async function desk() {
    const tools = { look_up: vi.fn(() => ({ item: 'kettle' })), refund: vi.fn(() => 'refunded') };
    const chat = await talkTo(DESK, { api, tools });
    chat.model.script('Which order?');
    expect(await chat.send('return')).toMatchObject({ text: 'Which order?', modelCalls: 1 });
    return { chat, ...tools };
  }

  test('streams, and costs one call plus one for each tool round', async () => {
    const { chat, look_up } = await desk();
    chat.model.script(
      { calls: [1, 2].map((id) => ({ name: 'look_up', args: { id } })) },
      'Two kettles, then.',
    );
    const reply = await chat.send('1 and 2');

    expect(reply).toMatchObject({ text: 'Two kettles, then.', modelCalls: 2 });
    const deltas = reply.events.flatMap((event) => (event.type === 'delta' ? event.text : []));
    expect(deltas.length).toBeGreaterThan(1);
    expect(deltas.join('')).toBe(reply.text);
    expect(look_up).toHaveBeenCalledTimes(2);
    expect(chat.model.requests.at(-1)!.messages.slice(-2)).toMatchObject([
      { role: 'tool', text: '{"item":"kettle"}' },
      { role: 'tool', text: '{"item":"kettle"}' },
    ]);
  });

  test('finishes, with its args and closing words, in the same call', async () => {
    const { chat } = await desk();
    chat.model.script(calls('finish', { message: 'All set.', args: { 'order id': 7, other: 1 } }));
    expect(await chat.send('7')).toMatchObject({ messages: ['All set.'], modelCalls: 1 });
    expect(chat.conversation.args.returns).toEqual({ 'order id': 7 });
  });

  test('hands off and resumes, and its prompt and tools stay the same', async () => {
    const { chat } = await desk();
    chat.model.script(calls('hand_off', { agent: 'hours', resume: true }), 'Thanks.');
    expect(await chat.send('when do you open?')).toMatchObject({
      messages: ['We open at nine.', 'Which order?'],
      modelCalls: 1,
    });
    await chat.send('7');

    const [first, , last] = chat.model.requests;
    expect([last!.system, last!.body.tools]).toEqual([first!.system, first!.body.tools]);
    expect(JSON.stringify(last!.body)).not.toContain('xyzzy');
  });

  test('hands off for good', async () => {
    const { chat } = await desk();
    chat.model.script(calls('hand_off', { agent: 'hours' }));
    expect(await chat.says('forget it, when do you open?')).toEqual(['We open at nine.']);
    expect(chat.conversation.state.stack.map(({ agent }) => agent)).toEqual(['desk']);
  });

  test('runs a confirmed tool only after a yes, and hears of a refusal', async () => {
    const { chat, refund } = await desk();
    const both = [
      { name: 'finish', args: { message: 'Done!' } },
      { name: 'refund', args: { id: 7 } },
    ];
    chat.model.script({ calls: both }, calls('refund', { id: 8 }), 'Refunded.');

    expect(await chat.says('7')).toEqual(['id: 7\nRefund it?']);
    expect(await chat.says('no, I meant 8')).toEqual(['id: 8\nRefund it?']);
    expect(JSON.stringify(chat.model.requests.at(-1)!.messages)).toMatch(/Not run yet.*I meant 8/);
    expect(refund).not.toHaveBeenCalled();
    expect(await chat.says('yes')).toEqual(['Refunded.']);
    expect(refund).toHaveBeenCalledExactlyOnceWith({ id: 8 }, expect.anything());
  });

  test('tells the model of an unknown tool and of a tool that threw', async () => {
    const { chat, look_up } = await desk();
    look_up.mockImplementation(() => {
      throw new Error('The database is down');
    });
    chat.model.script({ calls: [{ name: 'rm' }, { name: 'look_up' }] }, 'Try later.');
    expect(await chat.says('7')).toEqual(['Try later.']);
    expect(chat.model.requests.at(-1)!.messages.slice(-2)).toMatchObject([
      { text: expect.stringContaining('no tool "rm"') },
      { text: expect.stringContaining('The database is down') },
    ]);
  });

  test('stops at its bound on tool rounds', async () => {
    const { chat, look_up } = await desk();
    chat.model.respond(calls('look_up'));
    const reply = await chat.send('7');
    expect(look_up).toHaveBeenCalledTimes(8);
    expect(reply).toMatchObject({
      status: 'waiting',
      warnings: [expect.stringContaining('max_steps')],
    });
  });

  test('a failed call leaves the conversation where it was', async () => {
    const { chat } = await desk();
    const before = chat.conversation.state;
    chat.model.script({ text: 'Let me', fault: 'cut' }, 'Found it.');
    expect(await chat.send('7')).toMatchObject({
      status: 'failed',
      error: expect.stringMatching(/^.+$/),
    });
    expect(chat.conversation.state).toEqual(before);
    expect(await chat.says('7')).toEqual(['Found it.']);
  });

  test('a tool that ran before a failure is remembered', async () => {
    const { chat, look_up } = await desk();
    chat.model.script(calls('look_up'), { status: 401 }, 'It is a kettle.');
    expect((await chat.send('7')).status).toBe('failed');
    await chat.send('hello?');
    expect(chat.model.requests.at(-1)!.messages).toContainEqual(
      expect.objectContaining({ role: 'tool', text: '{"item":"kettle"}' }),
    );
    expect(look_up).toHaveBeenCalledOnce();
  });

  test('an answer that is cut off keeps its text, and the user is told but not the model', async () => {
    const { chat } = await desk();
    const notice = 'My answer was cut off at its length limit.';
    chat.model.script({ text: 'First, pack the', stop: 'length' });
    expect(await chat.says('how?')).toEqual(['First, pack the', notice]);
    // With no words after a tool round, "Done." would claim too much.
    chat.model.script({ calls: [{ name: 'look_up' }] }, { text: '', stop: 'length' });
    expect(await chat.says('7')).toEqual([notice]);
    expect(JSON.stringify(chat.model.requests.at(-1)?.body)).not.toContain(notice);
  });

  test('an interruption in a round leaves every call with a result', async () => {
    const { chat, look_up } = await desk();
    const esc = new AbortController();
    look_up.mockImplementation(() => (esc.abort(), { item: 'kettle' }));
    chat.model.script({ calls: [{ name: 'look_up' }, { name: 'look_up' }] }, 'Stopped.');
    expect((await chat.send('7', { signal: esc.signal })).status).toBe('interrupted');
    expect(await chat.says('never mind')).toEqual(['Stopped.']);
    expect(look_up).toHaveBeenCalledOnce();
  });

  test('routing to it is one call, and its answer another', async () => {
    const chat = await talkTo(DESK, { api, tools: { look_up() {}, refund() {} } });
    chat.model.script(means('route', { agents: ['returns'] }), 'Which order?');
    expect(await chat.send('this kettle leaks')).toMatchObject({
      text: 'Which order?',
      modelCalls: 2,
    });
  });
});

test("steps run first, and a tool's directives set the agent's args", async () => {
  const chat = await talkTo(
    `
    guide:
      type: llm agent
      prompt: You guide {{name}}.
      args: [name, genre]
      uses: [genre_of]
      steps: [set: { name: Ann }, bot: Hello!]
    `,
    {
      api: 'openai',
      tools: { genre_of: () => [{ arg: 'genre', value: 'Fantasy' }, { text: 'Looking…' }] },
    },
  );
  expect(await chat.start()).toMatchObject({ messages: ['Hello!'], modelCalls: 0 });
  chat.model.script(calls('genre_of'), 'Fantasy it is.');
  expect(await chat.says('Dune')).toEqual(['Looking…', 'Fantasy it is.']);
  expect(chat.conversation.args.guide).toEqual({ name: 'Ann', genre: 'Fantasy' });
  expect(chat.model.requests[0]!.system).toBe('You guide Ann.');
});

test('agents that hand a message back and forth are stopped', async () => {
  const chat = await talkTo(
    `
    a: { type: llm agent, prompt: a, examples: [go] }
    b: { type: llm agent, prompt: b }
    both: { type: ensemble agent, contains: [a, b] }
    `,
    { api: 'openai' },
  );
  chat.model.respond(({ system, messages }) =>
    messages.some(({ text }) => text.includes('No more hand-offs'))
      ? 'I will do it myself.'
      : calls('hand_off', { agent: system === 'a' ? 'b' : 'a' }),
  );
  expect(await chat.send('go')).toMatchObject({ text: 'I will do it myself.', modelCalls: 5 });
});

test('each agent may have a model of its own', async () => {
  const chat = await talkTo(
    `
    model: openai/stand-in
    parrot: { type: llm agent, prompt: Repeat., model: echo }
    `,
    { api: 'openai' },
  );
  expect((await chat.send('polly')).text).toMatch(/Repeat\.[^]*polly/);
  expect(chat.model.requests).toEqual([]);
});

test('offline, an llm agent says what it needs, and the rest of the bot works', async () => {
  const chat = await talkTo(DESK, { tools: { look_up() {}, refund() {} } });
  expect(await chat.send('return')).toMatchObject({
    messages: ["Sorry, I can't help with that right now."],
    error: expect.stringContaining('OPENAI_API_KEY'),
  });
  expect(await chat.says('opening hours')).toEqual(['We open at nine.']);
});
