import { append, closure } from '../collections.ts';
import type { Agent, CompiledBot } from './bot.ts';
import { successorsOf } from './effects.ts';
import type { Instruction } from './instruction.ts';

/** Where control goes next without entering a subflow that it calls. */
export function stepsAfter(instruction: Instruction, index: number): number[] {
  return instruction.op === 'callSubflow' ? [index + 1] : successorsOf(instruction, index);
}

/** For each `return` that can end a called subflow, the steps after the calls. */
export function comebacksOf(program: Instruction[]): Map<number, number[]> {
  const afterCalls = new Map<number, number[]>();
  for (const [index, call] of program.entries()) {
    if (call.op === 'callSubflow') append(afterCalls, call.to, index + 1);
  }
  const comebacks = new Map<number, number[]>();
  for (const [start, places] of afterCalls) {
    const subflow = closure([start], (at) => {
      const step = program[at];
      return step && !alwaysLeaves(step) ? stepsAfter(step, at) : [];
    });
    for (const at of subflow) {
      if (program[at]?.op === 'return') for (const place of places) append(comebacks, at, place);
    }
  }
  return comebacks;
}

function alwaysLeaves(step: Instruction): boolean {
  return step.op === 'jump' && step.leavesSubflows && !step.tries;
}

/** The agents that an instruction turns to without giving them the conversation. */
export function agentsConsultedBy(
  step: Instruction,
  agent: Agent,
  tools: CompiledBot['tools'],
): string[] {
  const isAgent = (name: string): boolean => tools.get(name)?.origin.kind === 'agent';
  if (step.op === 'callTool') return [step.tool].filter(isAgent);
  if (step.op !== 'work' || agent.type !== 'llm') return [];
  return [...agent.uses.map(({ tool }) => tool).filter(isAgent), ...agent.knowledge];
}

/** The indexes of the instructions that control can come to from these. */
export function reachable({ program }: Agent, starts: number[]): Set<number> {
  return closure(starts, (index) => {
    const instruction = program[index];
    return instruction ? successorsOf(instruction, index) : [];
  });
}

/** A step and, if it calls a subflow, all the steps that the call can lead to. */
export function withSubflow(agent: Agent, step: Instruction): Instruction[] {
  if (step.op !== 'callSubflow') return [step];
  return [step, ...[...reachable(agent, [step.to])].flatMap((at) => agent.program[at] ?? [])];
}
