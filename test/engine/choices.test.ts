import { describe, expect, test } from 'vitest';
import { tool } from '../../src/index.ts';
import { APIS, calls, means, talkTo } from '../support/talk.ts';

const ORDERS = [
  { id: 'W1', summary: 'Blue kettle' },
  { id: 'W2', summary: 'Desk lamp' },
  { id: 'W3', summary: 'Floor lamp' },
  { id: 'W4', summary: 'Salt, pepper and oil' },
];
const MANY = Array.from({ length: 20 }, (_, at) => ({
  id: `W${at + 1}`,
  summary: `${'abcdefghijklmnopqrst'[at]!.repeat(4)} tea`,
}));

const shop = (type = 'string', more = '') => `
  cancel:
    type: flow agent
    description: Cancel an order.
    examples: [Cancel my order]
    args: [order: ${type}]
    steps:
      - call: orders
      - ask: order
        text: Which order?
        choices: { from: orders.result, title: summary, value: id }
        ${more}
      - call: refund
        confirm: Cancel \${title(order)}?
      - bot: Cancelled \${order}.
  hours: { type: kb agent, faq: [{ q: When are you open?, a: Always. }] }
  main: { type: ensemble agent, contains: [cancel, hours] }
`;

const toolsFor = (orders: unknown) => ({
  orders: () => orders,
  refund: tool({ signature: 'order', run: () => 'ok' }),
});

async function asked(
  orders: unknown = ORDERS,
  { type, more, api }: { type?: string; more?: string; api?: (typeof APIS)[number] } = {},
) {
  const chat = await talkTo(shop(type, more), { tools: toolsFor(orders), api });
  return Object.assign(chat, { question: await chat.send('Cancel my order') });
}

describe('choices from a tool', () => {
  test('they are buttons, and the arg gets the value', async () => {
    const chat = await asked();
    expect(chat.question.buttons).toEqual(ORDERS.map(({ summary }) => summary));
    expect(await chat.says('/click: Desk lamp')).toEqual(['Cancel Desk lamp?']);
    expect(await chat.says('yes')).toEqual(['Cancelled W2.']);
  });

  test.each([
    ['2', 'Desk lamp'],
    ['the last one', 'Salt, pepper and oil'],
    ['floor LAMP', 'Floor lamp'],
    ['the kettle please', 'Blue kettle'],
    ['I mean the ketle', 'Blue kettle'],
    ['W3', 'Floor lamp'],
  ])('"%s" picks %s', async (answer, title) => {
    const chat = await asked(ORDERS, { more: 'optional: true' });
    expect(await chat.says(answer)).toEqual([`Cancel ${title}?`]);
  });

  test.each(['W9', '/click: W9', 'the toaster', '7', 'not the kettle'])(
    '"%s" picks nothing',
    async (answer) => {
      const reply = await (await asked()).send(answer);
      expect(reply.messages.at(-1)).toBe('Which order?');
      expect(reply.buttons).toHaveLength(4);
    },
  );

  test('words that fit several ask which of those', async () => {
    const chat = await asked([...ORDERS, { id: 'W5', summary: 'Desk fan' }]);
    expect(await chat.send('the lamp')).toMatchObject({
      text: 'Which of these do you mean?',
      buttons: ['Desk lamp', 'Floor lamp'],
    });
    expect(await chat.says('the desk one')).toEqual(['Cancel Desk lamp?']);
  });

  test.each([
    ['/click: Kettle #2', 'B'],
    ['3', 'C'],
    ['1', 'A'],
    ['/click: Skip #4', 'D'],
  ])('of items with one title, "%s" picks %s', async (answer, id) => {
    const titles = { A: 'Lamp', B: 'Kettle', C: 'Kettle', D: 'Skip' };
    const chat = await asked(Object.entries(titles).map(([id, summary]) => ({ id, summary })));
    await chat.send(answer);
    expect(await chat.says('yes')).toEqual([`Cancelled ${id}.`]);
  });

  test.each([
    ['1', 1002],
    ['the third', 2],
    ['1002', 1002],
    ['2', 7],
  ])('among ids and titles with numbers, "%s" picks %d', async (answer, id) => {
    const orders = [
      { id: 1002, summary: 'Blue kettle, $25.00' },
      { id: 7, summary: 'Desk lamp x2, $40.00' },
      { id: 2, summary: 'Running shoes, $80.00' },
    ];
    const chat = await asked(orders, { type: 'integer' });
    await chat.send(answer);
    expect(await chat.says('yes')).toEqual([`Cancelled ${id}.`]);
  });

  test('a digression comes back to them', async () => {
    const chat = await asked();
    const reply = await chat.send('When are you open?');
    expect(reply.messages).toEqual(['Always.', 'Which order?']);
    expect(reply.buttons).toHaveLength(4);
  });

  test('a correction picks another, and never one that was not offered', async () => {
    const chat = await asked(ORDERS, { api: 'openai' });
    await chat.send('1');
    chat.model.script(means('correct', { args: { 'cancel.order': 'Desk lamp' } }));
    expect((await chat.says('hm, it should be the thing for my study')).at(-1)).toBe(
      'Cancel Desk lamp?',
    );
    chat.model.script(means('correct', { args: { 'cancel.order': 'W9' } }));
    expect((await chat.says('hm, make it W9')).at(-1)).toBe('Which order?');
  });

  test.each([
    [[], 'There is nothing to choose from just now.', undefined],
    [null, 'There is nothing to choose from just now.', undefined],
    ['none', 'something went wrong', '"choices" takes a list'],
    [[{ id: 'W1' }], 'something went wrong', 'choice 1 has no "summary"'],
  ])('the list %j fails the step', async (orders, said, warning) => {
    const { question } = await asked(orders);
    expect(question.text).toContain(said);
    expect(question.events).toContainEqual(
      expect.objectContaining({ type: 'finish', status: 'error' }),
    );
    expect(question.warnings.slice(1)).toEqual(warning ? [expect.stringContaining(warning)] : []);
  });
});

describe('a long list', () => {
  test('it is paged, without using up tries', async () => {
    const chat = await asked(MANY, { more: 'tries: 1', api: 'openai' });
    const pages = [chat.question, await chat.send('/click: More'), await chat.send('show me more')];
    expect(pages.map(({ buttons }) => buttons!.at(-1))).toEqual(['More', 'More', 'tttt tea']);
    expect(pages.flatMap(({ buttons }) => buttons!.filter((title) => title !== 'More'))).toEqual(
      MANY.map(({ summary }) => summary),
    );
    expect(await chat.says('the second')).toEqual(['Cancel rrrr tea?']);
    expect(chat.model.requests).toEqual([]);
  });

  test('any item can be named', async () => {
    expect(await (await asked(MANY)).says('ssss tea')).toEqual(['Cancel ssss tea?']);
  });

  test('words that fit many are paged too', async () => {
    const chat = await asked(
      MANY.map((each, at) => (at < 12 ? { ...each, summary: 'Tin' } : each)),
    );
    expect((await chat.send('tin')).buttons).toHaveLength(9);
    expect((await chat.send('more')).buttons).toEqual(['Tin #9', 'Tin #10', 'Tin #11', 'Tin #12']);
  });
});

describe('an array takes several', () => {
  test.each([
    ['/click: Salt, pepper and oil', 'W4'],
    ['the kettle and the desk lamp', 'W1, W2'],
    ['1 and 3', 'W1, W3'],
    ['the first and the last', 'W1, W4'],
    ['blue kettle and salt, pepper and oil', 'W1, W4'],
    ['all of them', 'W1, W2, W3, W4'],
  ])('"%s"', async (answer, ids) => {
    const chat = await asked(ORDERS, { type: 'array' });
    await chat.send(answer);
    expect(await chat.says('yes')).toEqual([`Cancelled ${ids}.`]);
  });

  test('an item that is unclear is asked about, and one that is not offered is not dropped', async () => {
    const chat = await asked(ORDERS, { type: 'array' });
    expect((await chat.says('the kettle and the toaster')).at(-1)).toBe('Which order?');
    const { buttons } = await chat.send('the kettle and the lamp');
    expect(buttons).toEqual(['Blue kettle; Desk lamp', 'Blue kettle; Floor lamp']);
    expect(await chat.says('2')).toEqual(['Cancel Blue kettle, Floor lamp?']);
  });
});

describe('with a model', () => {
  test.each(APIS)('%s is told the titles, and of a value that was not offered', async (api) => {
    const chat = await asked(ORDERS, { api });
    chat.model.script(
      means('continue', { args: { 'cancel.order': 'Red kettle' } }),
      means('continue', { args: { 'cancel.order': 'Blue kettle' } }),
    );
    expect(await chat.says('what I boil water in')).toEqual(['Cancel Blue kettle?']);
    const [first, second] = chat.model.requests.map((request) => JSON.stringify(request));
    expect(first).toContain('Floor lamp');
    expect(first).not.toContain('W3');
    expect(second).toContain('is not on offer');
  });

  test('its guess among titles that the words fit is asked about', async () => {
    const chat = await asked(ORDERS, { api: 'openai' });
    chat.model.script(means('continue', { args: { 'cancel.order': 'Desk lamp' } }));
    expect((await chat.send('it has to be the lamp')).buttons).toEqual(['Desk lamp', 'Floor lamp']);
  });

  test.each([
    ['W2', 'Cancel Desk lamp?'],
    ['the kettle', 'Cancel Blue kettle?'],
    ['lamp', 'Which of these do you mean?'],
    ['W9', 'Which order?'],
  ])('"%s" in the opening message waits for the list', async (words, question) => {
    const chat = await talkTo(shop(), { tools: toolsFor(ORDERS), api: 'openai' });
    chat.model.script(means('route', { agents: ['cancel'], args: { 'cancel.order': words } }));
    const { messages, events, modelCalls } = await chat.send(`I no longer want ${words}`);
    expect([messages.at(-1), modelCalls]).toEqual([question, 1]);
    expect(events).not.toContainEqual(expect.objectContaining({ type: 'arg', value: 'W9' }));
  });

  test('a choice that an ensemble asked for stays one', async () => {
    const chat = await talkTo(
      `
      help: { type: llm agent, description: Helps., args: [plan], prompt: Help. }
      main:
        type: ensemble agent
        args: [plan]
        contains: [help]
        steps: [{ ask: plan, choices: [Basic, Gold] }]`,
      { api: 'openai' },
    );
    await chat.start();
    await chat.send('Gold');
    chat.model.script(
      calls('finish', { message: 'Done.', args: { plan: 'Free' } }),
      calls('finish', { message: 'Done.', args: { plan: 'Basic' } }),
    );
    await chat.send('I want to pay less');
    expect(chat.model.requests).toHaveLength(2);
    expect(chat.conversation.state.values['main.plan']).toMatchObject({ value: 'Basic' });
  });
});

describe('a written list', () => {
  const pizza = (choices: string, type = 'string') => `
    main:
      args: [size: ${type}]
      steps: [{ ask: size, choices: ${choices} }, bot: "Got \${size}"]`;

  test.each([
    ['[Small, Large]', 'string', 'large', 'Large'],
    ['[2, 4, 6, 8]', 'integer', 'four', '4'],
    ['[{ title: Small, value: 26 }, { title: Large, value: 32 }]', 'integer', '2', '32'],
    ['["09:00", "10:30"]', 'time', 'half past ten in the morning', '10:30'],
  ])('%s', async (choices, type, answer, value) => {
    const chat = await talkTo(pizza(choices, type));
    await chat.start();
    expect(await chat.says(answer)).toEqual([`Got ${value}`]);
  });

  test('the opening message can pick, and the host cannot pass another value', async () => {
    const bot = pizza('[Small, Large]');
    expect(await (await talkTo(bot)).says('a large one')).toEqual(['Got Large']);
    const given = await talkTo(bot, { args: { size: 'Huge' } });
    expect((await given.start()).buttons).toEqual(['Small', 'Large']);
  });

  test('a choice that a correction takes off the list is asked for again', async () => {
    const chat = await talkTo(`
      main:
        args: [city: { enum: [Paris, Rome] }, hotel, hotels, nights: integer]
        steps:
          - ask: city
          - set: { hotels: { Paris: [Ritz], Rome: [Hassler, Eden] } }
          - ask: hotel
            choices: \${hotels[city]}
          - ask: nights`);
    await chat.start();
    await chat.send('Paris');
    await chat.send('Ritz');
    expect(await chat.send('actually Rome')).toMatchObject({
      messages: ["Okay, I've changed that.", 'What is the hotel?'],
      buttons: ['Hassler', 'Eden'],
    });
  });
});

test.each(['bot: Which?', 'ask: order'])(
  'a list gives "%s" a button for each item',
  async (step) => {
    const chat = await talkTo(
      `main: { args: [order], steps: [call: orders, { ${step}, buttons: ["\${orders.result}", Other] }, user] }`,
      { tools: toolsFor(['#W1', '#W2']) },
    );
    expect((await chat.start()).buttons).toEqual(['#W1', '#W2', 'Other']);
  },
);

test('an optional ask with no choices is skipped, and asked once a correction gives it some', async () => {
  const chat = await talkTo(
    `
    main:
      args: [floor: integer, view, day: date]
      steps:
        - ask: floor
        - call: views
        - { ask: view, text: View?, optional: true, choices: views.result }
        - { ask: day, text: Day? }`,
    { files: { 'tools.js': "export const views = (floor) => (floor > 1 ? ['Sea'] : []);" } },
  );
  await chat.start();
  expect(await chat.says('1')).toEqual(['Day?']);
  expect((await chat.send('actually floor 4')).buttons).toEqual(['Sea', 'Skip']);
});

test('buttons from a list of objects show no JSON', async () => {
  const rooms = () => [
    { id: 1, name: 'Loft' },
    { title: 'Barn', name: 'b' },
    { wing: 'East', no: 4 },
  ];
  const chat = await talkTo(
    'main: { steps: [call: rooms, { bot: Pick., buttons: "${rooms.result}" }] }',
    { tools: { rooms } },
  );
  expect((await chat.start()).buttons).toEqual(['Loft', 'Barn', 'East, 4']);
});

test('a title that is typed whole is traced as an exact reading', async () => {
  const chat = await talkTo('main: { args: [tea], steps: [{ ask: tea, choices: [Oolong] }] }', {
    trace: true,
  });
  await chat.start();
  const { events } = await chat.send('Oolong');
  expect(events.filter(({ type }) => type === 'reading')).toMatchObject([{ by: 'exact' }]);
});
