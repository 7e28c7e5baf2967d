import { describe, expect, test, vi } from 'vitest';
import { talkTo } from '../support/talk.ts';

const FAILED = 'Sorry, something went wrong and I could not finish that.';

describe('steps', () => {
  test('set takes an arg by its name, and anything else as it stands', async () => {
    const chat = await talkTo(`
      other: { type: flow agent, args: [far], steps: [bot: "far is \${far}"] }
      main:
        args: [a, b, c]
        steps:
          - set: { a: 5, b: a, c: plain words, other.far: b }
          - bot: \${a} \${b} \${c} \${other.far}
          - call: other
    `);
    expect(await chat.start()).toMatchObject({
      messages: ['5 5 plain words 5', 'far is 5'],
      status: 'ended',
    });
  });

  test('next jumps as often as tries allows, and then falls through', async () => {
    const chat = await talkTo(`
      main:
        steps:
          - label: top
          - bot: again
          - next: top
            tries: 2
          - bot: through
    `);
    expect((await chat.start()).messages).toEqual(['again', 'again', 'again', 'through']);
  });

  test('tries on an if lasts across turns', async () => {
    const chat = await talkTo(`
      main:
        steps:
          - label: top
          - user
          - if: _user_input != "1234"
            tries: 2
            then: [bot: Wrong., next: top]
          - else if: _user_input == "1234"
            then: [bot: Welcome.]
          - else:
            then: [bot: Locked.]
    `);
    expect([await chat.says('1'), await chat.says('2'), await chat.says('3')]).toEqual([
      ['Wrong.'],
      ['Wrong.'],
      ['Locked.'],
    ]);
  });

  test('a subflow comes back from call, and from a next that more steps follow', async () => {
    const chat = await talkTo(`
      main:
        steps:
          - call: ask_code
          - next: verify
          - if: verify.success
            then: [bot: never]
            else: [bot: "Refused: \${verify.message}"]
          - next: leave
        ask_code: [bot: Code?, user]
        verify:
          - return: error, too short
        leave: [bot: Bye.]
    `);
    await chat.start();
    expect(await chat.send('12')).toMatchObject({
      messages: ['Refused: too short', 'Bye.'],
      status: 'ended',
    });
  });

  test('a called agent takes args, and leaves its own to be read', async () => {
    const chat = await talkTo(`
      greet:
        type: flow agent
        args: [title, name]
        steps: [bot: "Your name, \${title}?", user, return: succeed]
      main:
        steps:
          - call: greet
            args: [title: Doctor]
          - bot: \${greet.success}, \${greet.title} \${greet.name}
    `);
    expect((await chat.start()).messages).toEqual(['Your name, Doctor?']);
    expect(await chat.says('Who')).toEqual(['true, Doctor Who']);
  });

  test('a loop that never waits ends in an error that names its place', async () => {
    const chat = await talkTo(`
      main:
        args: [n]
        steps:
          - set: { n: 1 }
          - label: top
          - if: n > 0
            then: [next: top]
    `);
    expect(await chat.start()).toMatchObject({
      status: 'failed',
      error: expect.stringMatching(/agents\.yml:[67]:\d+: .* without waiting for the user/),
    });
  });

  test('a message after the end starts the bot again', async () => {
    const chat = await talkTo('main: { steps: [user, bot: "You said ${_user_input}"] }');
    expect(await chat.send('one')).toMatchObject({ text: 'You said one', status: 'ended' });
    expect(await chat.says('two')).toEqual(['You said two']);
  });
});

test.each([
  ['count == 10', true],
  ['count > 9', true],
  ['count <= 9.5', false],
  ['empty == None', true],
  ['empty > 0 or empty <= 0', false],
  ['empty == 0', false],
  ['flag == True and (count < 3 or city == Oslo)', true],
  ['city != "Oslo"', false],
  ['re.match("sl", city)', false],
  ['re.match("Os", city)', true],
  ['re.match(".*", empty)', false],
  ['not flag', false],
  ['city in ["Rome", "Oslo"]', true],
  ['len(city) * 2 + 2 == count', true],
  ['0.1 + 0.2 == 0.3', true],
  ['count / 0 == None', true],
])('the condition %s is %s', async (condition, expected) => {
  const chat = await talkTo(
    `
    main:
      args: [count, empty, flag, city]
      steps:
        - if: ${JSON.stringify(condition)}
          then: [bot: holds]
          else: [bot: fails]
    `,
    { args: { count: '10', flag: true, city: 'Oslo' } },
  );
  expect((await chat.start()).text).toBe(expected ? 'holds' : 'fails');
});

test('a button is chosen by a click, its title or its number', async () => {
  const chat = await talkTo(
    `
    main:
      steps:
        - label: top
        - { bot: Size?, buttons: [Small, Large] }
        - user
        - if: the user clicks "Large"
          then: [bot: large]
        - next: top
    `,
    { api: 'openai' },
  );
  expect((await chat.start()).buttons).toEqual(['Small', 'Large']);
  for (const answer of ['/click: Large', 'large', '2']) {
    expect(await chat.send(answer)).toMatchObject({ messages: ['large', 'Size?'], modelCalls: 0 });
  }
  expect(await chat.says('1')).toEqual(['Size?']);
});

test("a user's words are never evaluated", async () => {
  const chat = await talkTo(
    `
    main:
      args: [secret, words]
      steps:
        - set: { secret: hidden }
        - user
        - set: { words: _user_input }
        - bot: "\${words} | {{words}} | {{> quote said=words}}"
    `,
    { files: { 'prompts/quote.md': '<{{said}}>' } },
  );
  const words = '${secret} {{secret}} <b>&';
  expect(await chat.says(words)).toEqual([`${words} | ${words} | <${words}>`]);
});

describe('tool results in a flow', () => {
  const showing = (text: string) => `main: { steps: [call: act, bot: ${JSON.stringify(text)}] }`;

  test.each([
    [
      [{ arg: 'x', value: 1 }, { slot_name: 'y', value: 2 }, { bot: 'Hi' }],
      '${act.x}${act.y}',
      'Hi\n12',
    ],
    [{ x: { y: [7, 8] } }, '${act.x.y[1]} ${act.result.x.y}', '8 7, 8'],
    [['out', '', 0], '${act.result[0]}', 'out'],
    [[{ id: 1, text: 'a row' }], '${act.result[0].text}', 'a row'],
    [undefined, '${act.success}', 'true'],
    [[{ bot: 'No such patient.', status: 'error' }], '${act.error}', 'No such patient.\nerror'],
  ])('%j', async (result, text, expected) => {
    const chat = await talkTo(showing(text), { tools: { act: () => result } });
    expect((await chat.start()).text).toBe(expected);
  });

  test('a failure that no step tests ends the agent politely', async () => {
    const act = () => Promise.reject(new Error('password=hunter2'));
    const chat = await talkTo(showing('after'), { tools: { act } });
    expect(await chat.start()).toMatchObject({ messages: [FAILED], status: 'ended' });
  });

  test('arguments are coerced and validated before the call', async () => {
    const run = vi.fn();
    const parameters = { type: 'object', properties: { n: { type: 'integer' } }, required: ['n'] };
    const chat = await talkTo(
      'main: { steps: [user, { call: act, args: { n: _user_input } }, bot: ran] }',
      { tools: { act: { parameters, run } } },
    );
    expect(await chat.says('many')).toEqual([FAILED]);
    expect(await chat.says('12')).toEqual(['ran']);
    expect(run.mock.calls.map(([args]) => args)).toEqual([{ n: 12 }]);
  });
});

describe('confirm on a call', () => {
  async function asked() {
    const pay = vi.fn();
    const chat = await talkTo(
      `
      main:
        steps:
          - user
          - call: pay
            args: { to: _user_input, amount: 50 }
            confirm: Pay 500 to \${_user_input}?
          - bot: Paid \${_user_input}.
      `,
      { tools: { pay } },
    );
    expect(await chat.says('Ann')).toEqual(['amount: 50\nPay 500 to Ann?']);
    return { chat, pay };
  }

  test('a yes runs exactly what was shown', async () => {
    const { chat, pay } = await asked();
    expect(await chat.says('Yes, please')).toEqual(['Paid Ann.']);
    expect(pay.mock.calls.map(([args]) => args)).toEqual([{ to: 'Ann', amount: 50 }]);
  });

  test.each(['no', 'yes, but not now', "I don't think so", 'yes?', 'not ok', 'ok 👎', 'maybe'])(
    '"%s" runs nothing',
    async (answer) => {
      const { chat, pay } = await asked();
      expect((await chat.send(answer)).text).toMatch(/nothing was done|Pay 500 to Ann\?/);
      expect(pay).not.toHaveBeenCalled();
    },
  );
});

test('an unquoted yes is true for a boolean parameter', async () => {
  const parameters = { type: 'object', properties: { gift: { type: 'boolean' } } };
  const chat = await talkTo(
    'main: { steps: [{ call: wrap, args: { gift: yes } }, bot: "${wrap.gift}"] }',
    {
      tools: { wrap: { parameters, run: (args) => args } },
    },
  );
  expect((await chat.start()).text).toBe('true');
});
