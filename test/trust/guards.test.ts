import { describe, expect, test } from 'vitest';
import { calls, means, talkTo } from '../support/talk.ts';
import { ofType, SIGN_IN, spy, verifier } from './support.ts';

const GUARD = 'requires: session.customer_id != None';
const NOT_ALLOWED = "Sorry, I can't do that for you just now.";

const desk = ({ pay = `${GUARD}\n    otherwise: sign_in`, desk = '' } = {}) => `
  session: { customer_id: string }
  ${SIGN_IN}
  pay:
    type: flow agent
    description: Pay a bill.
    examples: [pay my bill, pay 5]
    ${pay}
    args: [amount: number]
    steps:
      - { ask: amount, text: How much? }
      - { call: charge, confirm: 'Pay \${amount}?' }
      - bot: Paid.
  hours: { type: flow agent, description: Hours., examples: [opening hours], steps: [bot: Nine.] }
  sign_out:
    type: flow agent
    description: Sign out.
    examples: [sign out]
    steps: [set: { session.customer_id: None }, bot: Signed out.]
  desk:
    type: ensemble agent
    contains: [pay, hours, sign_in, sign_out]
    ${desk}
`;

async function open(yaml = desk(), options: Parameters<typeof talkTo>[1] = {}) {
  const tools = { verify: verifier(), charge: spy('customer_id, amount: number') };
  return { chat: await talkTo(yaml, { tools, ...options }), ...tools };
}

async function last(chat: { says: (text: string) => Promise<string[]> }, ...texts: string[]) {
  let said: string[] = [];
  for (const text of texts) said = await chat.says(text);
  return said;
}

describe('an agent with requires', () => {
  test('runs its otherwise first, and goes on with what the user had said', async () => {
    const { chat, charge } = await open();
    expect(await chat.says('pay my bill of 20')).toEqual(['Name?']);
    expect(await last(chat, 'ann', '4321')).toEqual(['Pay 20?']);
    expect(await chat.says('yes')).toEqual(['Paid.']);
    expect(charge.given()).toEqual([{ customer_id: 'c-ann', amount: 20 }]);
    expect(await chat.says('pay my bill')).toEqual(['How much?']);
  });

  test.each([
    [
      ['ann', '1111'],
      ['Wrong PIN.', NOT_ALLOWED],
    ],
    [['never mind'], ["Okay, let's leave that."]],
  ])('does not start after %j', async (answers, said) => {
    const { chat } = await open();
    expect(await last(chat, 'pay my bill', ...answers)).toEqual(said);
    expect(await chat.says('opening hours')).toEqual(['Nine.']);
    expect(await chat.says('pay my bill')).toEqual(['Name?']);
  });

  test.each([
    ['otherwise: Sign in on our site.', 'Sign in on our site.'],
    ['', NOT_ALLOWED],
  ])('with "%s", says so once', async (otherwise, text) => {
    const { chat } = await open(desk({ pay: `${GUARD}\n    ${otherwise}` }));
    const { messages, events } = await chat.send('pay my bill');
    expect(messages).toEqual([text]);
    expect(ofType(events, 'refusal')).toEqual([{ type: 'refusal', agent: 'pay', text }]);
  });

  test('is not reached by a digression from its otherwise, or by asking again', async () => {
    const { chat } = await open();
    await chat.says('pay my bill');
    expect(await chat.says('opening hours')).toEqual(['Nine.', 'Name?']);
    expect(await chat.says('pay my bill of 7')).toEqual(['Name?']);
    expect(await last(chat, 'ann', '4321')).toEqual(['Pay 7?']);
  });

  test('goes on when the host signs the user in meanwhile', async () => {
    const { chat } = await open();
    await chat.says('pay my bill of 20');
    const { messages } = await chat.conversation.setSession({ customer_id: 'c-bob' });
    expect(messages).toEqual(['Pay 20?']);
  });

  test('is tested again when it is resumed, and a yes does not outlive that', async () => {
    const yaml = desk({
      pay: 'requires: session.is_fresh\n    otherwise: Please sign in again.',
    }).replace('customer_id: string', 'customer_id: string, is_fresh: boolean');
    const { chat, charge } = await open(yaml, { session: { customer_id: 'c', is_fresh: true } });
    expect(await chat.says('pay my bill of 20')).toEqual(['Pay 20?']);
    await chat.conversation.setSession({ is_fresh: false });
    expect(await chat.says('yes')).toEqual(['Please sign in again.']);
    expect(charge.given()).toEqual([]);
  });

  test('fails for a caller, whose steps can handle that', async () => {
    const chat = await talkTo(`
      session: { customer_id: string }
      vault: { type: flow agent, ${GUARD}, steps: [bot: Gold.] }
      main:
        steps:
          - call: vault
          - if: vault.error
            then: [bot: Closed.]
    `);
    expect((await chat.start()).messages).toEqual(['Closed.']);
  });

  test('is not let in because its own otherwise calls it', async () => {
    const chat = await talkTo(`
      session: { ok: boolean }
      vault: { type: flow agent, requires: session.ok, otherwise: door, steps: [bot: Gold.] }
      door:
        type: flow agent
        steps:
          - bot: Word?
          - user
          - if: _user_input == "sesame"
            then: [set: { session.ok: true }]
            else: [call: vault]
      main: { steps: [call: vault] }
    `);
    await chat.start();
    expect(await chat.says('barley')).toEqual(['Word?']);
  });

  test("goes on once an llm agent's tool has met its condition", async () => {
    const chat = await talkTo(
      `
      session: { ok: boolean }
      unlock: { type: flow agent, steps: [set: { session.ok: true }] }
      porter: { type: llm agent, prompt: Let them in., uses: [unlock] }
      main: { requires: session.ok, otherwise: porter, steps: [bot: Gold.] }
    `,
      { api: 'openai' },
    );
    chat.model.script(calls('unlock'), 'Come in.');
    expect(await chat.says('hello')).toEqual(['Come in.', 'Gold.']);
  });

  test('signs no one in from a concurrent loop, where that would be lost', async () => {
    const chat = await talkTo(`
      session: { ok: boolean }
      unlock: { type: flow agent, steps: [set: { session.ok: true }] }
      vault: { type: flow agent, requires: session.ok, otherwise: unlock, steps: [bot: Gold.] }
      main: { steps: [{ for: n, in: [1, 2], concurrency: 2, do: [call: vault] }] }
    `);
    const { messages, events } = await chat.start();
    expect(messages).not.toContain('Gold.');
    expect(ofType(events, 'session')).toEqual([]);
  });

  test.each([
    ['', NOT_ALLOWED],
    [', call: inner', 'Gold.'],
  ])(
    'covers a callee that runs alone, unless there is an open way to it: "%s"',
    async (open, said) => {
      const yaml = `
      session: { customer_id: string }
      inner: { type: flow agent, steps: [bot: Gold.] }
      vault: { type: flow agent, ${GUARD}, steps: [call: inner] }
      main: { steps: [call: vault${open}] }
    `;
      expect((await (await talkTo(yaml, { agent: 'inner' })).start()).messages).toEqual([said]);
    },
  );

  test('may still be the name of a subflow', async () => {
    const chat = await talkTo(`
      main: { steps: [call: requires, call: otherwise], requires: [bot: One], otherwise: [bot: Two] }
    `);
    expect((await chat.start()).messages).toEqual(['One', 'Two']);
  });
});

describe('an ensemble with requires', () => {
  const guarded = desk({ pay: '', desk: `${GUARD}\n    otherwise: sign_in` });

  test('keeps its members from a guest, for as long as it has the conversation', async () => {
    const { chat } = await open(guarded);
    expect(await chat.says('opening hours')).toEqual(['Name?']);
    expect(await last(chat, 'ann', '4321')).toEqual(['Nine.']);
    expect(await chat.says('sign out')).toEqual(['Signed out.', 'Name?']);
    expect(await chat.says('opening hours')).toEqual(['Name?']);
    expect(await chat.says('pay my bill')).toEqual(['Name?']);
    expect(await last(chat, 'bob', '1111')).not.toContain('How much?');
  });

  test('covers a member that runs alone', async () => {
    const { chat } = await open(guarded, { agent: 'hours' });
    expect((await chat.start()).messages).toEqual(['Name?']);
    expect(await last(chat, 'ann', '4321')).toEqual(['Nine.']);
  });
});

describe('whatever a model asks for', () => {
  const yaml = `
    session: { customer_id: string }
    ${SIGN_IN.replaceAll('\n', '\n  ')}
    rates:
      type: kb agent
      description: Rates for members.
      ${GUARD}
      otherwise: sign_in
      faq: [{ q: What is the staff rate?, a: The staff rate is 7%. }]
    statement:
      type: flow agent
      description: A statement.
      ${GUARD}
      otherwise: Members only.
      steps: [bot: You have 5 pounds.]
    chat:
      type: llm agent
      description: Small talk.
      examples: [let us chat]
      prompt: Chat.
      uses: [statement, rates]
      knowledge: [rates]
    desk: { type: ensemble agent, contains: [chat, rates, statement] }
  `;
  const opened = () => open(yaml, { api: 'openai' });

  test.each([calls('statement'), calls('hand_off', { agent: 'statement' })])(
    'a guarded flow does not start: %j',
    async (call) => {
      const { chat } = await opened();
      chat.model.script(call, 'Sorry.');
      expect((await chat.says('let us chat'))[0]).toBe('Members only.');
      expect(JSON.stringify(chat.conversation.state)).not.toContain('5 pounds');
    },
  );

  test('no passage of a guarded kb agent reaches it before the user has signed in', async () => {
    const { chat } = await opened();
    chat.model.script(means('route', { agents: ['rates'], reply: 'It is 9%.' }));
    expect(await chat.says('tell me about the staff rate please')).toEqual(['Name?']);
    expect(JSON.stringify(chat.model.requests.map(({ body }) => body))).not.toContain('7%');
    chat.model.script(JSON.stringify({ answer: 'It is 7%.', cited: [1] }));
    expect(await last(chat, 'ann', '4321')).toEqual(['It is 7%.']);
  });

  test('a kb agent that is used as a tool waits for its otherwise', async () => {
    const { chat } = await opened();
    chat.model.script('Hi.', calls('rates', { question: 'What is the staff rate?' }));
    expect(await last(chat, 'let us chat', 'What is the staff rate?')).toEqual(['Name?']);
    expect(JSON.stringify(chat.model.requests.map(({ body }) => body))).not.toContain('7%');
    chat.model.script('Seven.');
    expect((await last(chat, 'ann', '4321')).at(-1)).toBe('Seven.');
    expect(
      chat.model.requests.at(-1)!.messages.findLast(({ role }) => role === 'tool')!.text,
    ).toContain('7%');
  });
});
