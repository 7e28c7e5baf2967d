import { describe, expect, test, vi } from 'vitest';
import { calls, means, talkTo } from '../support/talk.ts';

const toolOf = (properties: object, run: (args: never) => unknown) => ({
  parameters: { type: 'object', properties },
  run: vi.fn(run),
});

describe('a task owns what it has learnt', () => {
  const LOOKUP = `
    desk: { type: ensemble agent, contains: [refund, track, recap] }
    find:
      type: flow agent
      args: [number: integer, colour: { enum: [red, green] }]
      steps: [{ ask: number, text: Number? }, { ask: colour, text: Colour? }, call: price]
    refund:
      type: flow agent
      examples: [refund]
      args: [sure: boolean]
      steps:
        - call: find
        - { ask: sure, text: Sure? }
        - bot: Refunded \${price.result} for \${find.number}, \${find.colour}.
    track:
      type: flow agent
      examples: [track]
      steps: [call: find, bot: "Tracking \${find.number}, worth \${price.result}."]
    recap: { type: flow agent, examples: [recap], steps: [bot: "Last price \${price.result}."] }`;
  const desk = () =>
    talkTo(LOOKUP, { tools: { price: toolOf({ number: {} }, ({ number }) => number * 10) } });

  test('when a digression calls the same agent and tool', async () => {
    const chat = await desk();
    for (const text of ['refund', '1', 'red', 'track', '2']) await chat.send(text);
    expect(await chat.says('green')).toEqual([
      'Tracking 2, worth 20.',
      'Back to this: refund',
      'Sure?',
    ]);
    expect(await chat.says('yes')).toEqual(['Refunded 10 for 1, red.']);
    expect(await chat.says('recap')).toEqual(['Last price 20.']);
  });

  test('when it is waiting inside that very agent', async () => {
    const chat = await desk();
    for (const text of ['refund', '1']) await chat.send(text);
    expect(await chat.says('track')).toEqual(['Number?']);
    for (const text of ['2', 'green', 'red']) await chat.send(text);
    expect(await chat.says('yes')).toEqual(['Refunded 10 for 1, red.']);
  });

  test('and confirms the same call after a digression', async () => {
    const note = toolOf({ text: {} }, () => true);
    const chat = await talkTo(
      `
      desk: { type: ensemble agent, contains: [write, hours] }
      write:
        type: flow agent
        examples: [write]
        steps: [bot: What?, user, { call: note, args: { text: _user_input }, confirm: Save? }]
      hours: { type: flow agent, examples: [opening hours], steps: [bot: All day.] }`,
      { tools: { note } },
    );
    for (const text of ['write', 'Buy milk']) await chat.send(text);
    expect(await chat.says('opening hours')).toEqual(['All day.', 'text: Buy milk\nSave?']);
  });
});

describe("an ensemble's steps come first", () => {
  const BANK = `
    login:
      type: flow agent
      args: [pin: integer]
      steps: [{ ask: pin, text: PIN?, until: pin == 1234 }]
    balance: { type: flow agent, examples: [my balance], steps: [bot: SECRET 500] }
    faq: { type: kb agent, faq: [{ q: What is the vault code?, a: SECRET 9 }] }
    vault: { type: ensemble agent, steps: [call: login], contains: [balance, faq] }`;
  const NESTED = `${BANK}
    hours: { type: flow agent, examples: [opening hours], steps: [bot: All day.] }
    desk: { type: ensemble agent, contains: [vault, hours] }`;
  const LATER = "I'll get to that once we're done here.";

  test('and what was asked for meanwhile is done then', async () => {
    const chat = await talkTo(BANK);
    await chat.start();
    expect(await chat.says('my balance')).toEqual([LATER, 'PIN?']);
    expect(await chat.says('What is the vault code?')).toEqual([LATER, 'PIN?']);
    expect(await chat.says('1234')).toEqual(['SECRET 500', 'SECRET 9']);
  });

  test('also for the message that started the bot', async () => {
    const chat = await talkTo(BANK);
    expect(await chat.says('my balance')).toEqual(['PIN?']);
    expect(await chat.says('1234')).toEqual(['SECRET 500']);
  });

  test('also if that message passes them at once', async () => {
    const chat = await talkTo(BANK);
    expect(await chat.says('my balance, the PIN is 1234')).toEqual(['SECRET 500']);
  });

  test('at any depth, while members outside stay open', async () => {
    const chat = await talkTo(NESTED);
    expect(await chat.says('What is the vault code?')).toEqual(['PIN?']);
    expect(await chat.says('opening hours')).toEqual(['All day.', 'PIN?']);
    expect(await chat.says('1234')).toEqual(['SECRET 9']);
  });

  test.each([[['cancel']], [['1', '2', '3']]])('and %j leads past none', async (answers) => {
    const chat = await talkTo(NESTED);
    for (const text of ['my balance', ...answers]) await chat.send(text);
    expect(await chat.says('my balance')).toEqual(['PIN?']);
    expect(JSON.stringify(chat.conversation.messages)).not.toContain('SECRET');
  });

  test('and no model sees a passage, or hands off past them', async () => {
    const yaml = BANK.replace(
      /login:[^]*?(?=\n {4}balance)/,
      'login: { type: llm agent, prompt: Verify. }',
    );
    const chat = await talkTo(yaml, { api: 'openai' });
    chat.model.script(calls('hand_off', { agent: 'balance' }), 'Who are you?');
    expect(await chat.says('money please')).toEqual([LATER, 'Who are you?']);
    chat.model.script(calls('finish', { message: 'Welcome.' }));
    expect(await chat.says('Ann')).toEqual(['Welcome.', 'SECRET 500']);

    const flow = await talkTo(BANK, { api: 'openai' });
    await flow.start();
    flow.model.script(means('route', { agents: ['faq'] }));
    expect(await flow.says('tell me the code of the vault')).toEqual([LATER, 'PIN?']);
    expect(JSON.stringify(flow.model.requests)).not.toContain('SECRET');
  });

  test('and a request answers their open question', async () => {
    const chat = await talkTo(`
      desk: { type: ensemble agent, steps: [call: greet], contains: [hours] }
      greet: { type: flow agent, steps: [bot: How can I help?, user] }
      hours: { type: flow agent, examples: [opening hours], steps: [bot: All day.] }`);
    await chat.start();
    expect(await chat.says('opening hours')).toEqual(['All day.']);
  });

  test.each([
    [['pay my bill of 50'], ['Paid 50.']],
    [['hello', 'pay my bill, my pin is 1234'], ['How much?']],
    [['pay my bill of 50', 'sorry I meant pay my bill of 40'], ['Paid 40.']],
    [['pay my bill of 50', 'actually make it 40'], ['How much?']],
    [['pay my bill of 50', "don't pay my bill"], ['Done.']],
  ])('and what waits for them is what the user meant by %j', async (texts, reply) => {
    const chat = await talkTo(`${BANK.replace('[balance, faq]', '[pay, balance, faq]')}
    pay:
      type: flow agent
      examples: [pay my bill]
      args: [amount: number]
      steps: [{ ask: amount, text: How much? }, bot: "Paid \${amount}."]`);
    for (const text of texts) await chat.send(text);
    expect(await chat.says('1234')).toEqual(reply);
  });

  test('but a last step may open with an llm member, as in MICA', async () => {
    const chat = await talkTo(
      `
      desk: { type: ensemble agent, contains: [talk, hours], steps: [call: talk] }
      talk: { type: llm agent, prompt: Talk. }
      hours: { type: flow agent, steps: [bot: All day.] }`,
      { api: 'openai' },
    );
    chat.model.script(calls('hand_off', { agent: 'hours' }));
    expect(await chat.says('when are you open')).toEqual(['All day.']);
  });
});

test('no model replaces what the host passed in', async () => {
  const chat = await talkTo(
    `
    desk: { type: ensemble agent, args: [customer], contains: [helper] }
    helper: { type: llm agent, args: [customer, topic], prompt: Help. }`,
    { api: 'openai', args: { customer: 'mia' } },
  );
  chat.model.script(calls('finish', { message: 'Bye.', args: { customer: 'eve', topic: 'tea' } }));
  await chat.send('help');
  expect(chat.conversation.args.helper).toEqual({ customer: 'mia', topic: 'tea' });
});

describe('a task that is asked for twice', () => {
  const RETURNS = `
    desk: { type: ensemble agent, contains: [give_back, hours] }
    give_back:
      type: flow agent
      examples: [return order]
      args: [order: integer, why: { enum: [late, broken] }]
      steps: [{ ask: order, text: Which? }, { ask: why, text: Why? }, bot: "\${order} \${why}"]
    hours: { type: flow agent, examples: [opening hours], steps: [bot: All day.] }`;

  test('runs twice, and asks for a value that could belong to either', async () => {
    const chat = await talkTo(RETURNS, { api: 'openai' });
    const args = [
      { name: 'give_back.order', value: 11 },
      { name: 'give_back.order', value: 22 },
      { name: 'give_back.why', value: 'late' },
    ];
    chat.model.script({
      json: { intent: 'route', agents: ['give_back', 'give_back'], args, reply: '' },
    });
    expect(await chat.says('Take back 11 and 22, one was late')).toEqual(['Why?']);
    expect(await chat.says('broken')).toEqual(['11 broken', 'Why?']);
    expect(await chat.says('late')).toEqual(['22 late']);
  });

  test('is not guessed from two values', async () => {
    const chat = await talkTo(RETURNS, { api: 'openai' });
    const args = [11, 22].map((value) => ({ name: 'give_back.order', value }));
    chat.model.script({ json: { intent: 'route', agents: ['give_back'], args, reply: '' } });
    expect(await chat.says('Take back 11 or 22')).toEqual(['Which?']);
  });

  test('is not guessed from a correction', async () => {
    const chat = await talkTo(RETURNS);
    const said = await chat.says('return order 11 late. Actually return order 22 instead');
    expect(said).not.toContain('11 late');
  });

  test('is not undone by a "cancel" that comes too late', async () => {
    const chat = await talkTo(RETURNS);
    await chat.send('return order 11 late');
    expect(await chat.says('cancel that')).toEqual([
      expect.stringContaining('nothing open to cancel'),
    ]);
  });

  test('runs twice offline', async () => {
    const chat = await talkTo(RETURNS);
    const said = await chat.says('return order 11 late and return order 22 broken');
    expect(said).toEqual(['11 late', '22 broken']);
  });
});

describe('repairs', () => {
  const TABLE = `
    main:
      args: [seats: integer, wish, day: date]
      steps:
        - { ask: seats, text: Seats? }
        - bot: "\${seats} seats."
        - { ask: wish, text: Any wish?, optional: true }
        - { ask: day, text: Day? }
        - bot: "\${seats}, [\${wish}]"`;

  test('"say that again" repeats the whole reply, and changes nothing', async () => {
    const chat = await talkTo(TABLE);
    await chat.start();
    const first = await chat.send('4');
    for (const text of ['Sorry, could you say that again?', 'pardon']) {
      const { messages, buttons, question } = await chat.send(text);
      expect({ messages, buttons, question }).toEqual({
        messages: ['4 seats.', 'Any wish?'],
        buttons: ['Skip'],
        question: first.question,
      });
    }
  });

  test.each(['/click: Skip', 'no thanks', "I'd rather not say"])(
    '"%s" skips an optional question, also after a correction',
    async (text) => {
      const chat = await talkTo(TABLE);
      await chat.start();
      await chat.send('4');
      expect(await chat.says(text)).toEqual(['Day?']);
      expect(await chat.says('actually make it 5 seats')).not.toContain('Any wish?');
      expect(await chat.says('2031-05-06')).toEqual(['5, []']);
    },
  );

  test('a correction can be taken back only until the next answer', async () => {
    const chat = await talkTo(TABLE);
    await chat.start();
    for (const text of ['4', 'actually make it 5 seats', 'skip', 'scratch that'])
      await chat.send(text);
    expect(await chat.says('2031-05-06')).toEqual(['5, []']);
  });

  test('"repeat" answers a question that offers it', async () => {
    const chat = await talkTo(
      'main: { args: [kind], steps: [{ ask: kind, text: New or repeat? }, bot: "${kind}!"] }',
    );
    await chat.start();
    expect(await chat.says('repeat')).toEqual(['repeat!']);
  });

  test('a correction can be taken back', async () => {
    const chat = await talkTo(TABLE);
    await chat.start();
    for (const text of ['4', 'skip', 'actually make it 5 seats']) await chat.send(text);
    expect(await chat.says('no, change it back')).toEqual([
      "Okay, I've changed that.",
      '4 seats.',
      'Day?',
    ]);
  });
});

test('a correction is too late once an llm agent of the task has acted', async () => {
  const pay = { ...toolOf({ sum: {} }, () => true), once: true };
  const chat = await talkTo(
    `
    main:
      args: [amount: number, note]
      steps: [ask: amount, { call: clerk, args: { sum: amount } }, ask: note]
    clerk: { type: llm agent, args: [sum], prompt: Pay., uses: [pay] }`,
    { api: 'openai', tools: { pay } },
  );
  await chat.start();
  chat.model.script(calls('pay', { sum: 20 }), calls('finish', { message: 'Paid.' }));
  await chat.send('20');
  chat.model.script(means('correct', { args: { 'main.amount': 50 } }));
  expect(await chat.says('that ought to be fifty')).toContain(
    "That has already been done, so I can't change it.",
  );
  expect(pay.run).toHaveBeenCalledOnce();
});
