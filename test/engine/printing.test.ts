import { expect, test } from 'vitest';
import { calls, talkTo } from '../support/talk.ts';

const RETRY = 'WARN the warehouse did not answer, trying again';

test('a model reads a repeated log line once, with its count, and short rows as they are', async () => {
  const chat = await talkTo('stock: { type: llm agent, prompt: Count., uses: [count] }', {
    api: 'openai',
    files: {
      'tools.js': `export function count() {
        for (let tries = 0; tries < 4; tries += 1) console.log('${RETRY}');
        console.log('kettle\\nkettle\\nkettle');
      }`,
    },
  });
  chat.model.script(calls('count'), 'Three kettles.');
  await chat.send('What is in stock?');

  expect(chat.model.requests.at(-1)!.messages.at(-1)!.text).toBe(
    `${RETRY}\n[That line was printed 4 times]\nkettle\nkettle\nkettle`,
  );
});
