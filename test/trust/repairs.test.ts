import { describe, expect, test } from 'vitest';
import { talkTo } from '../support/talk.ts';
import { spy } from './support.ts';

const PIN = "pin: { pattern: '^\\d{4}$', sensitive: true }";

describe('an edit', () => {
  const bot = (name: string, pin: string) => `
    ${name}:
      type: flow agent
      args: [${pin}, amount: money]
      steps: [{ ask: pin, text: PIN? }, { ask: amount, text: How much? }, { call: use, confirm: Go? }]
  `;
  const [secret, plain] = [bot('pay', PIN), bot('pay', PIN.replace(', sensitive: true', ''))];

  async function across(before: string, said: string[], after: string, saidAfter: string[]) {
    const use = spy('pin, amount');
    const old = await talkTo(before, { tools: { use } });
    await old.start();
    for (const text of said) await old.says(text);
    const { bot } = await talkTo(after, { tools: { use } });
    const conversation = bot.conversation({ state: old.conversation.state });
    const replies = [];
    for (const text of saidAfter) replies.push(await conversation.send(text));
    return { given: use.given(), replies, shown: JSON.stringify(replies) };
  }

  test.each([
    [[], ['4321', '$20', 'yes']],
    [['4321'], ['$20', 'yes']],
  ])('that makes an arg sensitive hides it from then on: %j', async (said, saidAfter) => {
    const { given, shown } = await across(plain, said, secret, saidAfter);
    expect(given).toEqual([{ pin: '4321', amount: 20 }]);
    expect(shown).not.toContain('4321');
  });

  test('that makes it ordinary still gives the tool its value', async () => {
    const { given } = await across(secret, ['4321'], plain, ['$20', 'yes']);
    expect(given).toEqual([{ pin: '4321', amount: 20 }]);
  });

  test('that renames the agent starts again, and keeps no answer', async () => {
    const { replies, shown } = await across(secret, [], bot('settle', PIN), ['4321']);
    expect(replies[0]).toMatchObject({ status: 'waiting', text: expect.stringContaining('PIN?') });
    expect(shown).not.toContain('4321');
  });
});

describe('a correction', () => {
  const LOOP = `
    main:
      args: [amount: money, ${PIN}]
      steps:
        - { ask: amount, text: How much? }
        - for: n
          in: [1, 2]
          do: [{ ask: pin, text: 'PIN \${n}?' }, call: use]
        - bot: More?
        - user
  `;

  test.each([
    [
      'actually make it $30',
      [
        [1, '4321', 30],
        [2, '1111', 30],
      ],
    ],
    ['sorry my pin is 1111', [[2, '1111', 20]]],
  ])('in a loop sends each secret to its own item: %s', async (text, calls) => {
    const use = spy('n, pin, amount');
    const chat = await talkTo(LOOP, { tools: { use } });
    await chat.start();
    for (const each of ['$20', '4321', '8765']) await chat.says(each);
    expect((await chat.says(text)).at(-1)).toBe('PIN 2?');
    await chat.says('1111');
    expect(
      use
        .given()
        .slice(2)
        .map(({ n, pin, amount }) => [n, pin, amount]),
    ).toEqual(calls);
  });

  test("can't change what a session value was checked against", async () => {
    const [verify, pay] = [spy('name', ({ name }) => name === 'ann'), spy('name, amount')];
    const yaml = `
      session: { verified: boolean }
      main:
        args: [name: { enum: [ann, bob] }, amount: money]
        steps:
          - ask: name
          - call: verify
          - { if: verify.result, then: [set: { session.verified: true }] }
          - ask: amount
          - call: pay
    `;
    const chat = await talkTo(yaml, { tools: { verify, pay } });
    await chat.start();
    for (const text of ['ann', 'actually it is bob', '$20']) await chat.says(text);
    expect(pay.given()).toEqual([{ name: 'ann', amount: 20 }]);
  });
});

test('text with a redacted value in it can be copied and compared', async () => {
  const chat = await talkTo(`
    redact: [email]
    main:
      args: [note, copy]
      steps: [ask: note, set: { copy: note }, { if: copy != "", then: [bot: Noted.] }]
  `);
  await chat.start();
  expect(await chat.says('write to ann@example.com please')).toEqual(['Noted.']);
});

test('a secret is found by its translated name', async () => {
  const chat = await talkTo(
    `
    languages: [en, es]
    main: { args: [${PIN}], steps: [user, { ask: pin, text: PIN? }] }
  `,
    { language: 'es', files: { 'locales/es.yml': 'pin: clave\n"PIN?": ¿Clave?\n' } },
  );
  await chat.says('mi clave es 4321');
  expect(chat.conversation.messages[0]!.text).toBe('mi clave es [pin]');
});
