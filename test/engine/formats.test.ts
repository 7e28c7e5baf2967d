import { describe, expect, test } from 'vitest';
import { calls, talkTo } from '../support/talk.ts';

async function said(template: string, x: unknown, config = '{ locale: en-US }', type = '{}') {
  const bot = `
    config: ${config}
    main: { args: [x: ${type}], steps: [set: { x: ${JSON.stringify(x)} }, bot: ${JSON.stringify(`(${template})`)}] }`;
  const { text } = await (await talkTo(bot)).start();
  return text.slice(1, -1).replace(/\s/g, ' ');
}

describe('formats', () => {
  test.each([
    ['${money(x, "USD")}', 1250.5, '$1,250.50'],
    ['${money(x, "JPY")}', '1200', '¥1,200'],
    ['${money(x[0], x[1])}', [3.5, 'points'], '3.50 points'],
    ['${number(x)}', 1234.56789, '1,234.56789'],
    ['${number(x + 0.2)}', 0.1, '0.3'],
    ['${date(x)}', '2027-03-10', 'March 10, 2027'],
    ['${time(x)}', '15:05', '3:05 PM'],
    ['${list(x)}', ['a', 'b', 'c'], 'a, b, and c'],
    ['${list(x)}', [4000, 0.5, '007'], '4,000, 0.5, and 007'],
    ['${money(x, "USD")} ${number(x * 0)}', -0.004, '$0.00 0'],
    ['${money(x, "USD")}', -0.25, '-$0.25'],
    ['${number(x)}', '98765432109876543210', '98,765,432,109,876,543,210'],
    ['${money(x, "USD")}', '9007199254740993.01', '$9,007,199,254,740,993.01'],
    ['${duration(x)}', 'PT1H30M', '1 hour and 30 minutes'],
    ['{{duration x}}', 'P1M2D', '1 month and 2 days'],
    ['${duration(x)}', 'PT0S', '0 minutes'],
    ['${duration(x)}', 'P1DT', 'P1DT'],
    ['${date(x)} ${time(x)} ${number(x)} ${list(x)}', 'soon', 'soon soon soon soon'],
    ['${date(x)}', '2027-02-30', '2027-02-30'],
    ['${money(x, "USD")}', null, ''],
    ['{{money x.total "EUR"}}', { total: 3 }, '€3.00'],
    [
      '{{#each x}}{{date}}: {{date date}}, {{money price in}}{{/each}}',
      [{ date: '2027-03-10', price: 2, in: 'GBP' }],
      '2027-03-10: March 10, 2027, £2.00',
    ],
  ])('%s of %j', async (template, x, text) => {
    expect(await said(template, x)).toBe(text);
  });

  test('they follow the locale', async () => {
    const template = '${money(x[0], "EUR")}; ${date(x[1])}; ${time(x[1])}; ${list([1, 2])}';
    expect(await said(template, [1250.5, '2027-03-10T15:05'], '{ locale: de-DE }')).toBe(
      '1.250,50 €; 10. März 2027; 15:05; 1 und 2',
    );
  });

  test.each([
    ['Pacific/Pago_Pago', '2027-03-10', '10 March 2027'],
    ['Pacific/Kiritimati', '2027-03-10', '10 March 2027'],
    ['Pacific/Kiritimati', '2027-03-10T23:30', '10 March 2027'],
    ['America/New_York', '2027-03-10T02:00:00Z', '9 March 2027'],
    ['Asia/Tokyo', '2027-03-10T20:00:00+0100', '11 March 2027'],
  ])('in %s, %s is on %s', async (zone, x, text) => {
    expect(await said('${date(x)}', x, `{ locale: en-GB, timezone: ${zone} }`)).toBe(text);
  });

  test.each(['${x}', '{{x}}'])('%s shows the cents of an arg of type money', async (template) => {
    expect(await said(template, 250.5, undefined, 'money')).toBe('250.50');
  });
});

describe('typed args', () => {
  test.each(['${money(x)}', '{{money x}}'])(
    '%s takes the currency of its arg',
    async (template) => {
      expect(await said(template, 5, undefined, '{ currency: GBP }')).toBe('£5.00');
    },
  );

  test('a duration is shown in words', async () => {
    expect(await said('${x}', 'P2W', undefined, 'duration')).toBe('2 weeks');
    expect(await said('{{x}}', 'PT45M', '{ locale: de }', 'duration')).toBe('45 Minuten');
  });

  test.each([
    ['PT90M <= PT8H', true],
    ['P3D <= PT8H', false],
    ['PT60M == PT1H', true],
    ['P1Y == P12M', true],
    ['P1M > P4W', true],
    ['P1M == PT1M', false],
  ])('%s is %s', async (comparison, holds) => {
    expect(await said(`\${${comparison.replace(/P\w+/g, '"$&"')}}`, null)).toBe(String(holds));
  });
});

describe('what a confirmation shows', () => {
  const files = {
    'tools.js': `export function pay(account, amount, day) { return 'ok'; }
      export function fail() { throw new Error('No.'); }`,
  };
  const paying = (confirm: string) => `
    config: { locale: en-US }
    main:
      args: [account, amount: money, day: date]
      steps:
        - ask: account
          choices: [{ title: Savings, value: acc_81 }]
        - set: { amount: 1250.5, day: "2027-03-10" }
        - call: pay
          confirm: ${confirm}
        - call: fail`;

  test.each([
    ['Pay?', 'account: acc_81\namount: 1,250.50\nday: 2027-03-10\nPay?'],
    [
      'Pay ${money(amount, "USD")} from ${title(account)} on ${date(day)}?',
      'Pay $1,250.50 from Savings on March 10, 2027?',
    ],
    [
      'Pay ${money(-amount, "USD")} from Savings on ${day}?',
      'amount: 1,250.50\nPay -$1,250.50 from Savings on 2027-03-10?',
    ],
    ['{ text: "Pay ${pay.amount}?", show_args: false }', 'Pay 1,250.50?'],
    ['{ text: Pay?, show_args: false }', 'Pay?'],
    ['{ text: Pay? }', 'account: acc_81\namount: 1,250.50\nday: 2027-03-10\nPay?'],
  ])('%s', async (confirm, text) => {
    const chat = await talkTo(paying(confirm), { files });
    expect(await chat.says('Savings')).toEqual([text]);
  });

  test.each([
    ['{ text: Pay?, show_args: false }', 'pay.'],
    ['{ text: "Pay from ${title(account)}?", show_args: false }', 'pay (account: Savings).'],
  ])('after %s, a later failure names no hidden value', async (confirm, action) => {
    const chat = await talkTo(paying(confirm), { files });
    await chat.send('Savings');
    const { messages, events } = await chat.send('yes');
    expect(events.find(({ type }) => type === 'tool_call')).toMatchObject({
      args: { account: 'acc_81', amount: 1250.5 },
    });
    expect(messages.at(-1)).toBe(`Earlier, this did go through: ${action}`);
  });

  test('a very long value is shown once', async () => {
    const chat = await talkTo(
      'main: { args: [note], steps: [ask: note, { call: post, confirm: "Post ${note}?" }] }',
      { files: { 'tools.js': 'export function post(note) {}' } },
    );
    await chat.start();
    const note = 'z'.repeat(40_000);
    expect(await chat.says(note)).toEqual([`Post ${note}?`]);
  });

  test('a title stands for its id in any type, and for no other argument', async () => {
    const chat = await talkTo(
      `
      main:
        args: [dock, bikes: { default: 2 }]
        steps:
          - ask: dock
            choices: [{ title: Quay, value: 2 }]
          - call: hire
            args: { place: dock }
            confirm: Hire at \${title(dock)}?`,
      { files: { 'tools.ts': 'export function hire(place: string, bikes: number) {}' } },
    );
    expect(await chat.says('Quay')).toEqual(['bikes: 2\nHire at Quay?']);
  });

  test.each([
    ['', 'date', '2027-03-10', 'x: 2027-03-10'],
    ['', 'array', ['a', 'b'], 'x: ["a","b"]'],
    ['', 'duration', 'PT2H', 'x: 2 hours'],
    ['en-GB', 'date', '2027-03-10', 'x: 10 March 2027'],
    ['de', 'date-time', '2027-03-10T15:05', 'x: 10. März 2027, 15:05'],
    ['de', 'date-time', '2027-03-10T15:05:30Z', 'x: 2027-03-10T15:05:30Z'],
    ['en', 'string', '16:10', 'x: 16:10'],
    ['fr', 'array', ['a', 'b'], 'x: a et b'],
    ['en', 'array', ['a, b', 'c'], 'x: ["a, b","c"]'],
  ])('with languages [%s], the %s %j is listed as %s', async (language, type, x, line) => {
    const chat = await talkTo(
      `
      ${language ? `languages: [${language}]` : '# No languages.'}
      main:
        args: [x: ${type}]
        steps: [set: { x: ${JSON.stringify(x)} }, { call: go, confirm: OK? }]`,
      { files: { 'tools.js': 'export function go(x) {}' } },
    );
    expect((await chat.start()).messages).toEqual([`${line}\nOK?`]);
    const { events } = await chat.send('yes');
    expect(events.find(({ type }) => type === 'tool_call')).toMatchObject({ args: { x } });
  });

  test('an llm agent hears a question that came with the yes', async () => {
    const chat = await talkTo(
      'main: { type: llm agent, prompt: Pay., uses: [pay: { confirm: Pay? }] }',
      { files, api: 'openai' },
    );
    chat.model.script(calls('pay', { account: 'a', amount: 1, day: 1 }), 'Tomorrow.');
    await chat.send('Pay it');
    expect(await chat.says('Yes. When will it arrive?')).toEqual(['Tomorrow.']);
    expect(JSON.stringify(chat.model.requests[1])).toContain('When will it arrive?');
  });

  test('in `uses`, the yes is for one call, though the next has the same words', async () => {
    const chat = await talkTo(
      'main: { type: llm agent, prompt: Pay., uses: [pay: { confirm: { text: Pay?, show_args: false } }] }',
      { files, api: 'openai' },
    );
    const [first, second] = ['a', 'b'].map((account) =>
      calls('pay', { account, amount: 1, day: 1 }),
    );
    chat.model.script({ calls: [...first!.calls, ...second!.calls] });
    expect(await chat.says('Pay both')).toEqual(['Pay?']);
    const { messages, events } = await chat.send('yes');
    expect(messages).toEqual(['Pay?']);
    expect(events.filter(({ type }) => type === 'tool_call')).toMatchObject([
      { args: { account: 'a' } },
    ]);
  });
});
