import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { loadBot, type Conversation, type Reply } from '../../src/index.ts';
import { during, fakeClock } from '../support/clock.ts';
import { folderWith } from '../support/folder.ts';

const YAML = `
escalation: person
events:
  news: { args: [n: integer], steps: [bot: "News \${n}."] }
  poll: { args: [likes: boolean], steps: [{ ask: likes, text: Do you like us? }] }
  cleared: { args: [amount: number] }
  nudge: { steps: [bot: Nudge.] }
pay:
  type: flow agent
  examples: [pay]
  args: [amount: number]
  steps:
    - ask: amount
    - { call: send, confirm: true }
    - { schedule: nudge, after: 2m }
    - { wait: cleared, args: { amount: amount }, within: 3m }
    - bot: Cleared.
hours: { type: flow agent, examples: [hours], steps: [bot: Nine to five.] }
person: { type: flow agent, steps: [{ escalate: support, within: 4m }] }
desk: { type: ensemble agent, contains: [pay, hours], exit: default }
`;

const WORDS = ['pay', 'pay', '5', '5', 'yes', 'yes', 'no', 'hours', 'human', 'blorp', 'cancel'];
const OTHERS = ['news', 'news', 'poll', 'cleared', 'take', 'reply', 'release', 'release', 'sleep'];
const moves = fc.array(fc.constantFrom(...WORDS, ...OTHERS), { minLength: 15, maxLength: 40 });

function play(conversation: Conversation, move: string, n: number): Promise<Reply> {
  if (move === 'news') return conversation.notify('news', { n });
  if (move === 'poll') return conversation.notify('poll');
  if (move === 'cleared') return conversation.notify('cleared', { amount: 5 });
  if (move === 'take') return conversation.takeOver('Ana');
  if (move === 'reply') return conversation.reply('yes', { author: 'Ana' });
  return move === 'release' ? conversation.release() : conversation.send(move);
}

test('whatever comes in whatever order, people, events and outcomes keep their rules', async () => {
  const send = { parameters: { type: 'object', properties: { amount: {} } }, run: () => null };
  const bot = await loadBot(folderWith({ 'agents.yml': YAML }), { env: {}, tools: { send } });
  onTestFinished(() => bot.close());
  await bot.conversation().send('hours');
  fakeClock();
  let payments = 0;

  const property = fc.asyncProperty(moves, async (list) => {
    const conversation = bot.conversation();
    const outcomes = new Map<string, string[]>();
    let isSilent = false;
    let isConfirming = false;
    let move = '';
    const faults: string[] = [];
    conversation.subscribe((event) => {
      if (event.type === 'escalation') isSilent = ['waiting', 'taken'].includes(event.status);
      if (event.type === 'error' || event.type === 'warning') faults.push(event.text);
      if (event.type === 'tool_call') {
        payments += 1;
        if (!['yes', 'pay'].includes(move) || !isConfirming) faults.push(`"${move}" paid`);
      }
      if (event.type === 'message' || event.type === 'confirmation') {
        if (isSilent && event.agent !== '') faults.push(`the bot said "${event.text}"`);
        isConfirming = event.type === 'confirmation';
      }
      for (const { id, outcome } of (event.type === 'end' && event.tasks) || [])
        outcomes.set(id, [...(outcomes.get(id) ?? []), ...(outcome ? [outcome] : [])]);
    });

    for (const [n, each] of [...list, 'release'].entries()) {
      move = each;
      if (move === 'sleep') await during({ conversation }, 150);
      else await play(conversation, move, n);
    }
    conversation.close();

    expect(faults.filter((text) => !text.startsWith('No model is set'))).toEqual([]);
    const news = conversation.messages
      .map(({ text }) => text)
      .filter((text) => text.startsWith('News'));
    expect(news).toEqual(list.flatMap((each, n) => (each === 'news' ? `News ${n}.` : [])));
    const { stack } = conversation.state;
    for (const [id, given] of outcomes) {
      const isOpen = stack.some(({ task }) => task?.id === id && !task.isEscalated);
      expect(given, `the outcomes of ${id}`).toHaveLength(isOpen ? 0 : 1);
    }
  });
  await fc.assert(property, { seed: 18, numRuns: Number(process.env.RUNS ?? 120) });
  expect(payments).toBeGreaterThan(5);
});
