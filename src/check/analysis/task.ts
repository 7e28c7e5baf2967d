import type { Agent, CompiledBot } from '../../program/bot.ts';
import { effectsOf, successorsOf } from '../../program/effects.ts';
import type { Instruction } from '../../program/instruction.ts';

/** A step as one chain of calls reaches it, so that a subflow or flow returns to its own caller. */
export interface Visit {
  agent: Agent;
  index: number;
  step: Instruction;
  /** The calls that are under way, outermost first. */
  calls: Visit[];
  next: Visit[];
}

/** Flows that each call the next one twice would give a number of visits that doubles with each. */
const MAX_VISITS = 2000;
const MAX_DEPTH = 8;

/** The paths through a flow and the flows and subflows that it calls. Its first step comes first. */
export function visitsOf(root: Agent, bot: CompiledBot): Visit[] {
  const visits: Visit[] = [];
  const byCaller = new Map<Visit | undefined, Map<number, Visit>>();
  const visit = (agent: Agent, index: number, calls: Visit[]): Visit[] => {
    const known = byCaller.get(calls.at(-1)) ?? new Map<number, Visit>();
    byCaller.set(calls.at(-1), known);
    const step = agent.program[index];
    if (step && !known.has(index) && visits.length < MAX_VISITS && calls.length <= MAX_DEPTH) {
      const added: Visit = { agent, index, step, calls, next: [] };
      known.set(index, added);
      visits.push(added);
    }
    const found = known.get(index);
    return found ? [found] : [];
  };
  const after = (from: Visit): Visit[] => {
    const { agent, index, step, calls } = from;
    const { call, leadsTo } = effectsOf(step);
    const callee = call?.kind === 'agent' ? bot.agents.get(call.name) : undefined;
    if (call?.kind === 'subflow') return visit(agent, call.start, [...calls, from]);
    if (callee?.type === 'flow') return visit(callee, 0, [...calls, from]);
    if (leadsTo.length === 0) {
      const caller = calls.at(-1);
      return caller ? visit(caller.agent, caller.index + 1, caller.calls) : [];
    }
    const agentCalls = calls.slice(0, calls.findLastIndex(callsAgent) + 1);
    return successorsOf(step, index).flatMap((to) => {
      const leaves = 'leavesSubflows' in step && step.leavesSubflows && to === step.to;
      return visit(agent, to, leaves ? agentCalls : calls);
    });
  };
  visit(root, 0, []);
  for (const each of visits) each.next = after(each);
  return visits;
}

export function callsAgent({ step }: Visit): boolean {
  return effectsOf(step).call?.kind === 'agent';
}
