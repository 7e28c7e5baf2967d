import type { Span } from '../../diagnostics/diagnostic.ts';
import { WORK_NAMES, type Agent } from '../../program/bot.ts';
import type { Instruction } from '../../program/instruction.ts';
import type { Scope } from '../scope.ts';
import { compileBlock } from './block.ts';
import { emit, type Builder } from './builder.ts';
import { placeLabel } from './label.ts';
import type { Section, Sections } from './sections.ts';
import { markTested } from './tested.ts';

/** Lays out an agent's steps, its ending, and then its subflows. */
export function compileProgram(
  agent: { steps: Sections; subflows: ReadonlyMap<string, Section>; span: Span },
  type: Agent['type'],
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
  end(type, agent.span, builder);

  for (const [subflow, { name, items }] of agent.subflows) {
    builder.place = { subflow };
    builder.subflows.set(subflow, {
      index: builder.program.length,
      isInSubflow: true,
      span: name.span,
    });
    compileBlock(items, builder);
    end('flow', name.span, builder);
  }
  for (const settle of builder.pending) settle();
  markTested(builder.program);
  return builder.program;
}

/** A flow or subflow returns after its steps. Any other agent starts its own work. */
function end(type: Agent['type'], span: Span, builder: Builder): void {
  // Without the last label, so that a conversation that waits here survives a new label above.
  builder.place = { subflow: builder.place.subflow };
  if (type === 'flow') emit(builder, { op: 'return', status: 'success', implied: true, span });
  else builder.program.push({ id: `//${WORK_NAMES[type]}#1`, op: 'work', implied: true, span });
}
