import { append, closure } from '../collections.ts';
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
