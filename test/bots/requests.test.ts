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

test.each([
  [['My sister turns 50 and I want to buy tea', 'Sencha'], 'How many tins?'],
  [['I want to buy like 30 bags', 'Sencha'], 'How many tins?'],
  [['Two tins of Assam please', 'hmm 18 is a lot. let me think'], 'Order 2 × Assam'],
  [['Two tins of Assam please', 'yes and add the sencha'], 'Order 2 × Assam'],
  [['I want to buy three packs of Assam'], 'Order 3 × Assam'],
  [['Two tins of Assam please', 'ah then make it 5 so its free'], 'Order 5 × Assam'],
])('the shop answers %j', async (texts, words) => {
  expect((await replyOf('shop', ...texts)).text).toContain(words);
});

test('an answer and a question in one message are both taken', async () => {
  const { messages } = await replyOf('shop', 'Order some tea', 'assam, how much is shipping?');
  expect(messages).toEqual([expect.stringContaining('$4'), 'Assam is $9 a tin. How many tins?']);
});

test.each([
  [['Set up a new payee', '2468', 'Mia', 'ok then cancel, thank you'], "Okay, let's leave that."],
  [['Set up a new payee', '2468', 'Mia', 'DE12 3456 7890 1234 5678'], 'eight digits'],
  [['Set up a new payee', '2468', 'Mia', 'no, it is all one number. IBAN'], "Mia's account number"],
  [['block my debit card', 'actually no, I found it'], 'nothing was done'],
  [['thanks, not today. bye'], 'Goodbye!'],
  [['block my credit card', 'will my direct debits still work?'], 'Block your credit card?'],
  [['send 20 to Bob', 'oh. then dont send it'], 'nothing was done'],
  [['show me my last transactions', 'the statement'], 'in the app'],
  [['I lost my card', 'the debit one, I still have my credit card'], 'Which of these'],
  [['I lost my debit card in a taxi last night', 'yes', 'yes'], 'On what day'],
  [['send 900 to Bob', 'oh theres a fee. just 100 then'], 'Send $100.00'],
  [['send 900 to Bob', 'ok no problem, send'], 'Sent.'],
  [['Set up a new payee', '2468', 'Mia', 'is 44556677'], 'with account 44556677'],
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
