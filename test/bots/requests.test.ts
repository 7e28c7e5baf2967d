import { expect, test } from 'vitest';
import { talkToBot } from '../support/talk.ts';

async function replyOf(bot: string, ...texts: string[]) {
  const chat = await talkToBot(`bots/${bot}`);
  await chat.start();
  for (const text of texts.slice(0, -1)) await chat.send(text);
  return chat.send(texts.at(-1)!);
}

test.each([
  ['shop', 'what teas do you have?', 'Sencha (green)'],
  ['shop', "I'd like some green tea", 'Which tea would you like?'],
  ['shop', 'how much is delivery to canada', 'It costs $12'],
  ['shop', 'how much is the oolong', '$15 for Oolong'],
  ['shop', '2 sencha pls', 'Order 2 × Sencha'],
  ['shop', 'i need to cancel my order', 'before it leaves'],
  ['bank', 'trasnfer money', 'Who is it for?'],
  ['bank', 'send money', 'Who is it for?'],
  ['bank', 'i need to remove a payee', 'Not in this chat'],
])('the %s answers "%s"', async (bot, text, words) => {
  expect((await replyOf(bot, text)).text).toContain(words);
});

test('a FAQ question with a word that the best match lacks is offered beside it', async () => {
  expect((await replyOf('bank', 'show me my last transactions')).buttons).toContain(
    'Can I see a statement, or my recent transactions?',
  );
});

test('an answer and a question in one message are both taken', async () => {
  const { messages } = await replyOf('shop', 'Order some tea', 'assam, how much is shipping?');
  expect(messages).toEqual([expect.stringContaining('$4'), 'Assam is $9 a tin. How many tins?']);
});

test.each([
  [['Set up a new payee', 'Mia', 'ok then cancel, thank you'], "Okay, let's leave that."],
  [['Set up a new payee', 'Mia', 'DE12 3456 7890 1234 5678'], 'eight digits'],
  [['Set up a new payee', 'Mia', 'no, it is all one number. IBAN'], "Mia's account number"],
  [['block my debit card', 'actually no, I found it'], 'nothing was done'],
  [['thanks, not today. bye'], 'Goodbye!'],
])('the bank answers %j', async (texts, words) => {
  expect((await replyOf('bank', ...texts)).text).toContain(words);
});

test('a question that comes with a request is answered first', async () => {
  const { messages } = await replyOf(
    'shop',
    "I'd like to place an order, and also how long does delivery take?",
  );
  expect(messages).toEqual([expect.stringContaining('Parcels leave'), 'Which tea would you like?']);
});
