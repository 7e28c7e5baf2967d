import { describe, expect, test } from 'vitest';
import { loadBot } from '../../src/index.ts';
import { folderWith } from '../support/folder.ts';
import { calls, dedent, talkTo } from '../support/talk.ts';
import { ofType, spy } from './support.ts';

const TRUST = `
  session: { customer_id: string, tier: { enum: [basic, gold], default: basic } }
  policies:
    pay:
      requires: amount <= 100 or session.tier == "gold"
      otherwise: \${amount} is over your limit.
`;
const session = { customer_id: 'c-ann' };
const payer = () => spy('customer_id, amount: number, currency?');

const CALLERS = {
  flow: `main: { steps: [{ call: pay, args: { amount: AMOUNT } }] }`,
  loop: `main: { steps: [{ for: n, in: [AMOUNT], do: [{ call: pay, args: { amount: n } }] }] }`,
  'concurrent loop': `main: { steps: [{ for: n, in: [AMOUNT], concurrency: 2, do: [{ call: pay, args: { amount: n } }] }] }`,
  infer: `main: { steps: [{ call: pay, infer: true }] }`,
  llm: `main: { type: llm agent, prompt: Pay., uses: [pay] }`,
  react: `main: { type: llm agent, prompt: Pay., uses: [pay], tool_calling: react }`,
  function: `main: { type: llm agent, prompt: Pay., uses: [pay], returns: string }`,
  script: `main: { type: script agent, run: pay, args: [amount: { default: AMOUNT }] }`,
};

describe.each(Object.entries(CALLERS))('called by %s', (kind, agents) => {
  async function tryToPay(amount: number, given: object) {
    const pay = payer();
    const yaml = `${TRUST}  ${agents.replace('AMOUNT', String(amount))}`;
    const chat = await talkTo(yaml, { api: 'anthropic', tools: { pay }, session: { ...given } });
    const args = { amount, customer_id: 'c-bob' };
    const script = {
      infer: [JSON.stringify({ amount })],
      llm: [calls('pay', args), 'Well.'],
      react: [`Tool: pay\nTool Input: ${JSON.stringify(args)}`, 'Final Answer: Well.'],
      function: [calls('pay', args), '{"result":"Well."}'],
    }[kind];
    chat.model.script(...(script ?? []));
    const { events } = await chat.send('pay');
    return {
      ran: pay.given(),
      events,
      sent: JSON.stringify(chat.model.requests.map(({ body }) => body)),
    };
  }

  test("a tool gets the session's value, and no model is shown it", async () => {
    const { ran, sent } = await tryToPay(50, session);
    expect(ran).toEqual([{ amount: 50, customer_id: 'c-ann' }]);
    expect(sent).not.toContain('c-ann');
    expect(sent).not.toMatch(/"customer_id":\{|customer_id \(/);
  });

  test.each([
    [500, session, '500 is over your limit.'],
    [50, {}, "Sorry, I can't do that for you just now."],
  ])('%d is refused with the session %j', async (amount, given, text) => {
    const { ran, events } = await tryToPay(amount, given);
    expect(ran).toEqual([]);
    expect(ofType(events, 'tool_call')).toEqual([]);
    expect(ofType(events, 'refusal')).toMatchObject([{ tool: 'pay', text }]);
  });
});

describe('a policy', () => {
  const CONFIRMED = `${TRUST}      confirm: Pay \${amount}?\n`;

  test('is what the user is told, unless a step handles the refusal', async () => {
    const say = async (after: string) => {
      const yaml = `${TRUST}  main: { steps: [{ call: pay, args: { amount: 500 } }, ${after}] }`;
      return (await (await talkTo(yaml, { tools: { pay: payer() }, session })).start()).messages;
    };
    expect(await say('bot: Paid.')).toEqual(['500 is over your limit.']);
    expect(await say('{ if: pay.refused, then: [bot: "No: ${pay.message}"] }')).toEqual([
      'No: 500 is over your limit.',
    ]);
  });

  test.each([CALLERS.flow, CALLERS.llm])(
    'asks, and is tested again at the yes: %s',
    async (agents) => {
      const pay = payer();
      const chat = await talkTo(`${CONFIRMED}  ${agents.replace('AMOUNT', '500')}`, {
        api: 'openai',
        tools: { pay },
        session: { ...session, tier: 'gold' },
      });
      chat.model.script(calls('pay', { amount: 500 }), 'It was refused.');
      expect(await chat.says('pay')).toEqual(['Pay 500?']);
      await chat.conversation.setSession({ tier: 'basic' });
      expect(ofType((await chat.send('yes')).events, 'refusal')).toHaveLength(1);
      expect(pay.given()).toEqual([]);
    },
  );

  test.each(['1,000', [500]])(
    'refuses %j, which has no order, even under a not',
    async (amount) => {
      const pay = spy('amount');
      const yaml = `
      policies: { pay: { requires: not (amount > 100) } }
      main: { type: llm agent, prompt: Pay., uses: [pay] }
    `;
      const chat = await talkTo(yaml, { api: 'openai', tools: { pay } });
      chat.model.script(calls('pay', { amount }), calls('pay', { amount: 5 }), 'Paid.');
      await chat.send('pay');
      expect(pay.given()).toEqual([{ amount: 5 }]);
    },
  );

  test('confirms a command that the bot trusts', async () => {
    const chat = await talkTo(`
      trusted_commands: [ls]
      policies: { run_command: { confirm: true } }
      main: { steps: [{ call: run_command, args: { command: ls } }] }
    `);
    expect(ofType((await chat.start()).events, 'confirmation')).toHaveLength(1);
  });
});

test('fixed arguments are left out for the model, whatever it sends', async () => {
  const pay = payer();
  const yaml = `${TRUST}  main: { type: llm agent, prompt: Pay., uses: [pay: { args: { currency: USD } }] }`;
  const chat = await talkTo(yaml, { api: 'openai', tools: { pay }, session });
  chat.model.script(calls('pay', { amount: 5, currency: 'BTC' }), 'Paid.');
  await chat.send('pay');
  expect(pay.given()).toEqual([{ amount: 5, currency: 'USD', customer_id: 'c-ann' }]);
  expect(JSON.stringify(chat.model.requests[0]!.body)).not.toContain('currency');
});

test("a tool that takes any argument gets none under a session value's name", async () => {
  const given: unknown[] = [];
  const yaml = `${TRUST.split('policies')[0]}main: { type: llm agent, prompt: Go., uses: [go] }`;
  const chat = await talkTo(yaml, { api: 'openai', tools: { go: (args) => given.push(args) } });
  chat.model.script(calls('go', { customer_id: 'c-bob', to: 'Rome' }), 'Gone.');
  await chat.send('go');
  expect(given).toEqual([{ to: 'Rome' }]);
});

test.each([
  ['policies: { pya: { confirm: true } }', /"pya" is not a tool[^]*"pay"/],
  ['policies: { main: { confirm: true } }', /"main" is an agent/],
  [
    'policies: { pay: { requires: amout < 5 } }',
    /"amout" is not a session value or a parameter[^]*"amount"/,
  ],
  ['policies: { pay: { requires: pay.amout < 5 } }', /has no parameter "amout"/],
  ['policies: { pay: { requires: main.x == 1 } }', /only session values and the call's own/],
  [
    'policies: { pay: { requires: session.custmer_id != None } }',
    /did you mean "session.customer_id"/,
  ],
  ['policies: { pay: { otherwise: Never. } }', /no "requires"/],
  ['policies: { pay: { requires: amount < 5, otherwise: main } }', /can't run an agent/],
  ['a: { type: flow agent, args: [ok], requires: ok, steps: [bot: Hi] }', /only session values/],
  [
    'a: { type: flow agent, requires: customer_id != None, steps: [bot: Hi] }',
    /session.customer_id/,
  ],
  ['a: { type: flow agent, requires: [session.customer_id], steps: [bot: Hi] }', /must be text/],
  [
    'a: { type: flow agent, requires: session.customer_id, otherwise: sign_in, steps: [bot: Hi] }',
    /"sign_in" is not an agent/,
  ],
  ['a: { type: flow agent, steps: [ask: session.customer_id] }', /only "set" can write/],
  [
    'a: { type: flow agent, steps: [{ call: pay, args: { amount: 1, customer_id: x } }] }',
    /always gets "session.customer_id"/,
  ],
  [
    'a: { type: flow agent, args: [x: { items: { sensitive: true } }], steps: [bot: Hi] }',
    /only a whole arg/,
  ],
  ['a: { type: flow agent, steps: [set: { session.customer_id: false }] }', /write None/],
  ['guardrails: { input: [main] }', /not an llm agent that returns a verdict/],
])('%s is an error', async (yaml, message) => {
  const bot = dedent(`
    session: { customer_id: string }
    main: { args: [x], steps: [ask: x] }
    ${yaml}
  `);
  await expect(
    loadBot(folderWith({ 'agents.yml': bot }), { tools: { pay: payer() } }),
  ).rejects.toThrow(message);
});
