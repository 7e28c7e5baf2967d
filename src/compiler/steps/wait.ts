import type { Instruction } from '../../program/instruction.ts';
import { emit, type StepKind } from './builder.ts';

export const waitStep: StepKind = {
  key: 'user',
  options: [],
  compile({ span }, builder) {
    const wait = emit(builder, { op: 'wait', leavesMessage: false, span });
    const next = builder.program.length;
    builder.pending.push(() => {
      wait.leavesMessage = startsOwnWork(builder.program, next);
    });
  },
};

function startsOwnWork(program: Instruction[], index: number): boolean {
  const instruction = program[index];
  // Implied jumps only go forwards, so this ends.
  if (instruction?.op === 'jump' && instruction.implied)
    return startsOwnWork(program, instruction.to);
  return instruction?.op === 'work';
}
