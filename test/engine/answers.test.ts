import { describe, expect, test } from 'vitest';
import { loadBot } from '../../src/index.ts';
import { means, talkTo } from '../support/talk.ts';

/** The args of a flow that asks for each in turn, after these messages. */
async function argsAfter(args: object, ...messages: string[]) {
  const steps = Object.keys(args).map((name) => ({ ask: name }));
  const main = { args, steps: [...steps, { call: 'book', confirm: 'Go on?' }] };
  const config = { locale: 'en-GB', timezone: 'UTC' };
  const bot = await loadBot(
    { definition: { config, main } },
    { env: {}, tools: { book: () => 'ok' } },
  );
  const conversation = bot.conversation();
  await conversation.start();
  for (const text of messages) await conversation.send(text);
  await bot.close();
  return Object.fromEntries(
    Object.entries(conversation.args.main!).filter(([, value]) => value !== null),
  );
}

describe('free text loses its frame', () => {
  test.each([
    ['name', 'Hello, my name is Lucy', 'Lucy'],
    ['name', "Yes, it's Lucy", 'Lucy'],
    ['name', 'Good morning, Lucy Marsh', 'Lucy Marsh'],
    ['name', 'Sure, Lucy Marsh', 'Lucy Marsh'],
    ['name', 'Marsh, Lucy', 'Marsh, Lucy'],
    ['name', 'Mary-Jane van der Berg', 'Mary-Jane van der Berg'],
    ['name', "hi i'm tom o'neill", "tom o'neill"],
    ['name', 'Will', 'Will'],
    ['recipient', 'Justin is the receiver', 'Justin'],
    ['recipient', 'my landlord please', 'my landlord'],
    ['city', 'from Las Vegas', 'Las Vegas'],
    ['city', 'could you look in new york', 'new york'],
    ['city', "We'll be staying near Porto, Portugal.", 'Porto, Portugal'],
    ['song', 'In My Life', 'In My Life'],
    ['restaurant', "I'm hoping to get into Fork & Spoon", 'Fork & Spoon'],
    ['address', "It's 12 Mill Lane, flat 4", '12 Mill Lane, flat 4'],
    ['item', "I'd like some green tea please", 'green tea'],
    ['note', "I'd like the gift wrap, please", "I'd like the gift wrap, please"],
    ['note', 'please cancel the childproof cap', 'please cancel the childproof cap'],
    ['status', "it's not working", "it's not working"],
    ['destination', 'I need a lift to 4 Quay Street', '4 Quay Street'],
    ['destination', 'Old Church in Delft', 'Old Church in Delft'],
    ['name', 'de la Cruz', 'de la Cruz'],
    ['city', 'Frankfurt am Main', 'Frankfurt am Main'],
    ['iban', 'AT 61 1904 3002', 'AT 61 1904 3002'],
    ['item', 'watch strap', 'watch strap'],
    ['username', 'hey.jude', 'hey.jude'],
    ['song', 'it is "let it go" please', 'let it go'],
  ])('%s: "%s"', async (name, text, value) => {
    expect(await argsAfter({ [name]: 'string' }, text)).toEqual({ [name]: value });
  });

  test.each([
    'hello',
    'no idea',
    'not Ann',
    'what do you mean?',
    'either Ann or Bob',
    'sorry what?',
  ])('"%s" is no name', async (text) =>
    expect(await argsAfter({ recipient: 'string' }, text)).toEqual({}),
  );
});

test('words that seem no title are taken when they are typed again', async () => {
  expect(await argsAfter({ song: 'string' }, 'Let it go')).toEqual({});
  expect(await argsAfter({ song: 'string' }, 'Let it go', 'let it go')).toEqual({
    song: 'let it go',
  });
  expect(await argsAfter({ name: 'string' }, 'hello', 'hello')).toEqual({});
});

describe('each value goes to its arg', () => {
  test.each([
    ['terminal 2', { destination: 'terminal 2' }],
    ['8 mill lane flat 3', { destination: '8 mill lane flat 3' }],
    ['york for 2', { destination: 'york', seats: 2 }],
  ])('the number in "%s"', async (text, args) =>
    expect(await argsAfter({ destination: 'string', seats: 'integer' }, text)).toEqual(args),
  );

  test('a number goes with the word after it', async () => {
    const flat = { day: 'date', bedrooms: 'integer', baths: 'integer' };
    expect(await argsAfter(flat, 'two bedrooms one bath')).toEqual({ bedrooms: 2, baths: 1 });
  });

  test('a title keeps the day in it', async () => {
    expect(await argsAfter({ pet_name: 'string', day: 'date' }, 'Sunday Roast')).toEqual({
      pet_name: 'Sunday Roast',
    });
  });

  test.each([
    ['Pier 7', {}],
    ['two helmets', { gear: 'helmet' }],
  ])('the number in the choice "%s" is no amount', async (text, args) => {
    const hire = { gear: { enum: ['helmet', 'lock'] }, deposit: 'money' };
    expect(await argsAfter(hire, text)).toEqual(args);
  });

  test.each([
    ['age', 'I am 30 years old', { age: 30 }],
    ['term', '12 months', { term: 12 }],
    ['amount', '12 months', {}],
    ['tins', 'in 3 days', {}],
  ])('asked for the %s, "%s"', async (name, text, args) =>
    expect(await argsAfter({ [name]: 'number' }, text)).toEqual(args),
  );

  test('"minus one" takes one off', async () => {
    expect(await argsAfter({ seats: 'integer' }, '4', 'minus one')).toEqual({ seats: 3 });
  });

  test.each(['ok let me think', 'ok show me the terms', 'correct that', "no, it's urgent"])(
    '"%s" is no answer to a yes-or-no question',
    async (text) => expect(await argsAfter({ urgent: 'boolean' }, text)).toEqual({}),
  );

  test.each(['$20 30', '$5.50 20', '5.50 dollars 20', '$1.5k 20'])(
    'the second number of "%s" is no cents',
    async (text) => expect(await argsAfter({ amount: 'money' }, text)).toEqual({}),
  );

  test('too many items are not taken as one', async () => {
    const guests = { type: 'array', items: { type: 'string' }, maxItems: 2 };
    expect(await argsAfter({ guests }, 'Ida, Tom, Al')).toEqual({});
  });

  test('"one last question" changes no number', async () => {
    expect(await argsAfter({ amount: 'number' }, '50', 'ok, one last question')).toEqual({
      amount: 50,
    });
  });

  test('a list is not made of "no idea"', async () => {
    const fruit = { type: 'array', items: { type: 'string' } };
    expect(await argsAfter({ fruit }, "I don't know")).toEqual({});
  });

  test('a well-known kind is no name', async () => {
    const film = { director: 'string', genre: 'string' };
    expect(await argsAfter(film, 'A Comedy by Greta Gerwig')).toEqual({
      director: 'Greta Gerwig',
      genre: 'Comedy',
    });
  });

  const trip = { origin: 'string', destination: 'string', adults: 'integer', rooms: 'integer' };
  test.each([
    ['to Leeds from York', { origin: 'York', destination: 'Leeds' }],
    ['York, for three people in 2 rooms', { origin: 'York', adults: 3, rooms: 2 }],
    ['from York, and 2', { origin: 'York' }],
  ])('"%s"', async (text, args) => expect(await argsAfter(trip, text)).toEqual(args));

  const stay = { check_in: 'date', check_out: 'date' };
  test.each([
    [['10 March 2031', 'the 14th'], '2031-03-14'],
    [['10 March 2031', '3 days later'], '2031-03-13'],
    [['10 March 2031', "we'll leave on the 12th"], '2031-03-12'],
    [['10 March 2031 until 15 March 2031'], '2031-03-15'],
    [['10 March 2031', 'the 14th', 'no, change the check out to the 16th'], '2031-03-16'],
  ])('%j', async (messages, check_out) => {
    expect(await argsAfter(stay, ...messages)).toEqual({ check_in: '2031-03-10', check_out });
  });

  test.each([
    ['yes, with breakfast please', true],
    ['No, I have other plans', false],
    ["I don't want breakfast", false],
    ['yes, if it is vegan', undefined],
    ['is breakfast extra?', undefined],
  ])('a flag: "%s"', async (text, breakfast) => {
    expect((await argsAfter({ breakfast: 'boolean' }, text)).breakfast).toBe(breakfast);
  });
});

test.each([
  ['add one more', 5],
  ['two fewer please', 2],
  ['Never mind, make it 6', 6],
  ['change 4 to 7', 7],
  ['how about 3?', 3],
  ['no, 40 is too much', 4],
  ["don't make me pay 500", 4],
  ['What is the fee for 300?', 4],
  ['Does it arrive within 2 hours?', 4],
  ['my pin is 4321', 4],
  ['also order 12', 4],
])('at a confirmation of 4, "%s" leaves %d', async (text, quantity) => {
  expect(await argsAfter({ quantity: 'integer' }, '4', text)).toEqual({ quantity });
});

const TABLE = `
  book:
    type: flow agent
    description: Book a table.
    args: [guests: integer, city]
    steps:
      - { ask: guests, text: How many? }
      - { ask: city, text: Where? }
      - { call: reserve, confirm: "\${guests} in \${city}?" }
`;

describe('with a model', () => {
  async function callsFor(text: string) {
    const chat = await talkTo(TABLE, {
      api: 'openai',
      tools: { reserve: () => 'ok' },
      trace: true,
    });
    chat.model.respond(means('continue'));
    await chat.start();
    const { modelCalls, events } = await chat.send(text);
    return { modelCalls, reading: events.find(({ type }) => type === 'reading') };
  }

  test.each(['4', "I'd like a table for four people, please", 'we are 4'])(
    '"%s" needs no call',
    async (text) => {
      expect((await callsFor(text)).modelCalls).toBe(0);
    },
  );

  test.each([
    ['4 and a dog', 'nothing explains "dog"'],
    ['4 or 5', expect.any(String)],
    ['me and my sister', 'it has no value for an open arg'],
  ])('"%s" goes to the model, and the trace says why', async (text, reason) => {
    expect(await callsFor(text)).toMatchObject({ modelCalls: 1, reading: { by: 'model', reason } });
  });
});

test('a wish for a change that names nothing is asked about', async () => {
  const chat = await talkTo(TABLE, { tools: { reserve: () => 'ok' } });
  await chat.start();
  for (const text of ['4', 'York']) await chat.send(text);
  expect(await chat.says("that's wrong")).toEqual(['What should I change?', '4 in York?']);
  expect(await chat.says('the city')).toEqual(['Where?']);
});

test('with no pack for its language, the bot asks before it takes a claim', async () => {
  const chat = await talkTo(`
    config: { locale: it }
    main:
      steps:
        - bot: Dimmi.
        - user
        - if: the user claims "Voglio un rimborso"
          then: [bot: Rimborsato.]
          else: [bot: Nessun rimborso.]
  `);
  await chat.start();
  expect(await chat.send('Non voglio un rimborso')).toMatchObject({
    text: 'Do you mean this?',
    buttons: ['Voglio un rimborso', 'None of these'],
  });
  expect(await chat.says('no')).toEqual(['Nessun rimborso.']);
});

test.each([
  ['duration', '90 minutes'],
  ['{ type: string, format: duration }', 'PT90M'],
])('an arg of type %s is shown as "%s"', async (type, shown) => {
  const chat = await talkTo(`main: { args: [x: ${type}], steps: [ask: x, bot: "\${x}"] }`);
  await chat.start();
  expect(await chat.says('PT90M')).toEqual([shown]);
});

test.each([
  [['<5', '>5'], 'string', '> 5', '>5'],
  [['3-4', '5+'], 'string', '3 - 4', '3-4'],
  [['3-4', '5+'], 'string', '5', '5+'],
  [['10', '20'], 'number', '-20', -20],
  [['10', '20'], 'number', '−20', -20],
  [['-20', '10'], 'number', '20', 20],
  [['$10', '$20'], 'money', '$-20', -20],
  [['$10', '$20'], 'money', '20', 20],
  [['$10', '$20'], 'money', '20%', null],
])('beside the buttons %j, a sign counts: %s "%s"', async (buttons, type, text, value) => {
  const main = { args: { size: type }, steps: [{ ask: 'size', buttons }, 'user'] };
  const bot = await loadBot({ definition: { main } }, { env: {} });
  const conversation = bot.conversation();
  await conversation.start();
  await conversation.send(text);
  await bot.close();
  expect(conversation.args.main!.size).toBe(value);
});
