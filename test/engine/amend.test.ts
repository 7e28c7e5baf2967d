import { describe, expect, test } from 'vitest';
import { tool } from '../../src/index.ts';
import { APIS, means, talkTo } from '../support/talk.ts';

const TOPPINGS = ['Olives', 'Basil', 'Capers', 'Feta'];
const LISTS = {
  choices: { type: 'array', ask: { choices: TOPPINGS } },
  'an enum': { type: { type: 'array', items: { enum: TOPPINGS } }, ask: {} },
};

/** A flow that waits for a yes to its list. */
async function confirming(
  { type, ask }: { type: unknown; ask: object },
  answer: string,
  api?: (typeof APIS)[number],
) {
  const steps = [
    { ask: 'toppings', ...ask },
    { call: 'bake', confirm: '${toppings}?' },
  ];
  const chat = await talkTo(JSON.stringify({ main: { args: { toppings: type }, steps } }), {
    api,
    tools: { bake: tool({ signature: 'toppings', run: () => 'ok' }) },
  });
  await chat.start();
  await chat.send(answer);
  return chat;
}

describe.each(Object.entries(LISTS))('amending a list of %s', (_, list) => {
  const picked = (api?: (typeof APIS)[number]) => confirming(list, 'Olives and Basil', api);

  test.each([
    ['add capers', 'Olives, Basil, Capers?'],
    ['and capers', 'Olives, Basil, Capers?'],
    ['capers as well', 'Olives, Basil, Capers?'],
    ['add basil and capers', 'Olives, Basil, Capers?'],
    ['please remove the basil', 'Olives?'],
    ['also remove the basil', 'Olives?'],
    ['remove the feta', 'Olives, Basil?'],
    ["don't remove the basil", 'Olives, Basil?'],
    ['add feta and remove the olives', 'Basil, Feta?'],
    ['make it basil and feta', 'Basil, Feta?'],
    ['remove the olives and basil', 'What is the toppings?'],
    ['no, add capers to my order', 'Olives, Basil, Capers?'],
    ['remove the basil from the list', 'Olives?'],
    ['add olives and remove feta', 'Olives, Basil?'],
    ['remove the olives, basil and add feta', 'Feta?'],
  ])('%s', async (words, question) => {
    expect((await (await picked()).says(words)).at(-1)).toBe(question);
  });

  test.each([
    ['take the basil out', ['Olives', 'Basil']],
    ['remove the olives and keep the basil', ['Basil', 'Olives; Basil']],
    ['remove the basil, feta please', ['Olives; Feta', 'Basil; Feta']],
    ['remove basil for feta', ['Olives; Feta', 'Basil; Feta']],
    ['basil -> feta', ['Olives; Feta', 'Basil; Feta']],
    ['feta instead of basil', ['Olives; Feta', 'Feta']],
    ['remove the rest, olives only', ['Basil', 'Olives']],
    ['swap the olives and basil for feta', ['Feta', 'Olives; Basil; Feta']],
  ])('%s asks which list is meant', async (words, lists) => {
    const chat = await picked();
    expect((await chat.send(words)).buttons).toEqual(lists);
    expect(await chat.says(lists[0]!)).toEqual([`${lists[0]!.replace(';', ',')}?`]);
  });

  test.each([
    ['my guest would sooner have feta than that herb', ['Olives', 'Feta'], 'Olives, Feta?'],
    ['remove the olives and keep the basil', ['Basil'], 'Basil?'],
    ['add some of that Greek cheese', ['Feta'], 'Olives, Basil, Feta?'],
  ])("a model's list for: %s", async (words, toppings, question) => {
    const chat = await picked('openai');
    chat.model.script(means('correct', { args: { 'main.toppings': toppings } }));
    expect((await chat.says(words)).at(-1)).toBe(question);
  });
});

test.each([
  ['add 103', '101, 102, 103?'],
  ['add 102', '101, 102, 102?'],
  ['remove 102', '101?'],
  ['no, just 102', '102?'],
  ['no, 103', '103?'],
  ['no, 101 and 103', '101, 103?'],
  ['make it 5, 5 and 6', '5, 5, 6?'],
])('a list of numbers after "%s"', async (words, question) => {
  const numbers = { type: { type: 'array', items: { type: 'integer' } }, ask: {} };
  const chat = await confirming(numbers, '101 and 102');
  expect((await chat.says(words)).at(-1)).toBe(question);
});

test.each([
  ['add Cy', ['Cy'], 'Ann, Bob, Cy?'],
  ['add Cy', ['Ann', 'Bob', 'Cy'], 'Ann, Bob, Cy?'],
  ['remove Bob', ['Bob'], 'Ann?'],
  ['remove Bob', ['Ann'], 'Ann?'],
  ['make it Bob and Cy', ['Bob', 'Cy'], 'Bob, Cy?'],
])('free text after "%s", which a model reads as %j', async (words, toppings, question) => {
  const texts = { type: { type: 'array', items: { type: 'string' } }, ask: {} };
  const chat = await confirming(texts, '/click: Ann; Bob', 'openai');
  chat.model.script(means('correct', { args: { 'main.toppings': toppings } }));
  expect((await chat.says(words)).at(-1)).toBe(question);
});

test.each([
  [{ enum: ['Cheese', 'Extra cheese'] }, 'cheese and extra cheese', 'extra cheese', 'Cheese?'],
  [{ type: 'date' }, '2040-03-03 and 2040-03-05', '2040-03-05', '2040-03-03?'],
])('an item is not named by the words of another: %j', async (items, list, item, question) => {
  const chat = await confirming({ type: { type: 'array', items }, ask: {} }, list);
  expect((await chat.says(`remove ${item}`)).at(-1)).toBe(question);
});

test.each([
  ['add feta to my order', 'Olives, Basil, Feta.'],
  ['basil, if you have any', 'Basil.'],
])('a flow that cannot ask which list is meant keeps a list after "%s"', async (words, said) => {
  const steps = [{ bot: 'Which?' }, 'user', { bot: 'More?' }, 'user', { bot: '${toppings}.' }];
  const chat = await talkTo(
    JSON.stringify({ main: { args: { toppings: LISTS['an enum'].type }, steps } }),
  );
  await chat.start();
  await chat.send('olives and basil');
  expect((await chat.says(words)).at(-1)).toBe(said);
});
