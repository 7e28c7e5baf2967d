import { expect, test } from 'vitest';
import { openTestFile } from '../../src/testing/run-file.ts';
import { loadSuite } from '../../src/testing/suite.ts';
import { folderWith } from '../support/folder.ts';
import { talkTo } from '../support/talk.ts';

const NONE = 'None of these';
const LONG = 'Stop a card that was lost or stolen, so that no one can pay with it.';
const TITLES = ['Block a card', 'Order a card.', 'Where is my card?', 'Card pin', 'Questions'];

const CARDS = `
main:
  type: ensemble agent
  contains: [block, order, track, card_pin, questions]
block:
  type: flow agent
  title: Block a card
  description: ${LONG}
  steps: [bot: Blocked.]
order:
  type: flow agent
  description: Order a card. It is sent to the address that we have on file.
  args: [name]
  steps:
    - ask: name
      text: What name goes on it?
    - bot: Ordered for \${name}.
track:
  type: flow agent
  description: Tell the customer how far a card that was ordered has come.
  examples: [Track card 12, Where is my card?]
  steps: [bot: On its way.]
card_pin:
  type: flow agent
  steps: [bot: See the app.]
questions:
  type: kb agent
  faq: [{ q: When are you open?, a: Always. }]
`;

test.each(['what can you do?', 'help', 'what are my options'])(
  '"%s" is answered with short titles, and no model call',
  async (text) => {
    const chat = await talkTo(CARDS, { api: 'openai' });
    expect(await chat.send(text)).toMatchObject({
      text: 'I can help with these:',
      buttons: TITLES,
      modelCalls: 0,
    });
    expect((await chat.send('/click: Order a card.')).text).toBe('What name goes on it?');
  },
);

test('help in the middle of a task leaves its question open', async () => {
  const chat = await talkTo(CARDS);
  await chat.send('I want to order a card');
  expect((await chat.send('help')).buttons).toContain('Block a card');
  expect(await chat.says(`/click: ${NONE}`)).toEqual(['What name goes on it?']);
  await chat.send('help');
  expect(await chat.says('Ann Lee')).toEqual(['Ordered for Ann Lee.']);
});

test("a kb agent's title leads to its questions", async () => {
  const chat = await talkTo(CARDS);
  await chat.send('help');
  expect((await chat.send('Questions')).buttons).toEqual(['When are you open?']);
  expect(await chat.says('/click: When are you open?')).toEqual(['Always.']);
});

test("the author's own help comes first", async () => {
  const chat = await talkTo(CARDS.replace('When are you open?', 'What can you do?'));
  expect(await chat.says('so what can you do for me')).toEqual(['Always.']);
});

test('members that are described alike get titles that differ', async () => {
  const alike = CARDS.replace(/^ {2}title: .*\n/m, '').replace(
    /description: .*/g,
    'description: Cards',
  );
  const { buttons } = await (await talkTo(alike)).send('help');
  expect(buttons?.slice(0, 3)).toEqual(['Block', 'Order', 'Where is my card?']);
});

test('an offer can be turned down', async () => {
  const chat = await talkTo(CARDS);
  await chat.send('card');
  expect(await chat.says('none of these')).toEqual(['How can I help?']);
});

test('a test may still expect a description as a button, and click it', async () => {
  const tests = `
tests:
  - name: asks first
    turns:
      - user: do not block it
        buttons: ["${LONG}"]
      - click: "${LONG}"
        says: Blocked.
`;
  const folder = folderWith({ 'agents.yml': CARDS, 'cards.test.yml': tests });
  const { runnable, files } = await loadSuite(folder, { env: {} });
  const player = await openTestFile(runnable, files[0]!, 'replay');
  expect((await player.play(files[0]!.tests[0]!)).failures).toEqual([]);
});

test('a flow may have a subflow named title', async () => {
  const chat = await talkTo(`
    main:
      steps: [call: title]
      title: [bot: Dr.]
  `);
  expect((await chat.start()).text).toBe('Dr.');
});
