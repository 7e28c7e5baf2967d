import { describe, expect, test } from 'vitest';
import { talkTo, talkToBot } from '../support/talk.ts';

const NONE = 'None of these';

const desk = (settings = '') => `
  ${settings}
  main:
    type: ensemble agent
    contains: [transfer, balance, remove_payee, refund, exchange, track, faq]
    fallback: Sorry.
  transfer:
    type: flow agent
    description: Send money
    examples: [Make a transfer, I want to pay someone]
    args: [note]
    steps:
      - ask: note
        text: What is it for?
      - bot: Sent for \${note}.
  balance:
    type: flow agent
    description: Check a balance
    examples: [How much money do I have?]
    steps: [bot: You have 100.]
  remove_payee:
    type: flow agent
    description: Remove a payee
    args: [payee]
    steps: [bot: Removed.]
  refund:
    type: flow agent
    description: Get a refund
    examples: [I want a refund, Cancel it and refund me]
    steps: [bot: Refunded.]
  exchange:
    type: flow agent
    description: Exchange an item
    args: [item: { enum: [scarf, gloves] }]
    steps: [bot: Exchanged.]
  track:
    type: flow agent
    description: Track a parcel
    examples: [My parcel has not arrived]
    steps: [bot: On its way.]
  faq:
    type: kb agent
    faq:
      - { q: What does it cost to send money?, a: It is free. }
      - { q: How long does a transfer take?, a: Two hours. }
      - { q: When are you open?, a: Monday to Saturday. }
`;

async function replyTo(texts: string[], yaml = desk()) {
  const chat = await talkTo(yaml);
  for (const text of texts.slice(0, -1)) await chat.send(text);
  return chat.send(texts.at(-1)!);
}

describe('a message goes to what it asks for', () => {
  test.each([
    ['I want to send money', 'What is it for?'],
    ['send money', 'What is it for?'],
    ['how much is it to send money?', 'It is free.'],
    ['is there a charge for transfers', 'It is free.'],
    ['how long does it take to send money?', 'Two hours.'],
    ['are you open on Saturday?', 'Monday to Saturday.'],
    ['balance', 'You have 100.'],
    ['delete a payee', 'Removed.'],
    ["my package hasn't come", 'On its way.'],
    ["I don't want a refund, I want an exchange", 'Exchanged.'],
    ['no I want a refund', 'Refunded.'],
    ['Hello, hope you are well. I was in San Ramon on March 7th. I need a refund.', 'Refunded.'],
    ["don't cancel it", 'Sorry.'],
    ['is it free to send money?', 'It is free.'],
    ['when will my parcel get here?', 'On its way.'],
    ['an exchange rather than a refund, please', 'Exchanged.'],
    ['where can I remove a payee?', 'Removed.'],
    ['thanks a lot', 'Sorry.'],
    ['who won the cup?', 'Sorry.'],
  ])('%s', async (text, reply) => {
    expect((await replyTo([text])).messages).toEqual([reply]);
  });

  test.each([
    ['what teas do you have?', /Sencha|Which tea/],
    ["I'd like some green tea", /Which tea|Sencha is/],
    ['how much is delivery to canada', /every country/],
  ])('in the shop: %s', async (text, reply) => {
    const chat = await talkToBot('bots/shop');
    await chat.start();
    expect((await chat.send(text)).text).toMatch(reply);
  });
});

describe('nothing starts unasked', () => {
  test.each([
    ['not remove', 'Remove a payee'],
    ["don't cancel my order", 'Get a refund'],
    ["I don't want a refund", 'Get a refund'],
    ['no refund please', 'Get a refund'],
    ['I would rather not remove the payee', 'Remove a payee'],
    ["remove the payee. No, don't", 'Remove a payee'],
    ["don't track my parcel", 'Track a parcel'],
    ['money', 'Send money'],
    ['payee', 'Remove a payee'],
    ['gloves', 'Exchange an item'],
    ['add a payee', 'Remove a payee'],
    ['is it safe to send money?', 'Send money'],
    ['avoid removing the payee', 'Remove a payee'],
    ['stop deleting payees', 'Remove a payee'],
    ['I decided against a refund', 'Get a refund'],
    ['keep that payee', 'Remove a payee'],
    ['remove the parcel', 'Remove a payee'],
    ['did you remove my payee?', 'Remove a payee'],
    ['who deleted the payee', 'Remove a payee'],
    ['undo the transfer', 'Send money'],
  ])('%s', async (text, offered) => {
    const { buttons } = await replyTo([text]);
    expect(buttons).toContain(offered);
    expect(buttons?.at(-1)).toBe(NONE);
  });

  test('not even the only member', async () => {
    const yaml = desk().replace(/contains: .*/, 'contains: [refund]');
    expect((await replyTo(["I don't want a refund"], yaml)).text).toBe('Do you mean this?');
    expect((await replyTo(['it is the wrong colour'], yaml)).text).toBe('Refunded.');
  });

  test.each(['money for the rent', 'a parcel', 'the scarf I bought'])(
    '"%s" answers the open question',
    async (text) => {
      expect((await replyTo(['Make a transfer', text])).text).toMatch(/^Sent for /);
    },
  );

  test('with no pack, only an example word for word is routed', async () => {
    const yaml = desk('config: { locale: it }').replace('I want a refund', 'Voglio un rimborso');
    expect((await replyTo(['voglio un rimborso'], yaml)).text).toBe('Refunded.');
    expect((await replyTo(['non voglio un rimborso'], yaml)).buttons).toEqual([
      'Get a refund',
      NONE,
    ]);
  });
});

describe('one request in two clauses starts one task', () => {
  const yaml = `
    main: { type: ensemble agent, contains: [timetable, ticket] }
    timetable: { type: flow agent, examples: [Find a train, When does the ferry leave], steps: [bot: At noon.] }
    ticket: { type: flow agent, examples: [Buy a train ticket, I need a seat], steps: [bot: Bought.] }
  `;

  test.each([
    ['Please find a train. A train ticket for today', 1],
    ['My ferry is broken and I want to buy a train ticket', 1],
    ['Find a train and then buy a train ticket', 2],
  ])('%s', async (text, count) => {
    expect((await replyTo([text], yaml)).messages).toHaveLength(count);
  });
});

describe('a flow with a confirmation', () => {
  const replyOfBank = async (text: string) => {
    const chat = await talkToBot('bots/bank');
    await chat.start();
    return chat.send(text);
  };

  test.each(['I received a transfer', 'skip the transfer', 'was the transfer made?'])(
    'is not started by "%s"',
    async (text) => {
      expect((await replyOfBank(text)).buttons?.at(-1)).toBe(NONE);
    },
  );

  test('is started by an order with words that it lacks', async () => {
    expect((await replyOfBank('transfer it urgently')).text).toBe('Who is it for?');
  });
});

test.each(['tell me what you can do', 'what sort of things does this bot handle?'])(
  '"%s" gets the members',
  async (text) => {
    expect((await replyTo([text])).buttons).toEqual(
      expect.arrayContaining(['Send money', 'Track a parcel']),
    );
  },
);

test('a greeting goes to the member whose examples are greetings', async () => {
  const yaml = desk(
    'welcome: { type: flow agent, examples: [Hello, Good morning], steps: [bot: Welcome!] }',
  ).replace('contains: [', 'contains: [welcome, ');
  expect((await replyTo(['hey there'], yaml)).text).toBe('Welcome!');
  expect((await replyTo(['thanks'], yaml)).text).not.toBe('Welcome!');
});

describe.each([
  {
    locale: 'es',
    task: 'Eliminar un beneficiario',
    question: '¿Hay comisión por eliminar un beneficiario?',
    wants: 'bórrame el beneficiario',
    asks: '¿es gratis eliminar un beneficiario?',
    neither: [
      'no borres el beneficiario',
      'sin eliminar el beneficiario',
      '¿han eliminado el beneficiario?',
      'conservar el beneficiario',
    ],
  },
  {
    locale: 'de',
    task: 'Einen Empfänger löschen',
    question: 'Gibt es Gebühren, wenn ich einen Empfänger lösche?',
    wants: 'entferne den Empfänger',
    asks: 'was kostet es, einen Empfänger zu löschen?',
    neither: [
      'Empfänger nicht löschen',
      'ohne den Empfänger zu löschen',
      'wurde der Empfänger gelöscht?',
      'den Empfänger behalten',
    ],
  },
  {
    locale: 'fr',
    task: 'Supprimer un bénéficiaire',
    question: 'Y a-t-il des frais pour supprimer un bénéficiaire ?',
    wants: 'efface le bénéficiaire',
    asks: "c'est gratuit de supprimer un bénéficiaire ?",
    neither: [
      'ne pas supprimer',
      'sans supprimer le bénéficiaire',
      'avez-vous supprimé le bénéficiaire ?',
      'garder le bénéficiaire',
    ],
  },
])('in $locale', ({ locale, task, question, wants, asks, neither }) => {
  const yaml = `
    config: { locale: ${locale} }
    main: { type: ensemble agent, contains: [task, faq] }
    task: { type: flow agent, title: ${task}, args: [payee], steps: [bot: Removed.] }
    faq: { type: kb agent, faq: [{ q: "${question}", a: Free. }] }
  `;

  test('a request and a question with the same words are told apart', async () => {
    expect((await replyTo([wants], yaml)).text).toBe('Removed.');
    expect((await replyTo([asks], yaml)).text).toBe('Free.');
  });

  test.each(neither)('"%s" starts nothing', async (text) => {
    expect((await replyTo([text], yaml)).buttons).toContain(task);
  });
});

test('the trace has the best matches, and the reason for asking', async () => {
  const chat = await talkTo(desk(), { trace: true });
  const { events } = await chat.send('is it safe to send money?');
  const reading = events.find((event) => event.type === 'reading');
  expect(reading?.reason).toBe('the message asks about a task, and not for it');
  expect(reading?.matches?.map(({ name }) => name).slice(0, 2)).toEqual([
    'transfer',
    'faq: What does it cost to send money?',
  ]);
});
