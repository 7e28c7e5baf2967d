import { expect, test } from 'vitest';
import { loadBot } from '../../src/index.ts';
import { folderWith } from '../support/folder.ts';
import { dedent, talkTo } from '../support/talk.ts';
import { spy } from './support.ts';

const TELCO = `
  session: { account: string }
  sign_in:
    type: flow agent
    description: Sign in.
    examples: [sign in]
    args: [mobile: phone, pin: { pattern: '^\\d{4}$', sensitive: true }]
    steps:
      - { ask: mobile, text: Mobile? }
      - label: again
      - { ask: pin, text: PIN? }
      - call: verify
      - if: verify.result
        then: [set: { session.account: a1 }, bot: Hello.]
        else: [bot: Wrong., { next: again, tries: 1 }]
  sign_out:
    type: flow agent
    description: Log out.
    examples: [log out]
    steps: [set: { session.account: none }, bot: Bye.]
  help: { type: kb agent, faq: [{ q: I forgot my PIN, a: Visit a shop. }] }
  desk: { type: ensemble agent, contains: [sign_in, sign_out, help] }
`;

async function atThePin() {
  const verify = spy('mobile, pin', ({ pin }) => pin === '4821');
  const chat = await talkTo(TELCO, { tools: { verify } });
  await chat.says('sign in');
  await chat.says('202 555 0123');
  return { chat, verify, kept: () => JSON.stringify(chat.conversation.state) };
}

test('a loop asks for the PIN again, and a try after the last is hidden too', async () => {
  const { chat, verify, kept } = await atThePin();
  expect(await chat.says('1111')).toEqual(['Wrong.', 'PIN?']);
  expect(await chat.says('2222')).toEqual(['Wrong.']);
  await chat.says('sorry, 4821');
  expect(verify.given().map(({ pin }) => pin)).toEqual(['1111', '2222']);
  expect(kept()).not.toContain('4821');
});

test('a correction at the PIN is no try at it', async () => {
  const { chat, verify } = await atThePin();
  expect(await chat.says("oops wrong number, it's 202 555 0188")).toEqual([
    "Okay, I've changed that.",
    'PIN?',
  ]);
  await chat.says('4821');
  expect(verify.given()).toEqual([{ mobile: '+12025550188', pin: '4821' }]);
});

test.each([
  ['I forgot my PIN', 'Visit a shop.'],
  ['log out', 'Bye.'],
])('"%s" at the PIN is a request', async (text, reply) => {
  const { chat } = await atThePin();
  expect(await chat.says(text)).toEqual([reply, 'PIN?']);
});

test.each(['it is four eight two one', '4821 or 77', '202 555 4821'])(
  '"%s" is a failed try, which no tool gets',
  async (text) => {
    const { chat, verify, kept } = await atThePin();
    expect((await chat.says(text)).at(-1)).toBe('PIN?');
    expect(verify.given()).toEqual([]);
    expect(kept()).not.toMatch(/eight|4821/);
  },
);

test('"none" signs out', async () => {
  const { chat } = await atThePin();
  await chat.says('4821');
  await chat.says('log out');
  expect(chat.conversation.session).toEqual({ account: null });
});

const TOOLS = `
export function check(code: string): boolean { return true; }
export function find(code: string): { id: string } { return { id: code }; }
export function results(patient: string): string { return patient; }
export function strict(text: string, patient_id: string): boolean { return true; }
export function odd(text: string): { blocked: boolean } { return { blocked: false }; }
`;

test.each([
  [
    'ignored-verdict',
    'main: { args: [code], steps: [ask: code, call: check, { if: check.success, then: [set: { session.patient_id: p }] }] }',
  ],
  [
    'missing-output',
    'main: { args: [code], steps: [ask: code, call: find, set: { session.patient_id: find.patient }] }',
  ],
  ['chosen-identity', 'main: { type: llm agent, prompt: Help., uses: [results] }'],
  ['blocking-guardrail', 'guardrails: { input: [strict] }\nmain: { steps: [bot: Hi] }'],
  ['blocking-guardrail', 'guardrails: { input: [odd] }\nmain: { steps: [bot: Hi] }'],
])('check warns of %s %#', async (code, yaml) => {
  const files = {
    'agents.yml': dedent(`session: { patient_id: string }\n${yaml}`),
    'tools.ts': TOOLS,
  };
  const { warnings } = await loadBot(folderWith(files));
  expect(warnings.map((each) => each.code)).toContain(code);
});
