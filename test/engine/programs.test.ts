import { readdirSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { loadBot } from '../../src/index.ts';
import { findings } from '../check/findings.ts';
import { APIS, calls, talkTo, talkToBot } from '../support/talk.ts';

const gives = (result: unknown) => ({ json: { result } });

describe.each(APIS)('function agents, over %s', (api) => {
  test.each([
    ['[yes, no, maybe]', 'maybe'],
    ['{ type: number, minimum: 0 }', 2.5],
    ['{ properties: { name: string }, required: [name] }', { name: 'Ann' }],
    ['{ anyOf: [{ type: integer }, { type: array, items: string }] }', ['a']],
    ['nothing', null],
  ])('returns: %s', async (type, result) => {
    const chat = await talkTo(`f: { type: llm agent, prompt: Say., returns: ${type} }`, { api });
    chat.model.script(gives(result));
    const { events, modelCalls } = await chat.send('go');
    expect([events.find(({ type }) => type === 'finish'), modelCalls]).toMatchObject([
      { result },
      1,
    ]);
  });

  test('a wrong value goes back with the complaint, a bounded number of times', async () => {
    const chat = await talkTo(
      'f: { type: llm agent, prompt: Say., returns: { type: integer, maximum: 9 } }',
      { api },
    );
    chat.model.script(gives(12), gives(7));
    expect(await chat.says('go')).toEqual(['7']);
    expect(chat.model.requests[1]!.messages.at(-1)!.text).toContain('must be <= 9');
    chat.model.respond(gives(12));
    expect(await chat.send('go')).toMatchObject({ status: 'failed', modelCalls: 3 });
  });

  test('the tasks bot finds three tasks and judges each apart, or finds none', async () => {
    const chat = await talkToBot('bots/examples/tasks', { api });
    const tasks = ['buy a dog', 'buy a horse', 'buy bourbon'];
    chat.model.script(gives(tasks));
    chat.model.respond(({ messages }) => {
      const seen = tasks.filter((task) => JSON.stringify(messages).includes(task));
      return gives(seen.join() === 'buy bourbon' ? 'yes' : 'no');
    });
    expect(await chat.send('I need to buy a dog, a horse and some bourbon')).toMatchObject({
      text: 'Tasks: buy a dog, buy a horse, buy bourbon. Urgent: no, no, yes.',
      modelCalls: 4,
    });
    expect(chat.model.requests[0]!.messages.at(-1)!.text).toContain('some bourbon');
    chat.model.script(gives([]));
    expect(await chat.says('Nice weather')).toEqual(['I see no tasks in that.']);
  });

  test('one is a tool of another, and may use tools itself', async () => {
    const chat = await talkTo(
      `
      rate: { type: llm agent, args: [city], prompt: Rate., uses: [sky], returns: { properties: { stars: integer, why: string } } }
      guide: { type: llm agent, prompt: Guide., uses: [rate: { output: stars }] }
      `,
      { api, tools: { sky: () => 'clear' } },
    );
    chat.model.script(
      calls('rate', { city: 'Oslo' }),
      { text: 'Hm.', ...calls('sky') },
      gives({ stars: 4, why: 'sun' }),
      'Four.',
    );
    expect(await chat.says('Oslo?')).toEqual(['Four.']);
    expect(chat.model.requests.at(-1)!.messages.at(-1)).toMatchObject({ role: 'tool', text: '4' });
  });
});

test('a flow that is a tool may ask the user on the way', async () => {
  const chat = await talkTo(
    `
    add: { type: flow agent, args: [a: number, b: number], steps: [ask: b, return: "\${a + b}"] }
    tutor: { type: llm agent, prompt: Sums., uses: [add] }
    `,
    { api: 'anthropic' },
  );
  chat.model.script(calls('add', { a: 2 }), ({ messages }) => `It is ${messages.at(-1)!.text}.`);
  expect(await chat.says('add to 2')).toEqual(['What is the b?']);
  expect(await chat.says('3')).toEqual(['It is 5.']);
});

test.each(readdirSync('agents').map((file) => file.replace('.yml', '')))(
  'troupe:%s can be included and used',
  async (name) => {
    const bot = await loadBot({
      yaml: `include: troupe:${name}\na: { type: llm agent, prompt: Help., uses: [${name}] }`,
    });
    expect(bot.warnings).toEqual([]);
  },
);

test('the researcher searches, summarises and translates', async () => {
  const web_search = {
    parameters: { type: 'object', properties: { query: {} } },
    run: () => [{ url: 'u', snippet: 'Owls hoot.' }],
  };
  const chat = await talkToBot('bots/examples/researcher', {
    api: 'openai',
    tools: { web_search },
  });
  chat.model.script(
    calls('search_and_summarise', { query: 'owls' }),
    ({ messages }) => gives(messages[0]!.text.includes('Owls hoot.') ? 'They hoot.' : 'Nothing.'),
    ({ messages }) => calls('translate', { text: messages.at(-1)!.text, language: 'French' }),
    ({ messages }) => gives(messages[0]!.text.includes('They hoot.') ? 'Ils hululent.' : 'Rien.'),
    ({ messages }) => messages.at(-1)!.text,
  );
  expect(await chat.says('Owls, in French')).toEqual(['Ils hululent.']);
});

describe('for', () => {
  const loop = (more: string) =>
    `main: { args: [all], steps: [{ for: n, in: [3, 1, 2], do: [{ call: work, args: { n: n } }, bot: "did \${n}"], into: all, ${more} }, bot: "\${all}"] }`;
  const failsOn1 = ({ n }: Record<string, unknown>) =>
    n === 1 ? Promise.reject(new Error('no')) : Number(n) * 10;

  test('items run side by side, and their words and results keep their order', async () => {
    const waiting: (() => void)[] = [];
    const keys = new Set<string>();
    const work = async (
      { n }: Record<string, unknown>,
      { idempotencyKey }: { idempotencyKey: string },
    ) => {
      keys.add(idempotencyKey);
      // None ends until all have begun, and the last ends first.
      await new Promise<void>(
        (resolve) => waiting.unshift(resolve) === 3 && waiting.forEach((go) => go()),
      );
      return Number(n) * 10;
    };
    const chat = await talkTo(loop('concurrency: 3'), { tools: { work } });
    expect((await chat.start()).messages).toEqual(['did 3', 'did 1', 'did 2', '30, 10, 20']);
    expect(keys.size).toBe(3);
  });

  test.each([1, 2])(
    'with concurrency %i, a failed item is skipped or stops the loop',
    async (concurrency) => {
      const skipping = await talkTo(loop(`concurrency: ${concurrency}, on_error: skip`), {
        tools: { work: failsOn1 },
      });
      expect((await skipping.start()).warnings).toEqual([
        expect.stringContaining('item 2 failed: no'),
      ]);
      expect(skipping.conversation.args.main!.all).toEqual([30, null, 20]);

      const stopping = await talkTo(loop(`concurrency: ${concurrency}`), {
        tools: { work: failsOn1 },
      });
      expect((await stopping.start()).messages.at(-1)).toContain('something went wrong');
      expect(stopping.conversation.args.main!.all).toBeNull();
    },
  );

  test('its steps may wait for the user, and loops nest', async () => {
    const chat = await talkTo(`
      main:
        args: [said]
        steps:
          - for: a
            in: [x, y]
            do: [{ for: b, in: [1, 2], do: [bot: "\${a}\${b}"] }, user]
            collect: _user_input
            into: said
          - bot: \${said}
    `);
    expect((await chat.start()).messages).toEqual(['x1', 'x2']);
    expect([await chat.says('p'), await chat.says('q')]).toEqual([['y1', 'y2'], ['p, q']]);
  });

  test('what is no list fails, and runs nothing', async () => {
    const work = vi.fn();
    const chat = await talkTo(
      'main: { steps: [user, { for: n, in: _user_input, do: [call: work] }] }',
      { tools: { work } },
    );
    expect((await chat.send('abc')).warnings).toContainEqual(
      expect.stringContaining('takes a list'),
    );
    expect(work).not.toHaveBeenCalled();
  });
});

test.each([
  [
    '{ if: f.result == "yes", then: [bot: a] }, { else if: f.result == "no", then: [bot: b] }',
    ['2 warning unhandled-case'],
  ],
  [
    '{ if: f.result == "yes", then: [bot: a] }, { else if: f.result == "no", then: [bot: b], else: [bot: c] }',
    [],
  ],
  ['{ if: f.result == "yes", then: [bot: a] }', []],
  ['{ if: f.result == "yse", then: [bot: a] }', ['2 warning constant-condition']],
  ['{ for: n, in: [1], concurrency: 2, do: [user] }', ['2 error concurrent-wait']],
])('check on %s', async (steps, expected) => {
  const yaml = `f: { type: llm agent, prompt: Say., returns: [yes, no, maybe] }\nmain: { steps: [user, call: f, ${steps}] }`;
  expect(await findings(yaml)).toEqual(expected);
});

test('a flow that runs alone says what it returns', async () => {
  const yaml = 'twice: { type: flow agent, args: [n: number], steps: [return: "${2 * n}"] }';
  expect(await (await talkTo(yaml, { agent: 'twice' })).says('21')).toEqual(['42']);
});

test("a correction after a loop changes the last item's result", async () => {
  const chat = await talkTo(`
    main:
      args: [n: integer, all, sure: boolean]
      steps:
        - for: fruit
          in: [apples, pears]
          do: [set: { n: None }, { ask: n, text: "How many \${fruit}?" }]
          collect: n
          into: all
        - { ask: sure, text: "\${all}?" }
  `);
  await chat.start();
  await chat.send('1');
  expect(await chat.says('2')).toEqual(['1, 2?']);
  expect((await chat.says('no, make it 5')).at(-1)).toBe('1, 5?');
});
