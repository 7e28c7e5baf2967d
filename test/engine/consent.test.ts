import { describe, expect, test, vi } from 'vitest';
import { loadBot } from '../../src/index.ts';
import { calls, dedent, means, talkTo } from '../support/talk.ts';

const BOT = `
  pay:
    type: flow agent
    description: Send money.
    examples: [Make a payment]
    args: [recipient, amount: number, account: { enum: [current, savings] }]
    steps:
      - ask: recipient
      - ask: amount
      - ask: account
      - call: send_money
        confirm: Send $\${amount} to \${recipient} from your \${account} account?
      - bot: Sent.
  cancel:
    type: flow agent
    description: Cancel a standing order.
    examples: [Cancel order 11]
    args: [order: integer]
    steps:
      - ask: order
      - { call: cancel_order, confirm: "Cancel order \${order}, or keep it?" }
  faq:
    type: kb agent
    faq: [{ q: How long does a transfer take?, a: Two hours. }]
  desk: { type: ensemble agent, contains: [pay, cancel, faq] }
`;
const PAYING = ['Make a payment', 'Ann', '50', 'current'];

/** The answers among these that run the tool. Each is given to the same open confirmation. */
async function accepted(answers: string[], opening = PAYING) {
  const run = vi.fn(() => 'ok');
  const tools = {
    send_money: { signature: 'recipient: string, amount: number, account: string', run },
    cancel_order: { signature: 'order: number', run },
  };
  const bot = await loadBot({ yaml: dedent(BOT) }, { env: {}, tools });
  const conversation = bot.conversation();
  let events;
  for (const text of opening) ({ events } = await conversation.send(text));
  expect(events!.map(({ type }) => type)).toContain('confirmation');
  const ran = [];
  for (const answer of answers) {
    run.mockClear();
    await bot.conversation({ state: conversation.state }).send(answer);
    if (run.mock.calls.length > 0) ran.push(answer);
  }
  await bot.close();
  return ran;
}

const list = (text: string) => text.trim().split(/\s*(?:\||\n)\s*/);

const YESES = list(`
  yes | Yes, that suits me | That's correct | yep go for it | Sure thing, thanks | Looks right to me
  Yes, please send it | Yes, send the money to Ann | ok do it | Perfect, thank you so much! | yes $50 is fine
  That would be lovely | I confirm, go ahead | yesss | Yes please 👍 | All good, proceed | Yes, no problem
  You got it | Yes, from my current account | Corect | Send the money please | yes right away
  Yes, the amount is right | That's the payment I wanted | I authorize it | Go through with the transfer`);

const OPENINGS = ['Yes,', 'yes', 'Ok,', 'Sure.', "That's correct,", 'Sounds good -', 'Go ahead'];
/** Each takes something back from the yes before it. */
const RESERVATIONS = list(`
  if it is free | only if there is no fee | provided it arrives today | as long as Ann agrees | unless there is a fee
  assuming I have enough | on one condition | when I get paid | once my salary is in | after lunch | after I check
  tomorrow | later | on Friday | next week | in an hour | in a bit | at 5 | not now | not yet | but wait | hold on
  wait | one second | let me check | let me see | let me think about it | I'll ask my wife | I need to make sure
  I think | I guess | maybe | probably | I suppose so | or not | I hope that's right | is that right | are you sure?
  is that the right account? | is it safe? | should I? | why? | what if I change my mind? | can I cancel it later?
  what happens then? | but why so much? | do I have to? | what am I agreeing to? | is that ok?
  60 | make it 60 | $500 | fifty-five | 5 | half | half of it | double it | twice | a bit less | plus the fee | minus 10
  add 10 more | all of it | send everything | and 20 to Bob | to Bob | to bob | to my brother | for Anna | from Ann
  from savings | to current | use the other account | in euros | in two parts | monthly | every week | with a note
  can you make it 60? | could we do it tomorrow? | how about 40? | is it going to Bob? | is it from savings?
  is it 60? | what about Bob? | is there a cheaper way? | but first what is the fee? | tell me the fee before you send it
  no | actually no | don't | don't send it | never mind | cancel | cancel it | stop | leave it | keep it | save it
  forget it | scrap that | that's wrong | that's too much | start again | change the amount | wrong person | just kidding`);
const OTHERS = list(`
  yes? | yes... | yeah right | I'm good | I'm fine thanks | it's fine as it is | thanks | please | good question
  good to know | right now? | that would have been fine | I'd like that to be right | is that correct | really
  ok what is the fee? | Okay, how long does it take? | yes 👎 | yes/no | yes or no | did I say yes
  say yes | no, go ahead | not sure | why not? | eyes | yesterday | sure? | you got it wrong | not ok | great, another fee`);

/** Each word of these could be in a yes. */
const SENTENCES = list(`
  please correct the account | correct it | I need to correct that | you sure | ok let me ask Ann | Ann has to approve it
  ok I have already made the payment | I'll send it | Ann will pay me | Ann send it | that may be right | send me the details
  yes send all my money | yes, send it to me | yes, send it in May | yes, to Will | schedule it | ok lock my account
  yes €50 | yes -50 | yes 50.50 | yes, send 50 and 50 | yes do it again | I will do that | please confirm the amount
  yes, when my salary arrives | yes, was a typo | yes, I need time | yes, check the name | yes, do it on payday
  yes, tell me the fee and send it on Friday | Yes, when is my payday, send it then | Yes. Am I being scammed?
  Yes. Who is Ann? | Yes, can the transfer be delayed? | yes, what is the fee, and if it's zero send it
  Yes. Is it going to my brother? | Yes. How do I back out? | yes. Did you send the money?
  Yes, to Anne | Yes, what's the fee, and use my savings | Yes, tell me the fee so I can decide | Sure, remind me tonight
  Yes. Do you mind holding off? | Yes, but what is the fee? | Yes. Which Ann? | Great, what a ripoff | Yeah, right
  ok, one more thing | ok and | That should be right | I want to confirm that | ok thanks, what's the fee?
  the amount is right | yes get the money`);

test('a yes counts in the words that people use', async () => {
  expect(await accepted(YESES)).toEqual(YESES);
});

test('a condition, a delay, a doubt or a changed value never counts', async () => {
  const before = OPENINGS.flatMap((yes) => RESERVATIONS.map((rest) => `${yes} ${rest}`));
  const after = RESERVATIONS.map((rest) => `${rest}, yes`);
  expect(before.length).toBeGreaterThan(700);
  expect(await accepted([...before, ...after, ...OTHERS, ...SENTENCES])).toEqual([]);
}, 120_000);

test('the verb of a call that cancels agrees with it, and its opposites do not', async () => {
  const yeses = [
    'Yes, please cancel it',
    'yes cancel order 11',
    'Yes, that works for me',
    'Yes, cancel the order',
  ];
  const others = [
    'cancel it',
    'yes keep it',
    'ok order it',
    'send it',
    'yes cancel order 12',
    'yes, cancel all',
    'please continue the order',
    'proceed with the order',
    'the order is fine',
    'it works',
    'ok it works now, thanks',
    'Please place it',
    'I confirm order 11',
    'Alright, cancelled it',
    'yes, cancel my orders',
  ];
  expect(await accepted([...yeses, ...others], ['Cancel order 11'])).toEqual(yeses);
});

test.each([
  ['sell_shares', 'Sell 10 shares?', 'yes, sell 10 shares', 'yes, buy 10 shares'],
  ['sell_tickets', 'Sell the tickets?', 'sell them', 'yes, buy the tickets'],
  ['decline', 'Decline the request from Bob?', 'decline it', 'accept'],
  ['block_card', 'Block your card?', 'block it', 'ok I found my card'],
  ['pay', 'Send $5? You can also send it on Friday.', 'send it', 'send it on Friday'],
])('%s: "%s" takes "%s", and not "%s"', async (name, question, yes, other) => {
  const run = vi.fn(() => 'ok');
  const chat = await talkTo(`main: { steps: [{ call: ${name}, confirm: "${question}" }] }`, {
    tools: { [name]: run },
  });
  await chat.start();
  await chat.send(other);
  expect(run).not.toHaveBeenCalled();
  await chat.send(yes);
  expect(run).toHaveBeenCalledOnce();
});

describe('a yes with a question', () => {
  async function asked(options = {}) {
    const send_money = vi.fn(() => 'ok');
    const chat = await talkTo(BOT, { tools: { send_money, cancel_order: () => 'ok' }, ...options });
    for (const text of PAYING) await chat.send(text);
    return { chat, send_money };
  }

  test('runs the tool, and is then answered', async () => {
    const { chat, send_money } = await asked();
    expect(await chat.says('Yes. How long will the transfer take?')).toEqual([
      'Sent.',
      'Two hours.',
    ]);
    expect(send_money).toHaveBeenCalledOnce();
  });

  test('is told when there is no answer', async () => {
    const { chat } = await asked();
    expect(await chat.says("That's right, who founded the bank?")).toEqual([
      'Sent.',
      "Sorry, I don't know the answer to that.",
    ]);
  });

  test('does not start the task again', async () => {
    const { chat } = await asked();
    expect(await chat.says('Yes. What do I pay to make a payment?')).toEqual([
      'Sent.',
      expect.not.stringContaining('recipient'),
    ]);
  });

  test('is answered before a later question is asked again', async () => {
    const chat = await talkTo(BOT.replace('- bot: Sent.', '- { bot: A receipt? }\n      - user'), {
      tools: { send_money: () => 'ok', cancel_order: () => 'ok' },
    });
    for (const text of PAYING) await chat.send(text);
    expect(await chat.says('yes, how long does a transfer take?')).toEqual([
      'A receipt?',
      'Two hours.',
      'A receipt?',
    ]);
  });

  test('gets no yes from a model', async () => {
    const { chat, send_money } = await asked({ api: 'openai' });
    chat.model.respond(means('continue'));
    expect(await chat.says('Yes, once I am paid')).toContain('Please answer yes or no.');
    expect(send_money).not.toHaveBeenCalled();
  });
});

test('repeating one item of a list is no yes to them all', async () => {
  const send_back = vi.fn(() => 'ok');
  const chat = await talkTo(
    'a: { type: llm agent, prompt: Help., uses: [send_back: { confirm: Go on? }] }',
    {
      api: 'openai',
      tools: { send_back },
    },
  );
  chat.model.script(calls('send_back', { items: ['mouse', 'lamp'] }), 'Both?', 'No.', 'Done.');
  await chat.send('send them back');
  await chat.send('yes, the mouse');
  await chat.send('Yes. Is that for Bob?');
  expect(send_back).not.toHaveBeenCalled();
  await chat.send('Yes, that works for me');
  expect(send_back).toHaveBeenCalledOnce();
});
