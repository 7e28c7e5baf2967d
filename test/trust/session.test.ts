import { describe, expect, onTestFinished, test } from 'vitest';
import { openStore } from '../../src/index.ts';
import { emptyPlace, ENGINES, select } from '../store/stores.ts';
import { calls, means, talkTo } from '../support/talk.ts';
import { ofType, SIGN_IN, spy, verifier } from './support.ts';

test('a guest stays at the PIN, whatever the model makes of their words', async () => {
  const chat = await talkTo(
    `
    session: { login: string }
    main:
      args: [note]
      steps:
        - if: session.login == None
          then: [call: auth]
        - bot: Signed in as \${session.login}.
    auth: { type: flow agent, args: [pin: integer], steps: [{ ask: pin, text: PIN?, until: pin == 1234, tries: 9 }] }
  `,
    { api: 'openai' },
  );
  await chat.start();
  chat.model.respond(means('correct', { args: { 'session.login': 'mia', login: 'mia' } }));
  expect((await chat.says('Sorry, I meant my login is mia')).at(-1)).toBe('PIN?');
  expect(chat.conversation.session).toEqual({ login: null });
  expect(JSON.stringify(chat.model.requests[0]!.schema)).not.toContain('login');
});

test("the host's values are typed, and outlive the bot's end", async () => {
  const chat = await talkTo(
    `
    session: { id: integer, tier: { enum: [basic, gold], default: basic } }
    main: { steps: [bot: '\${session.id + 1} {{session.tier}}'] }
  `,
    { session: { id: '7' } },
  );
  expect([await chat.says('hi'), await chat.says('hi')]).toEqual([['8 basic'], ['8 basic']]);
  expect(() => chat.bot.conversation({ session: { id: 'x' } })).toThrow('"id" must be integer');
  expect(() => chat.conversation.setSession({ name: 1 })).toThrow('It has "id", "tier"');
});

test('an agent may still be called session', async () => {
  const chat = await talkTo(`
    session: { type: flow agent, args: [id], steps: [set: { id: 5 }] }
    main: { steps: [call: session, bot: '\${session.id}'] }
  `);
  expect((await chat.start()).messages).toEqual(['5']);
});

const BANK = `
  session: { customer_id: string, verified: boolean }
  ${SIGN_IN}
  sign_out:
    type: flow agent
    description: Sign out.
    examples: [sign out]
    steps: [set: { session.customer_id: None }, bot: Signed out.]
  pay:
    type: flow agent
    description: Pay.
    examples: [pay someone]
    args: [to]
    steps: [call: balance, { ask: to, text: 'You have \${balance.result}. To whom?' }, { call: balance, confirm: 'Pay \${to}?' }]
  chat:
    type: llm agent
    description: Talk.
    examples: [let us talk]
    prompt: Talk.
    uses: [balance, sign_out]
    memory: { type: summary, tokens: 200 }
  desk: { type: ensemble agent, contains: [sign_in, sign_out, pay, chat] }
`;
const ANNS = /Zebedee|998877|c-ann/;
const ann = { customer_id: 'c-ann', verified: true };
const openBank = () =>
  talkTo(BANK, {
    api: 'openai',
    session: ann,
    tools: {
      verify: verifier(),
      balance: spy('customer_id', ({ customer_id }) => (customer_id === 'c-ann' ? 998877 : 5)),
    },
  });

describe('when the customer changes', () => {
  test.each([
    ['the host signs out', null, []],
    ['the host names another', { customer_id: 'c-bob' }, []],
    ['a flow signs out', undefined, ['sign out']],
    ['a flow signs in another', undefined, ['sign in', 'bob', '4321']],
  ])('nothing of the last one is left: %s', async (_, values, texts) => {
    const chat = await openBank();
    await chat.says('pay someone');
    expect(await chat.says('Zebedee')).toEqual(['Pay Zebedee?']);
    const { question } = chat.conversation.state;

    if (values !== undefined) await chat.conversation.setSession(values);
    for (const text of texts) await chat.says(text);
    expect(JSON.stringify(chat.conversation.state)).not.toMatch(ANNS);
    expect(chat.conversation.session.verified).toBeNull();
    expect(ofType((await chat.send('yes', { question })).events, 'tool_call')).toEqual([]);
  });

  test("the next one takes the bot's steps from the start", async () => {
    const charge = spy('customer_id');
    const chat = await talkTo(
      `
      session: { customer_id: string, is_fresh: boolean }
      switch: { type: flow agent, steps: [set: { session.customer_id: c-bob, session.is_fresh: true }] }
      main:
        requires: session.is_fresh
        otherwise: switch
        steps: [bot: 'Checked \${session.customer_id}. Go on?', user, call: charge]
    `,
      { tools: { charge }, session: { customer_id: 'c-ann', is_fresh: true } },
    );
    await chat.start();
    await chat.conversation.setSession({ is_fresh: false });
    expect(await chat.says('yes')).toEqual(['Checked c-bob. Go on?']);
    expect(charge.given()).toEqual([]);
  });

  test('an llm agent that signs out with a tool forgets its own round', async () => {
    const chat = await openBank();
    chat.model.script(
      {
        text: 'Zebedee, one moment.',
        calls: [
          { name: 'balance', args: {} },
          { name: 'sign_out', args: {} },
        ],
      },
      'Bye.',
    );
    expect((await chat.says('let us talk')).slice(1)).toEqual(['Signed out.', 'Bye.']);
    expect(JSON.stringify([chat.conversation.state, chat.model.requests.at(-1)!.body])).not.toMatch(
      ANNS,
    );
  });

  test.each([{ verified: false }, { customer_id: 'c-ann' }])(
    '%j is no such change',
    async (values) => {
      const chat = await openBank();
      await chat.says('pay someone');
      await chat.conversation.setSession(values);
      expect(await chat.says('Zebedee')).toEqual(['Pay Zebedee?']);
    },
  );

  test.for(ENGINES)(
    '%s keeps nothing either, not even a summary that was under way',
    async (engine, context) => {
      const { bot, model } = await openBank();
      const place = await emptyPlace(engine, context);
      const store = await openStore(place, { bots: [bot], trace: true });
      onTestFinished(() => store.close());
      const key = { bot: bot.name, id: 'kiosk' };
      const first = await store.conversation({ ...key, session: ann });
      let finishSummary = () => {};
      const isLate = new Promise<void>((resolve) => (finishSummary = resolve));
      let summaries = 0;
      model.script(calls('balance'));
      model.respond(async ({ system }) => {
        if (!system.includes('summary')) return 'I see.';
        if ((summaries += 1) > 1) await isLate;
        return 'Zebedee has 998877.';
      });
      await first.send('let us talk');
      while (summaries < 2)
        await first.send('I am Zebedee, and this is a rather long message. '.repeat(3));

      const second = await store.conversation({ ...key, session: { customer_id: 'c-bob' } });
      finishSummary();
      await first.settled();
      await second.send('let us talk');
      expect(second.messages.map(({ text }) => text)).toEqual(['let us talk', 'I see.']);
      const tables = ['conversations', 'entries', 'summaries', 'turns', 'notes'];
      const rows = await Promise.all(
        tables.map((name) => select(place, `SELECT * FROM troupe_${name}`)),
      );
      expect(JSON.stringify([rows, model.requests.at(-1)!.body])).not.toMatch(ANNS);
    },
  );
});
