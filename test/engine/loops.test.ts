import { describe, expect, test } from 'vitest';
import { means, talkTo } from '../support/talk.ts';

describe.each([1, 2])('with concurrency %i', (concurrency) => {
  const skipping = (arg: string, items: string, step: string) =>
    talkTo(
      `main: { args: [all, ${arg}], steps: [{ for: a, in: ${items}, concurrency: ${concurrency}, on_error: skip, collect: a, into: all, do: [${step}] }] }`,
    );

  test('an item that does not fit its arg is skipped', async () => {
    const chat = await skipping('a: number', '[1, pear, 2]', 'bot: "${a}"');
    expect((await chat.start()).messages).toEqual(['1', '2']);
    expect(chat.conversation.args.main!.all).toEqual([1, null, 2]);
  });

  test('an item whose inner loop fails is skipped', async () => {
    const chat = await skipping('a', '[[1], 5, [2]]', '{ for: b, in: a, do: [bot: "${b}"] }');
    expect((await chat.start()).messages).toEqual(['1', '2']);
    expect(chat.conversation.args.main!.all).toEqual([[1], null, [2]]);
  });

  test('a correction of what the items read takes every item again', async () => {
    const chat = await talkTo(
      `
      main:
        args: [all, rate: number, name]
        steps:
          - user
          - { for: n, in: [1, 2], concurrency: ${concurrency}, do: [bot: "\${n * rate}"], collect: "\${n * rate}", into: all }
          - ask: name
      `,
      { api: 'openai' },
    );
    await chat.start();
    chat.model.script(means('continue', { args: { 'main.rate': '2' } }));
    await chat.send('The rate is 2');
    expect(chat.conversation.args.main!.all).toEqual([2, 4]);
    chat.model.script(means('correct', { args: { 'main.rate': '5' } }));
    await chat.send('Sorry, the rate is 5');
    expect(chat.conversation.args.main!.all).toEqual([5, 10]);
  });
});

test("after a provider's error, no further item starts", async () => {
  const chat = await talkTo(
    `
    f: { type: llm agent, args: [n], prompt: Say., returns: integer }
    main: { steps: [{ for: n, in: [1, 2, 3, 4, 5, 6, 7, 8, 9], concurrency: 2, do: [call: f] }] }
    `,
    { api: 'openai' },
  );
  chat.model.script({ status: 400, message: 'No.' });
  chat.model.respond({ json: { result: 1 } });
  expect((await chat.start()).status).toBe('failed');
  expect(chat.model.requests.length).toBeLessThan(9);
});

test('a known word means the same with a capital', async () => {
  const talk = await talkTo(
    'main: { steps: [{ for: n, in: [1, 2], on_error: Skip, do: [call: crash] }, bot: Done all.] }',
    { tools: { crash: () => Promise.reject(new Error('down')) } },
  );
  expect((await talk.start()).messages).toEqual(['Done all.']);
});
