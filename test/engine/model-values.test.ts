import { describe, expect, test } from 'vitest';
import { troupe } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { APIS, means, talkTo } from '../support/talk.ts';

const asking = (type: string) =>
  `main: { args: [x: ${type}], steps: [{ ask: x, text: X? }, bot: Got it.] }`;

const LIST = '{ type: array, items: string }';
const LINE =
  '{ type: object, required: [item], properties: { item: string, count: { type: integer, maximum: 100 } } }';
const COUNT = '{ type: integer, maximum: 100 }';

/** What the arg holds after a model has given these values, one for each call. */
async function outcome(
  type: string,
  message: string,
  values: unknown[],
  api: (typeof APIS)[number] = 'openai',
) {
  const chat = await talkTo(asking(type), { api });
  await chat.start();
  chat.model.script(...values.map((value) => means('continue', { args: { 'main.x': value } })));
  const { modelCalls } = await chat.send(message);
  const { value } = chat.conversation.state.values['main.x']!;
  return { value, modelCalls, requests: chat.model.requests };
}

describe.each(APIS)('a list or an object from %s', (api) => {
  test.each([
    [LIST, ['Mouse, wireless', 'Lamp'], ['Mouse, wireless', 'Lamp']],
    [LIST, 'Mouse', ['Mouse']],
    [LIST, 'Mouse, Lamp', ['Mouse', 'Lamp']],
    [LIST, '["Mouse","Lamp"]', ['Mouse', 'Lamp']],
    ['{ type: array, items: integer }', [1, 'two'], [1, 2]],
    ['{ type: array, items: date }', ['3 May 2040'], ['2040-05-03']],
    [LINE, '{"item":"tea","count":"a dozen"}', { item: 'tea', count: 12 }],
    [`{ type: array, items: ${LINE} }`, '[{"item":"tea"}]', [{ item: 'tea' }]],
  ])('%s takes %j', async (type, given, value) => {
    expect(await outcome(type, 'what I said before', [given], api)).toMatchObject({
      value,
      modelCalls: 1,
    });
  });
});

describe('a value that is refused', () => {
  test('the model is told why, and can fix it', async () => {
    const { value, requests } = await outcome(LINE, 'some tea, I think', ['tea', '{"item":"tea"}']);
    expect(value).toEqual({ item: 'tea' });
    expect(JSON.stringify(requests[1])).toContain('must be object');
  });

  test('it is told only once', async () => {
    expect(await outcome(COUNT, 'as I said', ['many', 'lots', 3])).toMatchObject({
      value: null,
      modelCalls: 2,
    });
  });

  test.each([
    [COUNT, 'my boss wants 500, she says', 500],
    [COUNT, 'my boss wants five hundred, she says', '500'],
    ['{ enum: [red, green] }', 'how about purple', 'Purple'],
    ['{ type: money, currency: USD }', 'it came to 50 euros', 50],
    [LINE, '500 of the tea', '{"item":"tea","count":500}'],
  ])("the user's own %s costs no second call: %s", async (type, message, given) => {
    expect(await outcome(type, message, [given])).toMatchObject({ value: null, modelCalls: 1 });
  });

  test('a second answer that bends a number is not taken', async () => {
    expect(await outcome(COUNT, 'a ream', [500, 100])).toMatchObject({ value: null });
  });
});

test('a script may give a list in any form, and need not have a second reply', async () => {
  const turn = (values: unknown[], contains: string) => ({
    user: 'what I said before',
    model: [
      { answer: { intent: 'continue', args: values.map((value) => ({ name: 'main.x', value })) } },
    ],
    contains,
    max_model_calls: 1,
  });
  const turns = [
    turn([{ item: 'tea' }, { item: 'jam' }], '2 lines'),
    turn([[{ item: 'tea' }]], '1 lines'),
    turn([true], 'X?'),
  ];
  const cwd = folderWith({
    'agents.yml': asking(`{ type: array, items: ${LINE} }`).replace('Got it.', '"${len(x)} lines"'),
    'bot.test.yml': JSON.stringify({
      tests: turns.map((each, at) => ({ name: `form ${at}`, turns: [{ contains: 'X?' }, each] })),
    }),
  });
  const { status, stdout, stderr } = await troupe(['test'], { cwd });
  expect(status, stdout + stderr).toBe(0);
});

test.each([
  ['the 14th', '2040-03-14'],
  ['3 days later', '2040-03-13'],
])('"%s", as a model copies it, counts from the date before', async (words, end) => {
  const chat = await talkTo(
    'main: { args: [check_in: date, check_out: date], steps: [ask: check_in, ask: check_out, bot: "${check_out}"] }',
    { api: 'openai' },
  );
  await chat.start();
  chat.model.script(
    means('continue', { args: { 'main.check_in': '10 March 2040', 'main.check_out': words } }),
  );
  expect(await chat.says(`we come on 10 March 2040 and leave ${words}`)).toEqual([end]);
});
