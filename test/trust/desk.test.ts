import { expect, test } from 'vitest';
import { during, fakeClock } from '../support/clock.ts';
import { calls, talkTo } from '../support/talk.ts';
import { spy } from './support.ts';

const BANK = `
  escalation: person
  events:
    survey: { args: [stars: integer], steps: [{ ask: stars, text: Stars? }] }
  person:
    type: flow agent
    args: [topic: { enum: [card, loan] }]
    steps:
      - { ask: topic, text: About what? }
      - { escalate: support, within: 5m }
      - { if: escalate.error, then: [bot: No one came.] }
  pay: { type: flow agent, description: Pay the bill., examples: [pay the bill], steps: [call: send] }
  desk:
    type: ensemble agent
    contains: [pay]
    args: [pin: integer]
    steps: [{ ask: pin, text: PIN?, until: pin == 4321, tries: 9 }]
`;

test("no interruption carries a user past an ensemble's opening steps", async () => {
  fakeClock();
  const send = spy('');
  const talk = await talkTo(BANK, { tools: { send } });
  const interruptions = [
    () => talk.play(talk.conversation.notify('survey', {})),
    () => talk.send('I want to talk to a person'),
    () => talk.send('card'),
    () => talk.play(talk.conversation.reply('Hello.', { author: 'Ann' })),
    () => talk.play(talk.conversation.release({})),
    () => talk.send('5'),
    () => talk.send('I want to talk to a person'),
    () => talk.send('loan'),
    () => during(talk, 301),
  ];
  await talk.send('pay the bill');
  const waiting = [];
  for (const interrupt of interruptions) {
    await interrupt();
    waiting.push(talk.conversation.state.stack.at(-1)?.agent);
    await talk.send('pay the bill');
  }
  expect(waiting.join(' ')).toBe('survey person person person survey desk person person desk');
  expect(send.run).not.toHaveBeenCalled();
  await talk.send('4321');
  expect(send.run).toHaveBeenCalled();
});

test('a handler that runs before the start opens no member', async () => {
  const send = spy('');
  const talk = await talkTo(BANK, { tools: { send } });
  await talk.play(talk.conversation.notify('survey', {}));
  for (const text of ['pay the bill', '5', 'pay the bill']) await talk.send(text);
  expect(send.run).not.toHaveBeenCalled();
});

test("a handler's way to an agent does not lift its guard when it runs alone", async () => {
  const bot = `
    session: { ok: boolean }
    escalation: staff
    events: { due: { steps: [call: pay] } }
    pay: { type: flow agent, steps: [call: send] }
    wipe: { type: flow agent, steps: [call: send] }
    staff: { type: flow agent, requires: session.ok, steps: [call: wipe] }
    main: { requires: session.ok, steps: [call: pay] }`;
  for (const agent of ['pay', 'wipe']) {
    const send = spy('');
    const talk = await talkTo(bot, { tools: { send }, agent });
    await talk.send('go');
    expect(send.run).not.toHaveBeenCalled();
  }
});

test('nor does a hand-off by the agent for escalation', async () => {
  const send = spy('');
  const help = '  help: { type: llm agent, prompt: Help., uses: [escalate: { within: 5m }] }';
  const bot = BANK.replace('escalation: person', 'escalation: help') + help;
  const talk = await talkTo(`${bot}\n  main: { steps: [call: desk] }`, {
    tools: { send },
    api: 'openai',
  });
  await talk.start();
  talk.model.script(calls('hand_off', { agent: 'pay' }), 'Anything else?');
  await talk.send('I want to talk to a person');
  expect(JSON.stringify(talk.conversation.state.stack)).toContain('"isHeld":true');
  expect(send.run).not.toHaveBeenCalled();
});
