import { describe, expect, test } from 'vitest';
import { loadBot } from '../../src/index.ts';
import { during, fakeClock } from '../support/clock.ts';
import { folderWith } from '../support/folder.ts';
import { talkTo } from '../support/talk.ts';

const SHOP = `
  events:
    shipped:
      args: [order]
      steps: [bot: "Order \${order} is on its way."]
    paid: { args: [order, amount: number] }
    synced: { steps: [call: log] }
    broken: { steps: [call: crash] }
    survey:
      args: [stars: integer]
      steps: [{ ask: stars, text: How many stars? }, bot: "Thanks for \${stars}."]
    soon:
      args: [what]
      steps: [bot: "Soon: \${what}."]
  buy:
    type: flow agent
    description: Buy something.
    examples: [buy]
    args: [order: integer]
    steps:
      - ask: order
        text: Which order?
      - call: charge
        confirm: true
      - wait: paid
        args: { order: order }
        within: 10m
      - if: paid.error
        then: [bot: No payment came.]
        else: [bot: "Got \${paid.amount}."]
  book:
    type: flow agent
    description: Book a visit.
    examples: [book]
    args: [when: { type: string, format: date-time }]
    steps:
      - ask: when
        text: When?
      - schedule: soon
        at: when
        before: 1h
        args: { what: visit }
      - bot: Booked.
  drop:
    type: flow agent
    description: Drop the visit.
    examples: [drop the visit]
    steps: [unschedule: soon, bot: Dropped.]
  desk: { type: ensemble agent, contains: [buy, book, drop] }
  config: { timezone: Europe/Berlin }
`;

async function shop(yaml = SHOP) {
  const ran: string[] = [];
  const tools = {
    charge: () => void ran.push('charge'),
    log: () => void ran.push('log'),
    crash: () => Promise.reject(new Error('down')),
  };
  const talk = await talkTo(yaml, { tools });
  const notify = (name: string, args = {}) => talk.play(talk.conversation.notify(name, args));
  const tell = async (...texts: string[]) => {
    for (const text of texts) await talk.send(text);
  };
  return { talk, ran, notify, tell };
}

describe('an event', () => {
  test('answers no question, and the question is asked again under its id', async () => {
    const { talk, ran, notify } = await shop();
    await talk.send('buy');
    expect((await notify('shipped', { order: 7 })).messages).toEqual([
      'Order 7 is on its way.',
      'Which order?',
    ]);
    const { question } = await talk.send('12');
    const after = await notify('shipped', { order: 'yes' });
    expect([after.question, ran]).toEqual([question, []]);
    await talk.send('/click: Yes', { question });
    expect(ran).toEqual(['charge']);
  });

  test('that says nothing leaves the question as it is, also when it fails', async () => {
    const { talk, ran, notify, tell } = await shop();
    await tell('buy', '12');
    const { question, buttons } = talk.conversation.state;
    expect((await notify('synced')).messages).toEqual([]);
    const failed = await notify('broken');
    expect(failed.messages).toEqual([]);
    expect(failed.events.at(-1)).toMatchObject({
      tasks: [{ agent: 'broken', outcome: 'failed', step: 'call: crash' }, { agent: 'buy' }],
    });
    expect(talk.conversation.state).toMatchObject({ question, buttons });
    await talk.send('yes');
    expect(ran).toEqual(['log', 'charge']);
  });

  test('may ask its own question, which the last message does not answer', async () => {
    const { talk, notify, tell } = await shop();
    await tell('buy', '5');
    expect((await notify('survey')).messages).toEqual(['How many stars?']);
    const { messages } = await talk.send('4');
    expect(messages).toEqual(['Thanks for 4.', expect.stringContaining('Go ahead')]);
  });

  test("brings back the runtime's own buttons", async () => {
    const { talk, notify } = await shop();
    const offer = await talk.send('what can you do');
    const after = await notify('shipped', { order: 7 });
    expect([after.messages.at(-1), after.buttons]).toEqual([offer.text, offer.buttons]);
    expect(await talk.says(`/click: ${offer.buttons![0]}`)).toEqual(['Which order?']);
  });

  test('reaches a conversation that has ended, and does not start the bot', async () => {
    const talk = await talkTo(
      'main: { steps: [bot: Bye.] }\nevents: { late: { steps: [bot: News.] } }',
    );
    await talk.start();
    expect(await talk.play(talk.conversation.notify('late'))).toMatchObject({
      messages: ['News.'],
      status: 'ended',
    });
  });

  test('that asks after the end leaves the user free to start again', async () => {
    const { talk, notify } = await shop();
    await notify('survey');
    expect(await talk.says('buy')).toEqual(['Which order?']);
  });

  test('that cuts in on a sensitive question does not get its answer', async () => {
    const talk = await talkTo(
      `
      main: { args: [pin: { type: string, sensitive: true }], steps: [ask: pin] }
      events: { poll: { steps: [bot: How did we do?, user, bot: "Noted: \${_user_input}"] } }
      `,
      { env: { TROUPE_SECRET_KEY: 'a'.repeat(64) } },
    );
    await talk.start();
    await talk.play(talk.conversation.notify('poll'));
    expect(JSON.stringify([await talk.says('4321'), talk.conversation.messages])).not.toContain(
      '4321',
    );
  });

  test('whose handler goes round for ever fails alone', async () => {
    const { talk, notify } = await shop(
      SHOP.replace('[call: crash]', '[call: log, { if: log.success, then: [call: broken] }]'),
    );
    await talk.send('buy');
    expect((await notify('broken')).status).toBe('failed');
    expect(await talk.says('12')).toEqual([expect.stringContaining('Go ahead')]);
  });

  test("whose handler is cut short leaves the user's question, and the next event, as they were", async () => {
    const stop = new AbortController();
    const talk = await talkTo(
      `
      main: { args: [n: integer], steps: [ask: n, bot: "Got \${n}."] }
      events: { slow: { steps: [call: hang, bot: Done.] }, news: { steps: [bot: News.] } }
      `,
      { tools: { hang: () => stop.abort() } },
    );
    fakeClock();
    await talk.start();
    await talk.play(talk.conversation.takeOver('Ana'));
    for (const name of ['slow', 'news']) await talk.play(talk.conversation.notify(name));
    await talk.play(talk.conversation.release({ signal: stop.signal }));
    expect(await during(talk, 1)).toEqual(['News.', 'What is the n?']);
    expect(await talk.says('7')).toEqual(['Got 7.']);
  });

  test('is held while a person has the conversation, and handled in order on release', async () => {
    const { talk, notify } = await shop();
    await talk.send('buy');
    await talk.play(talk.conversation.takeOver('Ana'));
    for (const order of [1, 2]) expect((await notify('shipped', { order })).messages).toEqual([]);
    expect((await talk.play(talk.conversation.release())).messages).toEqual([
      'Order 1 is on its way.',
      'Order 2 is on its way.',
      'Which order?',
    ]);
  });

  test.each([
    ['shiped', {}, 'Did you mean "shipped"?'],
    ['shipped', {}, 'needs the arg "order"'],
    ['shipped', { order: 1, ordr: 2 }, 'has no arg "ordr"'],
    ['paid', { order: 1, amount: 'lots' }, 'has a wrong "amount"'],
    ['shipped', { order: null }, 'needs the arg "order"'],
    ['buy', {}, 'has no event "buy"'],
  ])('%s with %j is refused', async (name, args, error) => {
    const { talk } = await shop();
    expect(() => talk.conversation.notify(name, args)).toThrow(error);
  });
});

describe('wait', () => {
  test('goes on at the event that has its values, and no words stand in for that', async () => {
    const { talk, notify, tell } = await shop();
    await tell('buy', '12', 'yes');
    expect(await talk.says('paid, order 12, amount 30')).toEqual([
      expect.stringContaining('still waiting'),
    ]);
    expect((await notify('paid', { order: 13, amount: 1 })).messages).toEqual([]);
    expect((await notify('paid', { order: '12', amount: '30' })).messages).toEqual(['Got 30.']);
  });

  test('takes an event that came early, or during a digression', async () => {
    const { talk, notify, tell } = await shop();
    await tell('buy', '12');
    await notify('paid', { order: 12, amount: 5 });
    expect(await talk.says('yes')).toEqual(['Got 5.']);

    await tell('buy', '14', 'yes', 'book');
    await notify('paid', { order: 14, amount: 6 });
    await notify('paid', { order: 15, amount: 7 });
    expect((await talk.says('cancel')).at(-1)).toBe('Got 6.');
  });

  test('reads its own event, whatever a digression has waited for', async () => {
    const flow = (name: string, order: number, rest: string) =>
      `${name}: { type: flow agent, examples: [${name}], args: [n: integer], steps: [{ wait: paid, args: { order: ${order} } }, ${rest}bot: "${name} got \${paid.amount}."] }`;
    const talk = await talkTo(`
      events: { paid: { args: [order, amount] } }
      ${flow('rent', 1, 'ask: n, ')}
      ${flow('gift', 2, '')}
      desk: { type: ensemble agent, contains: [rent, gift] }
    `);
    await talk.send('rent');
    await talk.play(talk.conversation.notify('paid', { order: 1, amount: 900 }));
    await talk.send('gift');
    await talk.play(talk.conversation.notify('paid', { order: 2, amount: 20 }));
    expect(await talk.says('3')).toEqual(['rent got 900.']);
  });

  test('keeps its event and its limit through an edit that restarts a task', async () => {
    const { talk, tell } = await shop();
    fakeClock();
    await tell('buy', '12', 'yes', 'book');
    const { state } = talk.conversation;
    const edited = await shop(SHOP.replace('- ask: when', '- call: log\n      - ask: when'));
    const conversation = edited.talk.bot.conversation({ state });
    await during({ conversation }, 601);
    expect((await conversation.send('cancel')).messages.at(-1)).toBe('No payment came.');

    const early = await shop();
    await early.tell('buy', '12');
    await early.notify('paid', { order: 12, amount: 5 });
    const later = await shop(SHOP.replace('- ask: order', '- call: log\n      - ask: order'));
    const restarted = later.talk.bot.conversation({ state: early.talk.conversation.state });
    await restarted.send('hello');
    expect((await restarted.send('yes')).messages).toEqual(['Got 5.']);
  });

  test('fails at its limit, which a message does not move and a person does', async () => {
    const { talk, tell } = await shop();
    fakeClock();
    await tell('buy', '12', 'yes');
    await during(talk, 300);
    await talk.send('hello?');
    await talk.play(talk.conversation.takeOver('Ana'));
    expect(await during(talk, 3600)).toEqual([]);
    await talk.play(talk.conversation.release());
    expect(await during(talk, 299)).toEqual([]);
    expect(await during(talk, 2)).toEqual(['No payment came.']);
  });
});

describe('schedule', () => {
  test("comes once, at its time in the bot's zone", async () => {
    const { talk, tell } = await shop();
    fakeClock('2026-03-02T10:00:00+01:00');
    await tell('book', 'today at 3pm', 'book', 'today at 4pm', 'buy');
    expect(await during(talk, 5 * 3600 - 1)).toEqual([]);
    expect(await during(talk, 86_400)).toEqual(['Soon: visit.', 'Which order?']);
  });

  test('is dropped by unschedule, and not made for a time that has passed', async () => {
    const { talk, tell } = await shop();
    fakeClock('2026-03-02T10:00:00+01:00');
    await tell('book', 'today at 3pm', 'drop the visit');
    expect(talk.conversation.state.events).toBeUndefined();
    await tell('book', 'today at 3pm', 'book', 'today at 10:30am');
    expect(await during(talk, 86_400)).toEqual([]);
  });

  test('is forgotten with its customer', async () => {
    const talk = await talkTo(
      `
      session: { customer: string }
      events: { soon: { steps: [bot: Soon.] } }
      main: { steps: [{ schedule: soon, after: 1h30m }, user] }
      `,
      { session: { customer: 'ann' } },
    );
    fakeClock();
    await talk.start();
    expect(talk.conversation.state.events).toMatchObject([{ at: Date.now() + 5_400_000 }]);
    await talk.play(talk.conversation.setSession({ customer: 'bob' }));
    expect(await during(talk, 86_400)).toEqual([]);
  });
});

test.each([
  ['{ wait: paid, within: 5 }', '"5" is not a length of time'],
  ['{ escalate: support, within: 5 moons }', '"5 moons" is not a length of time'],
  ['wait: payd', 'did you mean "paid"'],
  ['wait: 5m', 'put the time under "within"'],
  ['schedule: paid', 'does not say when'],
  ['{ schedule: paid, after: 1h, before: 1m }', 'says twice when'],
  ['{ schedule: paid, after: 1h, args: { ordr: 1 } }', '"ordr" is not an arg of "paid"'],
  ['escalate: x, { if: escalate.eror, then: [bot: a] }', 'did you mean "error"'],
])('the step %s is an error', async (step, error) => {
  const yaml = `main: { steps: [${step}] }\nevents: { paid: { args: [order] } }\n`;
  await expect(loadBot(folderWith({ 'agents.yml': yaml }))).rejects.toThrow(error);
});

test('names that are steps now still work as the names of tools and agents', async () => {
  const talk = await talkTo(
    `
    main: { type: flow agent, uses: [schedule, wait], steps: [call: schedule, call: events] }
    events: { type: flow agent, steps: [call: escalation] }
    escalation: { type: flow agent, steps: [bot: "\${schedule.result}"] }
    `,
    { tools: { schedule: () => 'Monday' } },
  );
  expect((await talk.start()).messages).toEqual(['Monday']);
});
