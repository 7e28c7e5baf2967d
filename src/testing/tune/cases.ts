import { createHash } from 'node:crypto';
import type { Agent, CompiledBot } from '../../program/bot.ts';
import { calleesOf } from '../../program/effects.ts';
import type { Expectation, Test } from '../format/test.ts';
import type { PromptSite } from './target.ts';

export interface CaseSplit<Case = Test> {
  training: Case[];
  heldOut: Case[];
}

/** Halves that depend on the seed and the names alone. */
export function split<Case extends { name: string }>(cases: Case[], seed: number): CaseSplit<Case> {
  const order = shuffled(cases, seed, ({ name }) => name);
  const half = Math.ceil(order.length / 2);
  return { training: order.slice(0, half), heldOut: order.slice(half) };
}

export function shuffled<Item>(
  items: Item[],
  seed: number | string,
  nameOf: (item: Item) => string,
): Item[] {
  const rankOf = (item: Item): Buffer =>
    createHash('sha256')
      .update(`${seed} ${nameOf(item)}`)
      .digest();
  return items
    .map((item) => ({ item, rank: rankOf(item) }))
    .sort((a, b) => a.rank.compare(b.rank))
    .map(({ item }) => item);
}

/**
 * Whether a test starts at, or has an expectation about, the site's agent or an agent that calls it.
 * An ensemble's members don't count, since routing needs a model.
 */
export function exercises(test: Test, site: PromptSite, bot: CompiledBot): boolean {
  if (test.setup.offline) return false;
  const expectations = test.turns.flatMap((turn) => turn.expectations);
  const reached = new Set([
    test.setup.agent ?? bot.start,
    ...expectations.flatMap((each) => agentsIn(each, bot)),
  ]);
  for (const name of reached) {
    const agent = bot.agents.get(name);
    if (!agent || Object.hasOwn(test.setup.agents, name)) continue;
    if (name === site.agent.name) return true;
    for (const callee of namesCalledBy(agent)) reached.add(callee);
  }
  return false;
}

/** Assumes one model call for each message, each expected tool call and each `judge`. */
export function estimateCalls(tests: Test[]): number {
  const counts = tests.flatMap(({ turns, always }) =>
    turns.map(({ expectations }) =>
      [...expectations, ...always].reduce(
        (sum, each) => sum + (each.kind === 'calls' ? each.calls.length : +(each.kind === 'judge')),
        1,
      ),
    ),
  );
  return counts.reduce((sum, count) => sum + count, 0);
}

function agentsIn(expectation: Expectation, { agents }: CompiledBot): string[] {
  const callersOf = (tool: string): string[] =>
    [...agents.values()]
      .filter((each) => namesCalledBy(each).includes(tool))
      .map(({ name }) => name);
  if (expectation.kind === 'agent') return [expectation.name];
  if (expectation.kind === 'args') return expectation.name.split('.').slice(0, -1);
  if (expectation.kind === 'confirms') return callersOf(expectation.call.tool);
  return expectation.kind === 'calls'
    ? expectation.calls.flatMap(({ tool }) => callersOf(tool))
    : [];
}

function namesCalledBy(agent: Agent): string[] {
  return [
    ...(agent.type === 'llm' ? agent.uses.map(({ tool }) => tool) : []),
    ...calleesOf(agent.program, 'agent'),
    ...calleesOf(agent.program, 'tool'),
  ];
}
