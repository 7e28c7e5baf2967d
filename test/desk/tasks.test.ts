import { expect, onTestFinished, test, vi } from 'vitest';
import { loadBot, openStore } from '../../src/index.ts';
import { folderWith } from '../support/folder.ts';
import { startProvider } from '../support/provider.ts';
import { talkTo } from '../support/talk.ts';

const BOT = `
  main: { steps: [call: desk] }
  desk: { type: ensemble agent, contains: [pay, size, crash, person, faq] }
  pay:
    type: flow agent
    description: Pay a bill.
    examples: [pay]
    steps: [call: amount_of, bot: Paid.]
  amount_of:
    type: flow agent
    args: [amount: number]
    steps: [{ ask: amount, tries: 2 }]
  size:
    type: flow agent
    description: Choose a size.
    examples: [size]
    steps: [bot: Which size?, user, bot: Noted.]
  crash: { type: flow agent, description: Crash., examples: [crash], steps: [call: boom] }
  person: { type: flow agent, description: A person., examples: [person], steps: [escalate: x] }
  faq: { type: kb agent, faq: [{ q: When are you open?, a: At nine. }] }
`;

async function endsOf(texts: string[]) {
  const talk = await talkTo(BOT, { tools: { boom: () => Promise.reject(new Error('down')) } });
  const ends = [];
  for (const text of texts) {
    const turn = text === 'RELEASE' ? talk.conversation.release() : talk.conversation.send(text);
    ends.push((await talk.play(turn)).events.find((event) => event.type === 'end')!);
  }
  return ends;
}

test.each([
  [['pay', '5'], ['pay completed']],
  [['pay', 'cancel'], ['pay cancelled at amount_of › ask: amount']],
  [['pay', 'blorp', 'zzgh'], ['pay gave_up at amount_of › ask: amount']],
  [['crash'], ['crash failed at call: boom']],
  [['When are you open?'], ['faq completed']],
  [['pay', 'size', 'pay'], ['size abandoned at user: Which size?']],
  [
    ['pay', 'person', 'RELEASE', '5'],
    ['pay escalated at amount_of › ask: amount', 'person escalated at escalate: x'],
  ],
])('%j gives each task one outcome: %j', async (texts, expected) => {
  const outcomes = (await endsOf(texts))
    .flatMap(({ tasks = [] }) => tasks.filter(({ outcome }) => outcome))
    .map(({ agent, outcome, step }) => `${agent} ${outcome}${step ? ` at ${step}` : ''}`);
  expect(outcomes).toEqual(expected);
});

test('an open task keeps its id, and the next run has another', async () => {
  const ids = (await endsOf(['pay', 'blorp', '5', 'pay'])).map(({ tasks }) => tasks![0]!.id);
  expect(new Set(ids.slice(0, 3)).size).toBe(1);
  expect(ids[3]).not.toBe(ids[0]);
});

test('a turn names a message that nothing understood, but not small talk', async () => {
  const ends = await endsOf(['hello', 'blorp', 'thanks', 'pay', 'zzgh', '5']);
  expect(ends.flatMap(({ misunderstood }) => misunderstood ?? [])).toEqual(['blorp', 'zzgh']);
});

test.for([
  ['Try the sencha.', 'completed'],
  ['Green or black?', 'abandoned'],
])('silence after an llm agent has said %j makes its task %s', async ([text, outcome]) => {
  const model = await startProvider();
  model.script({ text });
  const folder = folderWith({ 'agents.yml': 'main: { type: llm agent, prompt: Advise. }' });
  const bot = await loadBot(folder, { env: model.env.openai });
  const store = await openStore(':memory:', { bots: [bot], abandonAfter: 1 });
  onTestFinished(() => store.close().then(() => bot.close()));
  await (await store.conversation({ bot: bot.name, id: 'ann' })).send('Which tea?');
  await vi.waitFor(
    async () => {
      const found = [];
      for await (const { id } of store.list({ bot: bot.name, outcome })) found.push(id);
      expect(found).toEqual(['ann']);
    },
    { timeout: 10_000, interval: 200 },
  );
});
