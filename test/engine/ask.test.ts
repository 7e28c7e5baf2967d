import { describe, expect, test, vi } from 'vitest';
import { calls, means, talkTo } from '../support/talk.ts';

const asking = (type: string, more = '') =>
  `main: { args: [x: ${type}], steps: [{ ask: x, text: X?${more} }, bot: "Got \${x}"] }`;

describe('ask', () => {
  test.each([
    ['number', '$1,200.50', '1200.5'],
    ['integer', 'twenty', '20'],
    ['boolean', 'YES', 'true'],
    ['{ enum: [red, green] }', 'the second one', 'green'],
    ['date', '3 May 2040', '2040-05-03'],
    ['string', 'Ann Lee', 'Ann Lee'],
  ])('a bare %s, "%s", needs no model', async (type, answer, value) => {
    const chat = await talkTo(asking(type), { api: 'openai' });
    await chat.start();
    expect(await chat.send(answer)).toMatchObject({ text: `Got ${value}`, modelCalls: 0 });
  });

  test('it is skipped when the arg has a value or a default', async () => {
    expect((await (await talkTo(asking('number'), { args: { x: '5' } })).start()).text).toBe(
      'Got 5',
    );
    expect((await (await talkTo(asking('{ type: number, default: 2 }'))).start()).text).toBe(
      'Got 2',
    );
  });

  test('it says what it needs, and gives up after its tries', async () => {
    const chat = await talkTo(asking('{ type: integer, minimum: 1, maximum: 9 }', ', tries: 2'));
    await chat.start();
    expect(await chat.says('12')).toEqual(['Sorry, I need a whole number from 1 to 9.', 'X?']);
    expect(await chat.send('lots')).toMatchObject({
      text: expect.stringContaining("I'll stop here"),
      status: 'ended',
    });
  });

  test.each(["I don't think so", 'maybe', 'yes, but not now', 'not yes'])(
    '"%s" is never true',
    async (answer) => {
      const chat = await talkTo(asking('boolean'));
      expect((await chat.start()).buttons).toEqual(['Yes', 'No']);
      expect((await chat.send(answer)).text).not.toContain('true');
    },
  );

  test('an ambiguous date is asked about, even when the model has guessed', async () => {
    const chat = await talkTo(asking('date'), { api: 'openai' });
    await chat.start();
    chat.model.script(means('continue', { args: { 'main.x': '2040-03-04' } }));
    const { buttons } = await chat.send('how about 03/04/2040');
    expect(buttons).toHaveLength(2);
    expect(await chat.says(`/click: ${buttons!.find((title) => title.includes('April'))}`)).toEqual(
      ['Got 2040-04-03'],
    );
  });

  test("a model's own spelling of a clear time is taken", async () => {
    const chat = await talkTo(asking('time'), { api: 'openai' });
    await chat.start();
    chat.model.script(means('continue', { args: { 'main.x': '10:30' } }));
    expect(await chat.says('say 10:30 am then')).toEqual(['Got 10:30']);
  });

  test("the locale settles it, and the runtime's phrases can be replaced", async () => {
    const chat = await talkTo(
      `config: { locale: en-GB }\nphrases: { invalid: "Nope: \${expected}" }\n${asking('date')}`,
    );
    await chat.start();
    expect(await chat.says('purple')).toEqual(['Nope: a date', 'X?']);
    expect(await chat.says('03/04/2040')).toEqual(['Got 2040-04-03']);
  });

  test('values of one type go to the args that they are labelled for', async () => {
    const chat = await talkTo(`
      main:
        args: [adults: integer, rooms: integer]
        steps: [ask: adults, ask: rooms, bot: "\${adults} + \${rooms}"]
    `);
    await chat.start();
    expect(await chat.says('1 room and 2 adults')).toEqual(['2 + 1']);
  });
});

describe('a correction', () => {
  const ORDER = `
    main:
      args: [size: integer, city, note, total: integer]
      steps:
        - set: { total: 1 }
        - ask: size
        - set: { total: "\${total + size}" }
        - bot: Noted.
        - ask: city
        - call: quote
        - call: weather
        - bot: \${total} for \${quote.result}, \${weather.result}.
        - ask: note
        - bot: Done.
  `;
  const parameter = (name: string) => ({ type: 'object', properties: { [name]: {} } });

  async function ordered() {
    const [quote, weather] = [vi.fn(({ size }) => size * 10), vi.fn(() => 'dry')];
    const tools = {
      quote: { parameters: parameter('size'), run: quote },
      weather: { parameters: parameter('city'), run: weather },
    };
    const chat = await talkTo(ORDER, { tools });
    await chat.start();
    await chat.send('2');
    expect(await chat.says('Oslo')).toEqual(['3 for 20, dry.', 'What is the note?']);
    return { chat, quote, weather };
  }

  test('computes again what depended on the value, and nothing else', async () => {
    const { chat, quote, weather } = await ordered();
    expect(await chat.says('sorry, make it 5')).toEqual([
      "Okay, I've changed that.",
      '6 for 50, dry.',
      'What is the note?',
    ]);
    expect([quote.mock.calls.length, weather.mock.calls.length]).toEqual([2, 1]);
  });

  test('with no new value asks again', async () => {
    const { chat } = await ordered();
    expect(await chat.says('I want to change the size')).toEqual(['What is the size?']);
    expect(await chat.says('4')).toEqual(['5 for 40, dry.', 'What is the note?']);
  });

  test("reaches a caller's arg from a called flow, and a waiting flow's from a digression", async () => {
    const chat = await talkTo(
      `
      pay: { type: flow agent, examples: [pay], args: [amount: number], steps: [ask: amount, bot: "Paying \${amount}.", call: why] }
      why: { type: flow agent, args: [reason], steps: [ask: reason] }
      rate: { type: flow agent, examples: [rate], args: [stars: integer], steps: [ask: stars] }
      all: { type: ensemble agent, contains: [pay, rate] }
      `,
      { api: 'openai' },
    );
    await chat.send('pay');
    await chat.send('20');
    chat.model.script(
      means('correct', { args: { 'pay.amount': 30 } }),
      means('route', { agents: ['pay'], args: { 'pay.amount': 40 } }),
    );
    expect((await chat.says('no, 30 is nearer the mark')).slice(1)).toEqual([
      'Paying 30.',
      'What is the reason?',
    ]);
    await chat.send('rate');
    expect((await chat.says('make that payment 40')).slice(1)).toEqual([
      'Paying 40.',
      'What is the reason?',
    ]);
  });
});

describe('every write is validated', () => {
  test.each([
    ['a set', 'user, set: { n: _user_input }'],
    ['a call', 'user, { call: sub, args: { n: _user_input } }'],
    ['a tool', 'user, call: tool'],
  ])('%s', async (_, steps) => {
    const chat = await talkTo(
      `main: { args: [n: integer], steps: [${steps}, bot: after], sub: [bot: in] }`,
      {
        tools: { tool: () => [{ arg: 'main.n', value: 'many' }] },
      },
    );
    expect((await chat.send('many')).text).toContain('something went wrong');
    expect(chat.conversation.args.main).toEqual({ n: null });
  });

  test('the host', async () => {
    await expect(talkTo(asking('number'), { args: { x: 'many' } })).rejects.toThrow(
      '"x" must be number',
    );
  });

  test("an llm agent's, which others then see", async () => {
    const chat = await talkTo(
      `
      count: { type: llm agent, prompt: Count., args: [n: { type: integer, maximum: 9 }] }
      main: { steps: [call: count, bot: "\${count.n + 1}"] }
      `,
      { api: 'anthropic' },
    );
    chat.model.script(...[12, '7'].map((n) => calls('finish', { message: '', args: { n } })));
    expect(await chat.says('go')).toEqual(['8']);
    expect(chat.model.requests[1]!.messages.at(-1)!.text).toContain('must be <= 9');
  });
});

test('the question of `confirm: true` is a phrase like any other', async () => {
  const chat = await talkTo(
    'phrases: { confirm: "${tool} ausführen?" }\nmain:\n  steps:\n    - call: ping\n      confirm: true',
    { files: { 'tools.js': 'export function ping() {}' } },
  );
  expect((await chat.start()).messages).toEqual(['ping ausführen?']);
});

test.each([
  ['Absenden', 1],
  ['/click: Absenden', 1],
  ['Lieber nicht', 0],
])("the bot's own words for yes and no answer a confirmation: %s", async (answer, runs) => {
  const ping = vi.fn();
  const { start, send } = await talkTo(
    'phrases: { "yes": Absenden, "no": Lieber nicht }\nmain:\n  steps:\n    - call: ping\n      confirm: true',
    { tools: { ping } },
  );
  await start();
  expect((await send(answer)).status).toBe('ended');
  expect(ping).toHaveBeenCalledTimes(runs);
});
