import type { Span } from '../../diagnostics/diagnostic.ts';
import type { Instruction } from '../../program/instruction.ts';
import type { Scope } from '../scope.ts';
import { compileBlock } from './block.ts';
import { emit, type Builder } from './builder.ts';
import { placeLabel } from './label.ts';
import type { Section, Sections } from './sections.ts';
import { markTested } from './tested.ts';

/** What an agent does when its steps have run out. */
export type Ending = 'return' | 'converse' | 'route' | 'answer';

/** Lays out an agent's steps, its ending, and then its subflows. */
export function compileProgram(
  agent: { steps: Sections; subflows: ReadonlyMap<string, Section>; span: Span },
  ending: Ending,
  scope: Scope,
): Instruction[] {
  const builder: Builder = {
    scope,
    program: [],
    labels: new Map(),
    subflows: new Map(),
    place: {},
    occurrences: new Map(),
    pending: [],
    compileBlock: (items) => compileBlock(items, builder),
  };
  if (agent.steps.name) placeLabel(agent.steps.name, builder);
  compileBlock(agent.steps.items, builder);
  end(ending, agent.span, builder);

  for (const [subflow, { name, items }] of agent.subflows) {
    builder.place = { subflow };
    builder.subflows.set(subflow, {
      index: builder.program.length,
      isInSubflow: true,
      span: name.span,
    });
    compileBlock(items, builder);
    end('return', name.span, builder);
  }
  for (const settle of builder.pending) settle();
  markTested(builder.program);
  return builder.program;
}

function end(op: Ending, span: Span, builder: Builder): void {
  // Without the last label, so that a conversation that waits here survives a new label above.
  builder.place = { subflow: builder.place.subflow };
  if (op === 'return') emit(builder, { op, status: 'success', implied: true, span });
  else emit(builder, { op, implied: true, span });
}
