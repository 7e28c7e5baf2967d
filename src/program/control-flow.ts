import { append, closure } from '../collections.ts';
import type { Span } from '../diagnostics/diagnostic.ts';
import { delegatesOf, otherwiseAgentOf, type Agent, type CompiledBot } from './bot.ts';
import { calleesOf, effectsOf, successorsOf, variablesIn, workOf } from './effects.ts';
import type { Expression } from './expression.ts';
import { fixedArgumentsOf } from './hidden.ts';
import type { Argument, Instruction } from './instruction.ts';

/** Where control goes next without entering a subflow that the instruction calls. */
export function stepsAfter(instruction: Instruction, index: number): number[] {
  const isSubflowCall = effectsOf(instruction).call?.kind === 'subflow';
  return isSubflowCall ? [index + 1] : successorsOf(instruction, index);
}

/** The indexes of the instructions that control can reach from these. */
export function reachable({ program }: Agent, starts: number[]): Set<number> {
  return closure(starts, (index) => {
    const instruction = program[index];
    return instruction ? successorsOf(instruction, index) : [];
  });
}

/** A step and, if it calls a subflow, all the steps that the call can lead to. */
export function withSubflow(agent: Agent, step: Instruction): Instruction[] {
  const { call } = effectsOf(step);
  if (call?.kind !== 'subflow') return [step];
  return [step, ...[...reachable(agent, [call.start])].flatMap((at) => agent.program[at] ?? [])];
}

/** For each `return` that can end a called subflow, the indexes of the steps after the calls. */
export function returnSitesOf(program: Instruction[]): Map<number, number[]> {
  const afterCalls = new Map<number, number[]>();
  for (const [index, step] of program.entries()) {
    const { call } = effectsOf(step);
    if (call?.kind === 'subflow') append(afterCalls, call.start, index + 1);
  }
  const returnSites = new Map<number, number[]>();
  for (const [start, sites] of afterCalls) {
    const subflow = closure([start], (at) => {
      const step = program[at];
      return step && !alwaysLeavesSubflows(step) ? stepsAfter(step, at) : [];
    });
    for (const at of subflow) {
      if (program[at]?.op === 'return') for (const site of sites) append(returnSites, at, site);
    }
  }
  return returnSites;
}

function alwaysLeavesSubflows(step: Instruction): boolean {
  return step.op === 'jump' && step.leavesSubflows && !step.tries;
}

/** The tools that an instruction may call. An agent that is used as a tool is among them. */
export function toolsCalledBy(step: Instruction, agent: Agent): string[] {
  return step.op === 'work' ? toolsOf(agent) : calleesOf([step], 'tool');
}

/** The tools that an agent does its own work with. */
export function toolsOf(agent: Agent): string[] {
  return workOf(agent).uses.map(({ tool }) => tool);
}

/** The agents that can get the conversation while the agent is at this instruction. */
export function agentsStartedBy(step: Instruction, agent: Agent): string[] {
  const { call, wait } = effectsOf(step);
  if (call?.kind === 'agent') return [call.name, ...delegatesOf(agent)];
  return wait && !wait.leavesMessage ? delegatesOf(agent) : [];
}

/** The agents that an instruction uses without giving them the conversation. */
export function agentsConsultedBy(
  step: Instruction,
  agent: Agent,
  tools: CompiledBot['tools'],
): string[] {
  // A script's `run` stands for a function, not an agent.
  if (agent.type === 'script') return [];
  return [
    ...toolsCalledBy(step, agent).filter((name) => tools.get(name)?.origin.kind === 'agent'),
    ...(step.op === 'work' ? workOf(agent).knowledge : []),
  ];
}

/** Every agent that this one calls, consults, delegates to or has run first. */
export function agentsUsedBy(agent: Agent, tools: CompiledBot['tools']): string[] {
  return [
    ...calleesOf(agent.program, 'agent'),
    ...agent.program.flatMap((step) => agentsConsultedBy(step, agent, tools)),
    ...delegatesOf(agent),
    ...[otherwiseAgentOf(agent) ?? []].flat(),
  ];
}

interface Assignment {
  variable: string;
  value: Expression;
}

/** The variables that an instruction gives the value of an expression, a callee's args included. */
export function assignmentsOf(step: Instruction, agent: Agent, bot: CompiledBot): Assignment[] {
  const { writes, call } = effectsOf(step);
  const own = writes.filter((write) => write.kind === 'value');
  if (!call || call.kind === 'tool') return own;
  const callee = call.kind === 'agent' ? bot.agents.get(call.name) : agent;
  return [...own, ...passedTo(callee, call.args)];
}

/** Each place where an agent gives one variable a value that is made from another. */
export function copiesIn(
  agent: Agent,
  bot: CompiledBot,
): { from: string; to: string; span: Span }[] {
  const assigned = agent.program.flatMap((step) => assignmentsOf(step, agent, bot));
  const passed = (agent.type === 'llm' ? agent.uses : []).flatMap((use) => {
    const isAgent = agent.type === 'llm' && bot.tools.get(use.tool)?.origin.kind === 'agent';
    return isAgent ? passedTo(bot.agents.get(use.tool), fixedArgumentsOf(bot, agent, use)) : [];
  });
  const members = agent.type === 'ensemble' ? agent.members : [];
  return [
    ...[...assigned, ...passed].flatMap(({ variable, value }) =>
      variablesIn(value).map((from) => ({ from, to: variable, span: value.span })),
    ),
    ...members.flatMap(({ copies, span }) => copies.map((copy) => ({ ...copy, span }))),
  ];
}

function passedTo(callee: Agent | undefined, args: Argument[]): Assignment[] {
  return args.flatMap(({ name, value }) => {
    const arg = callee?.args.find((each) => each.name === name);
    return arg ? [{ variable: arg.variable, value }] : [];
  });
}
