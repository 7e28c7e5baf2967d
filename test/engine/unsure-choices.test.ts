import { describe, expect, test } from 'vitest';
import { talkTo } from '../support/talk.ts';

const PRODUCTS = 'choices: [Pixel 9, Pixel 9 Pro, Dr Osei, Blue kettle, Desk lamp, Ann Smith]';

async function asked(type: string, more = '', description = 'Help a customer.') {
  const chat = await talkTo(`
    main:
      type: flow agent
      description: ${description}
      args: [item: ${type}]
      steps:
        - ask: item
          text: Which?
          ${more}
        - bot: Got \${item}.
  `);
  await chat.start();
  return chat;
}

describe('a choice among words that nothing explains', () => {
  test.each([
    ['Pixel 9 Pro Fold', 'Pixel 9 Pro'],
    ['I saw Dr Osei in the spring and want someone else', 'Dr Osei'],
    ["Ann's husband", 'Ann Smith'],
    ['I want to keep the kettle', 'Blue kettle'],
    ['the kettle is fine', 'Blue kettle'],
    ['the one after the kettle', 'Blue kettle'],
  ])('"%s" only offers %s', async (answer, title) => {
    const chat = await asked('string', PRODUCTS, 'Cancel an order.');
    expect(await chat.send(answer)).toMatchObject({
      messages: ['Do you mean this?'],
      buttons: [title],
    });
  });

  test.each(['the kettle is fine', 'not the lamp, the kettle', "ok, I'd like the kettle please"])(
    '"%s" takes it',
    async (answer) => {
      expect(await (await asked('string', PRODUCTS)).says(answer)).toEqual(['Got Blue kettle.']);
    },
  );

  test.each(['yes', '/click: Blue kettle', 'the kettle'])('"%s" accepts the offer', async (yes) => {
    const chat = await asked('string', PRODUCTS);
    await chat.send('the kettle, it leaks');
    expect(await chat.says(yes)).toEqual(['Got Blue kettle.']);
  });

  test('a no brings the question back, and skips nothing', async () => {
    const chat = await asked('string', `${PRODUCTS}\n          optional: true`);
    await chat.send('the kettle, it leaks');
    const { messages, buttons } = await chat.send('no');
    expect(messages).toEqual(['Which?']);
    expect(buttons).toContain('Desk lamp');
  });

  test('a list is offered whole', async () => {
    const chat = await asked('array', PRODUCTS);
    expect(await chat.says('kettle but keep the desk lamp')).toEqual(['Do you mean this?']);
    await chat.send('no');
    await chat.send('the kettle and the lamp for my gran');
    expect(await chat.says('yes')).toEqual(['Got Blue kettle, Desk lamp.']);
  });

  test('a number that the title lacks refuses it', async () => {
    const chat = await asked('string', 'choices: ["Order 1042: kettle", "Order 1050: lamp"]');
    expect((await chat.send('order 1043, the kettle')).messages.at(-1)).toBe('Which?');
  });

  test('a member of an enum is taken from a sentence, unless it is set against another', async () => {
    const type = '{ enum: [TV, Radio] }';
    expect(await (await asked(type)).says('the TV so the kids can dance')).toEqual(['Got TV.']);
    const chat = await asked(type);
    expect(await chat.says('I had the TV and want something else')).toEqual(['Do you mean this?']);
    expect(await chat.says('yes')).toEqual(['Got TV.']);
  });
});

test('a word of the name of the arg stands for the rest of a title', async () => {
  const chat = await asked('string', 'choices: [Kitchen speaker, Bedroom speaker]');
  expect(await chat.says('the kitchen item')).toEqual(['Got Kitchen speaker.']);
});

test('another currency is no click', async () => {
  const chat = await asked('string', 'choices: [$20, $50]');
  expect((await chat.says('€20')).at(-1)).toBe('Which?');
});

test('a range is no one time', async () => {
  expect(await (await asked('time')).send('between 2 and 4pm')).toMatchObject({
    buttons: ['2:00 pm', '4:00 pm'],
  });
});

test.each([
  ["I'm inviting Ann and Bob", ['Ann', 'Bob']],
  ["we're bringing figs and plums, thanks", ['figs', 'plums']],
  ['Ann, Bob, but not Cy', ['Ann', 'Bob']],
  ["Ann and Bob, that's all", ['Ann', 'Bob']],
  ['no onions, tea but no milk', ['no onions', 'tea but no milk']],
  ['none', []],
  ['everyone except Cy', null],
  ['fruit, veg, but not figs', null],
  ['Ann, Bob, etc', null],
])('the list of texts "%s" is %j', async (answer, items) => {
  const chat = await asked('array');
  const said = (await chat.says(answer)).at(-1);
  expect(said).toBe(items ? `Got ${items.join(', ')}.` : 'Which?');
});
