import type { Span } from '../../diagnostics/diagnostic.ts';
import type { Instruction } from '../../program/instruction.ts';
import type { Scope } from '../scope.ts';
import type { MappingEntry, Node, Scalar } from '../yaml/node.ts';

/** An agent's program while it is being laid out. */
export interface Builder {
  scope: Scope;
  program: Instruction[];
  labels: Map<string, JumpTarget>;
  subflows: Map<string, JumpTarget>;
  /** Where the next instruction stands, which its id and ordinal are made from. */
  place: { subflow?: string; label?: string };
  /** How many instructions have had each ordinal's stem so far. */
  occurrences: Map<string, number>;
  /** Callbacks to run once every label and subflow has an index. */
  pending: (() => void)[];
  compileBlock: (items: Node[]) => void;
}

export interface JumpTarget {
  index: number;
  isInSubflow: boolean;
  span: Span;
}

/** One item of a list of steps. */
export interface WrittenStep {
  /** The key that says what kind of step it is, or the bare word. */
  key: Scalar;
  value?: Node;
  /** All of its keys. */
  entries: ReadonlyMap<string, MappingEntry>;
  /** From the key to the end of its value, or the key alone where that holds more steps. */
  span: Span;
}

/** A kind of step. To add one, write its file, list it in `block.ts`, and add its keys to the schema. */
export interface StepKind {
  key: string;
  /** The other keys that it may have. */
  options: string[];
  /** `following` holds the rest of the block, the next step last. A step may take some for itself. */
  compile: (step: WrittenStep, builder: Builder, following: WrittenStep[]) => void;
}

type InstructionDraft<Each = Instruction> = Each extends Instruction
  ? Omit<Each, 'id' | 'ordinal'>
  : never;

/** Adds an instruction. `key` goes into its id, so it must not depend on the wording of a message. */
export function emit<Op extends Instruction['op']>(
  builder: Builder,
  draft: { op: Op } & InstructionDraft,
  key = '',
): { op: Op } & Instruction {
  const { subflow = '', label = '' } = builder.place;
  const kind = key === '' ? draft.op : `${draft.op}:${key}`;
  const stem = `${subflow}/${label}/${kind}`;
  const occurrence = (builder.occurrences.get(stem) ?? 0) + 1;
  builder.occurrences.set(stem, occurrence);
  const instruction = { id: `${subflow}/${kind}`, ordinal: `${stem}#${occurrence}`, ...draft };
  builder.program.push(instruction);
  return instruction;
}

export function option(step: WrittenStep, key: string): Node | undefined {
  return step.entries.get(key)?.value;
}
