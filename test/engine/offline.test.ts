import { expect, test } from 'vitest';
import { talkTo, talkToBot } from '../support/talk.ts';

const WHO = 'Who is it for?';
const CANCELLED = "Okay, let's leave that.";
const confirming = (amount: number, name: string) =>
  `Send $${amount}.00 to ${name}, for a fee of $0.00?`;

/** All that the bank says to the last of these. */
async function bankSays(...texts: string[]) {
  const chat = await talkToBot('bots/bank');
  await chat.start();
  let said: string[] = [];
  for (const text of texts) said = await chat.says(text);
  return said;
}

test.each(["I don't know", 'hold on', 'Hang On', 'not Ann', 'go back'])(
  '"%s" is no name',
  async (text) => {
    expect((await bankSays('Make a transfer', text)).at(-1)).toBe(WHO);
  },
);

test('asking for time gives no value, and changes none', async () => {
  expect(await bankSays('send money to Ann', 'wait 5 minutes')).toContain(
    'How much shall I send to Ann?',
  );
  expect(await bankSays('send 20 to Ann', 'give me 5 minutes')).toEqual([
    'Please answer yes or no.',
    confirming(20, 'Ann'),
  ]);
});

test.each(['Bob, not Ann', 'sorry i meant bob not ann'])('"%s" corrects a name', async (text) => {
  expect(await bankSays('send 20 to Ann', text)).toContain(confirming(20, 'Bob'));
});

test('a name may follow the verb, and what the money is for is none', async () => {
  expect(await bankSays('send bob 25 bucks')).toEqual([confirming(25, 'Bob')]);
  expect(await bankSays('send him 80 for the rent')).toEqual([WHO]);
});

test.each([
  ['got it sorted! dont send it', true],
  ['hmm no, ill do it myself', true],
  ['no thanks, maybe next month', true],
  ["send the money, I don't want a receipt", false],
  ['never mind the fee, yes go ahead', false],
])('"%s" refuses: %s', async (text, refuses) => {
  expect((await bankSays('send 20 to Ann', text)).at(-1)).toBe(
    refuses ? 'Okay, nothing was done about that.' : confirming(20, 'Ann'),
  );
});

test('a question at a confirmation that no member can answer is not passed over', async () => {
  expect(await bankSays('send 20 to Ann', 'who painted the Mona Lisa?')).toContain(
    "Sorry, I don't know the answer to that.",
  );
});

test.each([
  ['and the credit card too', ['All right, no new card.', 'Block your credit card?']],
  ['now block my credit card', ['All right, no new card.', 'Block your credit card?']],
  ['the credit card', ['All right, no new card.']],
  ['sorry, I meant block the credit card', ['All right, no new card.']],
])('after a card is blocked, "%s"', async (text, last) => {
  expect(await bankSays('block my debit card', 'yes', text, 'no')).toEqual(last);
});

test('a refusal is not routed for a word that it shares with an example', async () => {
  expect(await bankSays('send 20 to Ann', 'no, too much')).toEqual([
    'Okay, nothing was done about that.',
  ]);
});

test('what the user forbids is not started', async () => {
  expect(await bankSays("don't send 20 to Ann")).toEqual(['Do you mean this?']);
});

test.each(['exit', 'stop please I dont want this'])('"%s" cancels', async (text) => {
  expect(await bankSays('Make a transfer', text)).toEqual([CANCELLED]);
});

test('a task that is wanted instead ends the one at hand', async () => {
  expect(await bankSays('Make a transfer', 'actually I want to block my card instead')).toEqual([
    CANCELLED,
    'Which card?',
  ]);
});

test.each([
  ['no more than 2 stairs', '4: no more than 2 stairs'],
  ['Sorry, we may be 10 minutes late', '4: Sorry, we may be 10 minutes late'],
  ['no, 5 guests', 'Any note?'],
])('asked for free text, "%s" leads to "%s"', async (text, last) => {
  const chat = await talkTo(`
    book:
      type: flow agent
      args: [{ guests: integer }, note]
      steps:
        - { ask: guests, text: How many? }
        - { ask: note, text: Any note? }
        - bot: "\${guests}: \${note}"
  `);
  await chat.start();
  await chat.send('4');
  expect((await chat.says(text)).at(-1)).toBe(last);
});
