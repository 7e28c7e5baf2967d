import { expect, onTestFinished, test } from 'vitest';
import { loadBot } from '../../src/index.ts';

const PIN = '{ ask: pin, text: PIN?, until: pin == 7 }';
const RESTARTED = 'I was updated just now, so we need to start that again.';
const flow = (name: string, steps: string, more = '') =>
  `${name}: { type: flow agent, args: [pin: integer, sum: integer], steps: [${steps}]${more} }\n`;
const ASK = '{ ask: sum, text: How much? }';
const pay = (steps = `${ASK}, bot: Paid.`) => flow('pay', steps, ', examples: [Pay my bill]');
const HOURS = flow(
  'hours',
  '{ ask: sum, text: Which branch? }, bot: At nine.',
  ', examples: [Opening hours]',
);
const desk = (rest = 'contains: [pay, hours]') =>
  `desk: { type: ensemble agent, ${rest} }\n${HOURS}`;
const OPENS = desk('steps: [call: greet], contains: [pay, hours]');
const VAULT = `${desk('contains: [vault, hours]')}vault: { type: ensemble agent, args: [pin: integer], steps: [${PIN}], contains: [pay] }\n${pay()}`;
const subflow = (main: string, steps: string) => pay(`${main}, end, begin: part, ${steps}, end`);

async function talk(yaml: string, messages: string[], state?: object) {
  const bot = await loadBot({ yaml }, { env: {} });
  onTestFinished(() => bot.close());
  const conversation = bot.conversation({ state: state && JSON.parse(JSON.stringify(state)) });
  const replies = [];
  for (const message of messages)
    replies.push((await conversation.send(message)).text.replace(/\n+/g, ' '));
  return { replies, state: conversation.state };
}

test.for([
  ['above its place', desk() + pay(), desk() + pay(`${PIN}, ${ASK}, bot: Paid.`)],
  [
    'in an agent that it has called',
    desk() + pay(`call: greet, ${ASK}, bot: Paid.`) + flow('greet', 'bot: Hi.'),
    desk() + pay(`call: greet, ${ASK}, bot: Paid.`) + flow('greet', PIN),
  ],
  [
    'in a subflow that it has called',
    desk() + subflow(`call: part, ${ASK}, bot: Paid.`, 'bot: Hi.'),
    desk() + subflow(`call: part, ${ASK}, bot: Paid.`, PIN),
  ],
  [
    'on the way to its subflow',
    desk() + subflow('next: part', `${ASK}, bot: Paid.`),
    desk() + subflow(`${PIN}, next: part`, `${ASK}, bot: Paid.`),
  ],
  [
    "in what its ensemble's steps call",
    OPENS + pay() + flow('greet', 'bot: Hi.'),
    OPENS + pay() + flow('greet', PIN),
  ],
  ['in a new ensemble around it', desk() + pay(), VAULT],
])('a task takes a step that an edit has added %s', async ([, before, after]) => {
  const { state } = await talk(before!, ['Pay my bill']);
  const { replies } = await talk(after!, ['5', '7', '5'], state);
  expect(replies).toEqual([`${RESTARTED} PIN?`, 'How much?', 'Paid.']);
});

test('an idle conversation takes the steps of a new start', async () => {
  const { state } = await talk(desk() + pay(), ['Opening hours', '1']);
  const after = flow('main', `${PIN}, call: desk`) + desk() + pay();
  expect((await talk(after, ['Pay my bill'], state)).replies).toEqual([`${RESTARTED} PIN?`]);
});

test('a request that waited goes through the ensemble that its member has moved to', async () => {
  const { state } = await talk(desk() + pay(), ['Opening hours and then pay my bill']);
  expect((await talk(VAULT, ['1', '7'], state)).replies).toEqual(['At nine. PIN?', 'How much?']);
});

test('a callee that is reworded, or lies ahead, starts nothing again', async () => {
  const bot = (greeting: string, last: string) =>
    OPENS + pay(`${ASK}, call: last`) + flow('greet', greeting) + flow('last', last);
  const { state } = await talk(bot('bot: Hi.', 'bot: Paid.'), ['Pay my bill']);
  expect((await talk(bot('bot: Hello., bot: Welcome.', PIN), ['5'], state)).replies).toEqual([
    'PIN?',
  ]);
});
