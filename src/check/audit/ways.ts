import { closure, memo } from '../../collections.ts';
import { delegatesOf, otherwiseAgentOf, type Agent, type CompiledBot } from '../../program/bot.ts';
import { agentsConsultedBy, agentsStartedBy } from '../../program/control-flow.ts';
import { effectsOf, successorsOf } from '../../program/effects.ts';
import type { Expression } from '../../program/expression.ts';
import type { Instruction } from '../../program/instruction.ts';
import { all, any, implies, not, type Condition } from '../trust/conditions.ts';
import { inflowsIn } from '../trust/inflow.ts';
import type { Origins } from '../trust/origins.ts';
import { conditionFor } from '../trust/worlds.ts';

/* The tests that a conversation must pass to get to an agent or a step. */

export interface Ways {
  toAgent: (agent: Agent) => Condition;
  /** Each `requires` on the way, and each `if` whose values no user or model can choose. */
  toCall: (agent: Agent, step: Instruction) => Condition;
  /** Those, and its own agent's other tests, and the calls that must succeed. They are how a user signs in. */
  toWrite: (agent: Agent, step: Instruction) => Condition;
  /** All that must pass in its own agent. */
  within: (agent: Agent, step: Instruction) => Condition;
  /** What those tests read. */
  testedBefore: (agent: Agent, step: Instruction, which: 'all' | 'trusted') => Expression[];
}

/** The tests on one path, in order. */
type Way = Condition[];

interface Gate {
  condition: Condition;
  reads: Expression;
  isTrusted: boolean;
  /** The steps that can be reached without passing it. */
  bypassing: Set<Instruction>;
}

/** Past this many, only what all the ways to an agent have in common is kept. */
const MAX_WAYS = 16;

export function waysIn(bot: CompiledBot, origins: Origins): Ways {
  const gatesOf = memo((agent: Agent) => gatesIn(agent, bot, origins));
  const gatesTo = (agent: Agent, step: Instruction, isAll: boolean): Gate[] =>
    gatesOf(agent).filter(
      ({ isTrusted, bypassing }) => (isAll || isTrusted) && !bypassing.has(step),
    );
  const passed = (agent: Agent, step: Instruction, isAll: boolean): Way =>
    gatesTo(agent, step, isAll).map(({ condition }) => condition);

  const ways = new Map<Agent, Way[]>();
  const queue: Agent[] = [];
  const add = (name: string | undefined, before: Way): void => {
    const agent = name === undefined ? undefined : bot.agents.get(name);
    if (!agent) return;
    const way = extended(before, agent.guard ? [conditionFor(agent.guard.requires)] : []);
    const known = ways.get(agent) ?? [];
    if (known.some((each) => isWithin(each, way))) return;
    const kept = [...known.filter((each) => !isWithin(way, each)), way];
    const common = way.filter((test) => kept.every((each) => isWithin([test], each)));
    ways.set(agent, kept.length > MAX_WAYS ? [common] : kept);
    queue.push(agent);
  };
  // These are under no guard of the agent that they interrupt, and wait for no ensemble's steps.
  for (const event of bot.events) add(event, []);
  for (const way of waysToEscalation(bot)) add(bot.escalation?.agent, way);
  // The host can run an agent that nothing else starts.
  for (const root of [bot.start, ...bot.agents.keys()]) {
    const first = bot.agents.get(root);
    if (first && (root === bot.start || !ways.has(first))) add(root, []);
    for (const agent of queue) {
      // Each of these runs as a task of its own, under no other agent's guard.
      add(otherwiseAgentOf(agent), []);
      if ('exit' in agent && agent.exit?.kind === 'agent') add(agent.exit.agent, []);
      for (const step of agent.program) {
        const names = [
          ...agentsStartedBy(step, agent),
          ...agentsConsultedBy(step, agent, bot.tools),
        ];
        for (const way of names.length > 0 ? (ways.get(agent) ?? []) : []) {
          const here = extended(way, passed(agent, step, false));
          for (const name of names) add(name, here);
        }
      }
    }
    queue.length = 0;
  }

  const through = (agent: Agent, tests: Way): Condition =>
    any((ways.get(agent) ?? []).map((way) => all(extended(way, tests))));
  return {
    toAgent: (agent) => through(agent, []),
    toCall: (agent, step) => through(agent, passed(agent, step, false)),
    toWrite: (agent, step) => through(agent, passed(agent, step, true)),
    within: (agent, step) => all(extended([], passed(agent, step, true))),
    testedBefore: (agent, step, which) =>
      gatesTo(agent, step, which === 'all').map(({ reads }) => reads),
  };
}

/** As a member it is under its own ensemble's guard, however that was reached. */
function waysToEscalation({ agents, escalation }: CompiledBot): Way[] {
  if (!escalation) return [];
  const owners = [...agents.values()].filter((each) =>
    delegatesOf(each).includes(escalation.agent),
  );
  const ways = owners.map(({ guard }) => (guard ? [conditionFor(guard.requires)] : []));
  return ways.length > 0 ? ways : [[]];
}

function isWithin(tests: Way, way: Way): boolean {
  const keys = way.map((test) => JSON.stringify(test));
  return tests.every((test) => keys.includes(JSON.stringify(test)));
}

/** A test that a later one contradicts was about a value that has changed since. */
function extended(way: Way, tests: Way): Way {
  return tests.reduce(
    (before, test) =>
      isWithin([test], before)
        ? before
        : [...before.filter((earlier) => !implies(earlier, not(test), new Map())), test],
    way,
  );
}

function gatesIn({ program }: Agent, bot: CompiledBot, origins: Origins): Gate[] {
  const gate = (
    at: number,
    to: number,
    condition: Condition,
    reads: Expression,
    isTrusted: boolean,
  ): Gate => {
    const reached = closure([0], (index) => {
      const step = program[index];
      const following = step ? successorsOf(step, index) : [];
      return index === at ? following.toSpliced(following.lastIndexOf(to), 1) : following;
    });
    const bypassing = new Set([...reached].flatMap((index) => program[index] ?? []));
    return { condition, reads, isTrusted, bypassing };
  };
  return program.flatMap((step, at): Gate[] => {
    const { condition, call } = effectsOf(step);
    if (call && !call.tested) {
      const { span } = step;
      const success: Expression = {
        kind: 'index',
        object: { kind: 'result', of: call.result, span },
        key: { kind: 'literal', value: 'success', span },
        span,
      };
      // Only a person or an event ends such a wait. The steps that schedule one are listed as triggers.
      const isTrusted = call.kind === 'person' || call.kind === 'event';
      return [gate(at, at + 1, conditionFor(success), success, isTrusted)];
    }
    if (!condition || (step.op === 'ask' && step.optional)) return [];
    const parties = origins.partiesOf(inflowsIn(condition, '', bot));
    const isTrusted = !parties.includes('user') && !parties.includes('model');
    const test = conditionFor(condition);
    // A branch whose tries are used up is passed over even if its condition holds.
    const hasElse = step.op === 'branch' && step.tries === undefined;
    return [
      gate(at, at + 1, test, condition, isTrusted),
      ...(hasElse ? [gate(at, step.otherwise, not(test), condition, isTrusted)] : []),
    ];
  });
}
