import { afterEach, describe, expect, test, vi } from 'vitest';
import { APIS, means, talkTo } from '../support/talk.ts';

const bank = (extra = '') => `
  pay:
    type: flow agent
    description: Send money to someone.
    examples: [Make a payment]
    args: [who, fee]
    steps:
      - set: { fee: 1 }
      - if: who == None
        then: [bot: To whom?, user]
      - bot: Pay \${who}?
      - user
      - if: the user claims "yes"
        then: [bot: "Paid \${who}, for \${fee}."]
      - else if: the user claims "later", "not today"
        then: [bot: Saved.]
  card:
    type: flow agent
    description: Block or replace a card.
    steps:
      - user
      - if: the user claims "My card was stolen"
        then: [bot: Blocked.]
        else: [bot: A new one is coming.]
  faq:
    type: kb agent
    faq: [{ q: When are you open?, a: From nine to five. }]
  bank:
    type: ensemble agent
    contains: [pay, card, faq]
    ${extra}
`;

describe.each(APIS)('the budget of model calls, over %s', (api) => {
  test('routing fills the args, and each turn of the flow is one call', async () => {
    const chat = await talkTo(bank(), { api });
    chat.model.script(
      means('route', { agents: ['pay'], args: { 'pay.who': 'Ann' } }),
      means('continue', { claims: ['pay#2'] }),
    );
    expect(await chat.send('I owe Ann')).toMatchObject({ text: 'Pay Ann?', modelCalls: 1 });
    expect(await chat.send('tomorrow, perhaps')).toMatchObject({ text: 'Saved.', modelCalls: 1 });
  });

  test('routing settles the claims of a flow that starts with user', async () => {
    const chat = await talkTo(bank(), { api });
    chat.model.script(means('route', { agents: ['card'], claims: ['card#1'] }));
    expect(await chat.send('I was robbed')).toMatchObject({ text: 'Blocked.', modelCalls: 1 });
  });

  test("routing answers from the kb's passages", async () => {
    const chat = await talkTo(bank(), { api });
    chat.model.script(means('route', { agents: ['faq'], reply: 'Until five.' }));
    expect(await chat.send('how late can I come?')).toMatchObject({
      text: 'Until five.',
      modelCalls: 1,
    });
    expect(chat.model.requests[0]!.messages.at(-1)!.text).toContain('From nine to five.');
  });

  test('an example or a FAQ question, word for word, costs none', async () => {
    const chat = await talkTo(bank(), { api });
    expect(await chat.says('when are you open')).toEqual(['From nine to five.']);
    expect(await chat.says('Make a payment!')).toEqual(['To whom?']);
    expect(chat.model.requests).toEqual([]);
  });
});

test('routing with one candidate costs none', async () => {
  const chat = await talkTo(
    `
    only: { type: llm agent, prompt: Help. }
    all: { type: ensemble agent, contains: [only] }
    `,
    { api: 'openai' },
  );
  chat.model.script('Hello.');
  expect(await chat.send('hi')).toMatchObject({ text: 'Hello.', modelCalls: 1 });
});

test('what the runtime asks a model', async () => {
  const chat = await talkTo(bank('fallback: Apologise twice, then end.'), { api: 'openai' });
  chat.model.script(means('route', { agents: ['pay'] }), means('continue'));
  await chat.send('I owe someone');
  await chat.send('ann');
  expect(
    chat.model.requests.map(({ system, messages, schema }) => ({ system, messages, schema })),
  ).toMatchSnapshot();
});

test('a wrong answer is repaired, and without a right one the bot goes by examples', async () => {
  const chat = await talkTo(bank(), { api: 'openai' });
  chat.model.respond(means('route', { agents: ['pay'], args: { 'pay.fee': 0 } }));
  const reply = await chat.send('send money');
  expect(reply).toMatchObject({ text: 'To whom?', modelCalls: 3, warnings: [expect.any(String)] });
  expect(chat.model.requests[1]!.messages.at(-1)!.text).toContain('pay.who');
});

test('offline, a flow is routed to, interrupted, resumed, and starts afresh', async () => {
  const chat = await talkTo(bank());
  expect(await chat.send('I need to send some money')).toMatchObject({
    text: 'To whom?',
    warnings: [expect.stringContaining('offline')],
  });
  expect(await chat.says('when are you open?')).toEqual(['From nine to five.', 'To whom?']);
  expect(await chat.says('Ann')).toEqual(['Pay Ann?']);
  expect(await chat.says('sure')).toEqual(['Paid Ann, for 1.']);
  expect(await chat.says('send money')).toEqual(['To whom?']);
  expect(await chat.says('never mind')).toEqual(["Okay, let's leave that."]);
  expect(await chat.says('someone has stolen my card')).toEqual(['Blocked.']);
});

test("a member's args are copied, joined by ref, or joined by their name", async () => {
  const chat = await talkTo(`
    inner:
      type: flow agent
      args: [copy, link, same]
      steps:
        - bot: \${copy} \${link} \${same}
        - set: { copy: x, link: y, same: z }
    outer:
      type: ensemble agent
      args: [a, b, same]
      contains: [inner: { args: { copy: a, link: ref b } }]
      steps: [set: { a: 1, b: 2, same: 3 }]
  `);
  expect(await chat.says('go')).toEqual(['1 2 3']);
  expect(chat.conversation.args.outer).toEqual({ a: 1, b: 'y', same: 'z' });
  expect(await chat.says('go')).toEqual(['1 y z']);
});

test('a nested ensemble is routed through in one call, and left again', async () => {
  const chat = await talkTo(
    `
    lost: { type: flow agent, description: A lost card., steps: [bot: Blocked.] }
    pin: { type: flow agent, description: A new PIN., steps: [bot: Posted.] }
    loan: { type: flow agent, description: Borrow., steps: [bot: Approved.] }
    cards: { type: ensemble agent, contains: [lost, pin], steps: [bot: Cards here.] }
    bank: { type: ensemble agent, contains: [cards, loan] }
    `,
    { api: 'openai' },
  );
  chat.model.script(...['lost', 'pin', 'loan'].map((name) => means('route', { agents: [name] })));
  expect(await chat.send('a')).toMatchObject({
    messages: ['Cards here.', 'Blocked.'],
    modelCalls: 1,
  });
  expect(await chat.says('b')).toEqual(['Posted.']);
  expect(await chat.says('c')).toEqual(['Approved.']);
  expect(chat.conversation.state.stack.map(({ agent }) => agent)).toEqual(['bank']);
});

describe('fallback', () => {
  test('by default, it offers examples', async () => {
    const chat = await talkTo(bank());
    expect(await chat.send('blorp')).toMatchObject({
      text: expect.stringContaining("didn't understand"),
      buttons: ['Make a payment'],
    });
  });

  test('offline, text is said as it stands', async () => {
    const chat = await talkTo(bank('fallback: Come again?'));
    expect(await chat.says('blorp')).toEqual(['Come again?']);
  });

  test('an agent takes the message', async () => {
    const human = 'human: { type: flow agent, steps: [user, bot: "Passing on: ${_user_input}"] }';
    const chat = await talkTo(bank(`fallback: human\n  ${human}`));
    expect(await chat.says('blorp')).toEqual(['Passing on: blorp']);
  });

  test('a model follows a policy within the routing call, and may end the conversation', async () => {
    const chat = await talkTo(bank('fallback: Apologise. The second time, end.'), {
      api: 'openai',
    });
    chat.model.script(
      means('none', { reply: 'Sorry?' }),
      means('none', { reply: 'Bye.', end: true }),
    );
    expect(await chat.send('blorp')).toMatchObject({ text: 'Sorry?', modelCalls: 1 });
    expect(await chat.send('blorp')).toMatchObject({ text: 'Bye.', status: 'ended' });
    expect(chat.model.requests[1]!.messages.at(-1)!.text).toContain('time 2 in a row');
  });

  test("a flow's own keeps its question open", async () => {
    const chat = await talkTo(`
      main:
        fallback: Pardon?
        steps:
          - bot: Tea?
          - user
          - if: the user claims "yes"
            then: [bot: Here.]
    `);
    await chat.start();
    expect(await chat.says('blorp')).toEqual(['Pardon?', 'Tea?']);
    expect(await chat.says('yes')).toEqual(['Here.']);
  });
});

describe('exit', () => {
  afterEach(() => void vi.useRealTimers());

  async function afterTask(exit: string, api?: 'openai') {
    const chat = await talkTo(bank(exit), { api });
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date'] });
    await chat.send('When are you open?');
    const heard: string[] = [];
    chat.conversation.subscribe((event) => {
      if (event.type === 'message') heard.push(event.text);
      if (event.type === 'end' && event.status === 'ended') heard.push('(ended)');
    });
    const after = async (seconds: number) => {
      await vi.advanceTimersByTimeAsync(seconds * 1000);
      return heard.splice(0);
    };
    return { chat, heard, after };
  }
  const ANYTHING_ELSE = 'Is there anything else I can help you with?';

  test('default asks twice, and then ends', async () => {
    const { after } = await afterTask('exit: default');
    expect(await after(29)).toEqual([]);
    expect(await after(1)).toEqual([ANYTHING_ELSE]);
    expect(await after(600)).toEqual([ANYTHING_ELSE, 'Goodbye!', '(ended)']);
  });

  test('a no ends it at once, and a new task stops the clock', async () => {
    const first = await afterTask('exit: default');
    await first.after(30);
    expect(await first.chat.send('no thanks')).toMatchObject({ text: 'Goodbye!', status: 'ended' });

    await first.chat.send('When are you open?');
    await first.chat.send('Make a payment');
    expect(first.chat.conversation.state.timer).toBeUndefined();
  });

  test('prose is read for its times and words', async () => {
    const { after } = await afterTask(
      'exit: "After 5 seconds, ask: More? After another 2 minutes, leave."',
    );
    expect(await after(5)).toEqual(['More?']);
    expect(await after(119)).toEqual([]);
    expect(await after(1)).toEqual(['(ended)']);
  });

  test('a model follows the prose', async () => {
    const { chat, heard, after } = await afterTask('exit: Thank them warmly and go.', 'openai');
    chat.model.script({ json: { say: 'Thank you!', end: true, seconds: 0 } });
    await after(30);
    await vi.waitFor(() => expect(heard).toEqual(['Thank you!', '(ended)']), 10_000);
  });

  test('an agent has the last word', async () => {
    const survey = 'survey: { type: flow agent, steps: [bot: Rate us?, user, bot: Thanks.] }';
    const { chat, after } = await afterTask(`exit: survey\n  ${survey}`);
    expect(await after(30)).toEqual(['Rate us?']);
    expect(await chat.send('5')).toMatchObject({ text: 'Thanks.', status: 'ended' });
  });
});
