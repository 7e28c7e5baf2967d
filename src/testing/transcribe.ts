import type { Exchange } from './conversation.ts';
import type { Expectation, Setup, Test } from './format/test.ts';
import { observe } from './observe.ts';

/** A test that makes the same moves, and expects what happened. */
export function testOf(
  name: string,
  setup: Setup,
  exchanges: Pick<Exchange, 'move' | 'events'>[],
): Test {
  const turns = exchanges.map(({ move, events }) => {
    const { messages, calls, confirmations, errors, hasEnded } = observe(events);
    const expectations: Expectation[] = [];
    if (calls.length > 0) expectations.push({ kind: 'calls', calls });
    expectations.push({ kind: 'says', messages });
    for (const call of confirmations) expectations.push({ kind: 'confirms', call });
    // Its first sentence, since a remedy may name what belongs to this machine.
    for (const text of errors.slice(0, 1))
      expectations.push({ kind: 'error', text: text.split('. ')[0] ?? text });
    if (hasEnded) expectations.push({ kind: 'ends', ends: true });
    return { move, model: [], expectations };
  });
  return { name, setup, turns, always: [] };
}
