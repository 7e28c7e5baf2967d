import OpenAI from 'openai';
import { expect, test } from 'vitest';
import { folderWith } from '../support/folder.ts';
import { PAYER } from '../support/questions.ts';
import { serve } from '../support/serve.ts';

test('a retried "yes" gets the turn of its own question', async () => {
  const { url } = await serve([folderWith({ ...PAYER, 'config.yml': 'bot_name: payer' })]);
  const { completions } = new OpenAI({ baseURL: `${url}/v1`, apiKey: 'none' }).chat;
  async function chat(content: string, question?: string, retries = '0') {
    const headers = {
      'x-conversation-id': 'ada',
      'x-question-id': question,
      'x-stainless-retry-count': retries,
    };
    const messages = [{ role: 'user' as const, content }];
    const answer = await completions.create({ model: 'payer', messages }, { headers });
    return {
      text: answer.choices[0]!.message.content,
      question: Reflect.get(answer, 'question_id'),
    };
  }

  await chat('/init');
  const ann = await chat('debit');
  const bob = await chat('yes', ann.question);
  // The first attempt never reached the server.
  expect((await chat('yes', bob.question, '1')).text).toBe('Paid Bob.');
  expect((await chat('yes', bob.question, '2')).text).toBe('Paid Bob.');
  expect(await chat('yes', ann.question, '1')).toEqual(bob);
});
