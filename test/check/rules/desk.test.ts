import { describe, expect, test } from 'vitest';
import { diagnosticsOf, findings } from '../findings.ts';

const TOOLS = {
  'tools.ts': `
/** @readonly */
export function lookup(key: string): string { return key; }
/** @readonly */
export function orders(customer_id: string): string[] { return []; }
export function open_ticket(topic: string): number { return 1; }`,
};

const messages = async (yaml: string) =>
  (await diagnosticsOf(yaml, TOOLS)).map(({ code, message }) => `${code}: ${message}`);

const NATURAL = {
  'a handler, in a bot that never waits': `
    events:
      shipped: { args: [order], steps: [bot: "\${order} has left."] }
    main: { steps: [bot: Hello.] }`,
  'a handler that fills in what the event leaves out': `
    events:
      late:
        args: [days]
        steps:
          - { if: days == 3, then: [bot: Three days.] }
          - { if: days == None, then: [set: { days: 1 }] }
          - bot: "\${days} days late."
    main: { steps: [bot: Hello., user] }`,
  'a payment with a time limit': `
    events: { paid: { args: [order, amount: number] } }
    main:
      args: [order]
      steps:
        - ask: order
        - { wait: paid, args: { order: order }, within: 1h }
        - if: paid.error
          then: [bot: Nothing came.]
          else: [bot: "Got \${paid.amount}."]`,
  'a wait without a limit, in a loop': `
    events: { tick: { args: [text] } }
    main: { steps: [label: top, wait: tick, bot: "\${tick.text}", next: top] }`,
  'one test for two waits': `
    events: { paid: }
    main:
      args: [hurry: boolean]
      steps:
        - ask: hurry
        - { if: hurry, then: [{ wait: paid, within: 5m }], else: [wait: paid] }
        - { if: paid.error, then: [bot: Too late.] }`,
  'an escalation that falls back on a ticket': `
    escalation: person
    person:
      type: flow agent
      args: [topic]
      steps:
        - { if: the user claims "It is urgent", then: [bot: At once.] }
        - ask: topic
        - call: open_ticket
        - { escalate: support, within: 5m }
        - if: escalate.error
          then: [bot: "Your ticket is \${open_ticket.result}."]
          else: [bot: "\${escalate.author} has left."]
        - user
    main: { steps: [bot: Hello., user] }`,
  'a caller or a subflow that handles "no one came"': `
    person: { type: flow agent, steps: [{ escalate: support, within: 5m }] }
    main:
      steps:
        - call: person
        - { if: person.error, then: [call: again] }
        - { if: again.error, then: [bot: Write to us.] }
      again: [{ escalate: boss, within: 5m }]`,
  'an llm agent that escalates': `
    escalation: { agent: help, after_misses: 2 }
    help: { type: llm agent, prompt: Help., uses: [escalate: { within: 5m }] }
    main: { type: ensemble agent, contains: [help] }`,
  'an escalation that gives a phone number': `
    escalation: phone
    phone: { type: flow agent, steps: [bot: Call 555 0100.] }
    main: { steps: [bot: Hello., user] }`,
  'a reminder that reads its flow, and is dropped': `
    events:
      soon:
        args: [what, kind: { default: visit }]
        steps: [bot: "\${kind} \${what} at \${main.when}, \${lookup.result}"]
    main:
      args: [when: date-time, day: date, lead: duration, minutes: integer]
      steps:
        - ask: when
        - ask: day
        - ask: lead
        - ask: minutes
        - { call: lookup, args: { key: when } }
        - { schedule: soon, at: when, before: lead, args: { what: a } }
        - { schedule: soon, at: day, args: { what: b } }
        - { schedule: soon, at: 2030-01-31, args: { what: c } }
        - { schedule: soon, at: 2030-01-31 09:30, args: { what: d } }
        - { schedule: soon, after: "\${minutes}m", args: { what: e } }
        - { unschedule: soon, args: { what: a } }`,
  'a flow that reads what a handler has left': `
    events:
      upgraded: { steps: [set: { main.tier: gold }, { call: lookup, args: { key: gold } }] }
    main:
      args: [tier]
      steps: [bot: Hello., user, bot: "\${tier} \${lookup.result}"]`,
  'a sign-in by a link, and a reminder for that customer': `
    session: { customer_id: string }
    events:
      clicked:
        args: [token]
        steps: [{ call: lookup, args: { key: token } }, set: { session.customer_id: lookup.result }]
      review: { steps: [call: orders, bot: "\${orders.result}"] }
    sign_in: { type: flow agent, steps: [bot: Click the link., wait: clicked] }
    main:
      requires: session.customer_id != None
      otherwise: sign_in
      steps: [call: orders, { schedule: review, after: 1d }]`,
  'a sign-in that a person or an event completes': `
    session: { verified: boolean, checked_by: string }
    events: { verified: { steps: [set: { session.verified: true }] } }
    by_person:
      type: flow agent
      steps:
        - { escalate: identity, within: 5m }
        - { if: escalate.success, then: [set: { session.checked_by: escalate.author }] }
    by_app: { type: flow agent, steps: [bot: Open the app., user] }
    loan: { type: flow agent, requires: session.checked_by != None, otherwise: by_person, steps: [bot: Yes.] }
    main: { requires: session.verified, otherwise: by_app, steps: [call: loan] }`,
  'a handler that schedules itself': `
    events: { nudge: { steps: [bot: Still there?, { schedule: nudge, after: 1h }] } }
    main: { steps: [{ schedule: nudge, after: 1h }, user] }`,
};

test.each(Object.entries(NATURAL))('no finding for %s', async (_, yaml) => {
  expect(await messages(yaml)).toEqual([]);
});

describe('the rules for people and events', () => {
  test('a time limit and its test need each other', async () => {
    expect(
      await findings(`
        events: { paid: }
        help: { type: llm agent, prompt: Help., uses: [escalate] }
        main:
          steps:
            - escalate: support
            - { escalate: support, within: 5m }
            - { wait: paid, within: 1h }
            - call: other
            - call: help
        other: { type: flow agent, steps: [wait: paid, { if: paid.error, then: [bot: No.] }] }`),
    ).toEqual([
      '2 warning no-time-limit',
      '5 warning no-time-limit',
      '6 warning unhandled-timeout',
      '7 warning unhandled-timeout',
      '10 warning no-time-limit',
    ]);
  });

  test('a schedule that is sure to fail', async () => {
    expect(
      await messages(`
        events: { due: { args: [count: integer], steps: [bot: Due.] } }
        main:
          args: [days: integer, mail: email]
          steps:
            - ask: days
            - ask: mail
            - { schedule: due, after: days }
            - { schedule: due, at: tomorrow, args: { count: "many" } }
            - { schedule: due, at: 2030-02-30, args: { count: mail } }
            - { schedule: due, at: days, args: { count: count } }`),
    ).toMatchInlineSnapshot(`
      [
        "missing-argument: "due" needs "count", so this step fails",
        "misfit-value: this is a whole number, and no length of time",
        "misfit-value: "at" takes a date and time, and this is "tomorrow"",
        "misfit-value: "many" does not fit "due.count": it must be integer",
        "misfit-value: "at" takes a date and time, and this is "2030-02-30"",
        "misfit-value: "due.count" takes a whole number, and this is text (of the format "email")",
        "misfit-value: "at" takes a date and time, and this is a whole number",
        "misspelt-arg: "count" names no arg of "main", so it is taken as text",
        "misfit-value: "count" does not fit "due.count": it must be integer",
      ]
    `);
  });

  test('what leads to nothing', async () => {
    expect(
      await findings(`
        escalation: chat
        events:
          synced:
          due: { steps: [bot: Due.] }
        chat: { type: llm agent, prompt: Be kind. }
        main: { steps: [unschedule: due, user] }`),
    ).toEqual(['1 warning no-person', '3 warning idle-event', '6 warning idle-event']);
  });

  test('these steps in a loop whose items run side by side', async () => {
    expect(
      await messages(`
        events: { due: }
        remind: { type: flow agent, steps: [{ schedule: due, after: 1h }] }
        main:
          steps:
            - for: item
              in: [1, 2]
              concurrency: 2
              do:
                - call: remind
                - unschedule: due
                - wait: due`),
    ).toMatchInlineSnapshot(`
      [
        "concurrent-write: this fails, since a loop whose items run side by side can't schedule or unschedule an event",
        "concurrent-write: this fails, since a loop whose items run side by side can't schedule or unschedule an event",
        "concurrent-wait: this may wait for an event in a loop whose items run side by side",
      ]
    `);
  });
});

describe('the other rules', () => {
  test('still find what is read too early', async () => {
    expect(
      await messages(`
        events:
          paid: { args: [amount] }
          ping: { steps: [{ if: the user claims "yes", then: [bot: Yes.] }] }
        main:
          args: [amount]
          steps:
            - bot: "\${escalate.author} \${paid.message} \${lookup.result}"
            - wait: paid
            - bot: "Got \${amount}."
            - { call: lookup, args: { key: a } }`),
    ).toMatchInlineSnapshot(`
      [
        "early-claims: this tests what the user claims before the bot has waited for any message",
        "result-before-call: no "escalate" step can have run yet, so its result is None here",
        "result-before-call: no "wait: paid" step can have run yet, so its result is None here",
        "result-before-call: "lookup" can't have been called yet, so its result is None here",
        "unasked-arg: no step sets "amount" and no question asks for it, so this shows nothing",
      ]
    `);
  });

  test('follow the paths after a wait, and those that start at any time', async () => {
    expect(
      await findings(
        `
        session: { customer_id: string }
        escalation: person
        events:
          paid:
          shipped: { steps: [call: orders] }
        person: { type: flow agent, steps: [call: orders] }
        main:
          steps:
            - { escalate: support, within: 5m }
            - { if: escalate.error, then: [wait: paid, call: orders] }`,
        TOOLS,
      ),
    ).toEqual([5, 6, 10].map((line) => `${line} warning refused-call`));
  });

  test('a correction can repeat a call while a flow waits for an event', async () => {
    const bot = (between: string) => `
      events: { done: }
      main: { args: [topic], steps: [ask: topic, call: open_ticket, ${between}wait: done] }`;
    expect(await findings(bot(''), TOOLS)).toEqual(['2 warning repeated-effect']);
    expect(await findings(bot('{ schedule: done, after: 1h }, '), TOOLS)).toEqual([]);
  });
});

describe('trust', () => {
  const SET = 'set: { session.customer_id: id }';
  const FILL = '{ if: id == None, then: [set: { id: nobody }] }';

  test.each([
    ['an arg', `{ args: [id], steps: [${SET}] }`, 'user'],
    ['an arg that a "set" computes', `{ args: [id], steps: [${FILL}, ${SET}] }`, 'user'],
    ['the item of a loop', `{ steps: [{ for: id, in: [], do: [bot: Hi] }, ${SET}] }`, 'user'],
    [
      'an arg that is read after a wait',
      `{ args: [id], steps: [${FILL}] }`,
      'wait: known, set: { session.customer_id: known.id }',
    ],
    [
      'what a handler returns',
      `{ args: [id], steps: [${FILL}, return: "success, \${id}"] }`,
      'wait: known, set: { session.customer_id: known.message }',
    ],
  ])("an event can't make a session value of %s", async (_, handler, rest) => {
    const found = await findings(`
      session: { customer_id: string }
      events: { known: ${handler} }
      main:
        args: [who]
        steps: [ask: who, { schedule: known, after: 1s, args: { id: who } }, ${rest}]`);
    expect(found.filter((each) => each.includes('error'))).toEqual([
      expect.stringContaining('untrusted-session'),
    ]);
  });

  test('an event gets only the placeholder of a sensitive value', async () => {
    const [found, ...rest] = await diagnosticsOf(`
      events: { later: { args: [code], steps: [bot: "\${code}"] } }
      main:
        args: [pin: { sensitive: true }]
        steps: [ask: pin, { schedule: later, after: 1h, args: { code: pin } }]`);
    expect(rest).toEqual([]);
    expect(found).toMatchObject({
      code: 'sensitive-leak',
      message: 'the sensitive "pin" can reach the event "later"',
      remedy: expect.stringContaining('only the placeholder'),
    });
  });
});
