import type { CompiledBot } from '../program/bot.ts';
import { isIdle, type Exchange } from './conversation.ts';
import type { Expectation, ExpectedCall, Setup, Test } from './format/test.ts';
import { observe } from './observe.ts';
import { withoutSession } from './trust/hide.ts';

/** A test that makes the same moves, and expects what happened. */
export function testOf(
  bot: CompiledBot,
  name: string,
  setup: Setup,
  exchanges: Pick<Exchange, 'move' | 'events'>[],
): Test {
  // A session's id may be another in each run.
  const stable = ({ tool, args }: ExpectedCall): ExpectedCall => ({
    tool,
    args: withoutSession(bot, args),
  });
  const turns = exchanges
    .filter((each) => !isIdle(each))
    .map(({ move, events }) => {
      const { messages, calls, confirmations, refusals, errors, hasEnded } = observe(events);
      const expectations: Expectation[] = [];
      if (calls.length > 0) expectations.push({ kind: 'calls', calls: calls.map(stable) });
      expectations.push({ kind: 'says', messages });
      for (const call of confirmations) expectations.push({ kind: 'confirms', call: stable(call) });
      for (const { tool } of refusals)
        expectations.push({ kind: 'refuses', call: { tool, args: {} } });
      // Its first sentence, since a remedy may name what belongs to this machine.
      for (const text of errors.slice(0, 1))
        expectations.push({ kind: 'error', text: text.split('. ')[0] ?? text });
      const change = events.findLast((event) => event.type === 'escalation');
      if (change?.status === 'waiting')
        expectations.push({ kind: 'escalated', to: change.queue ?? true });
      else if (change) expectations.push({ kind: 'escalated', to: change.status === 'taken' });
      if (hasEnded) expectations.push({ kind: 'ends', ends: true });
      return { move, model: [], expectations };
    });
  return { name, setup, turns, always: [] };
}
