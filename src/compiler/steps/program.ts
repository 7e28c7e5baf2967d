import type { Span } from '../../diagnostics/diagnostic.ts';
import type { Json } from '../../json/json.ts';
import { WORK_NAMES, type Agent } from '../../program/bot.ts';
import { returnSitesOf, stepsAfter } from '../../program/control-flow.ts';
import { partsOf } from '../../program/effects.ts';
import type { ResultKey } from '../../program/expression.ts';
import type { Instruction } from '../../program/instruction.ts';
import { assignIds } from '../../program/step-ids.ts';
import type { Scope } from '../scope.ts';
import { compileBlock } from './block.ts';
import { emit, type Builder } from './builder.ts';
import { placeLabel } from './label.ts';
import type { StepSection, StepSections } from './sections.ts';

/** Lays out an agent's steps, its ending, and then its subflows. */
export function compileProgram(
  agent: { steps: StepSections; subflows: ReadonlyMap<string, StepSection>; span: Span },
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
  assignIds(builder.program);
  return builder.program;
}

/** A flow or subflow returns after its steps. Any other agent starts its own work. */
function end(type: Agent['type'], span: Span, builder: Builder): void {
  builder.place = { subflow: builder.place.subflow };
  if (type === 'flow') {
    emit(builder, { op: 'return', status: 'success', implied: true, span });
    return;
  }
  const name = WORK_NAMES[type];
  builder.program.push({ id: `/${name}`, ordinal: `//${name}#1`, op: 'work', implied: true, span });
}

/** Marks each call whose failure, or refusal, the steps after it handle. */
function markTested(program: Instruction[]): void {
  for (const call of callsRead(program, ['success', 'error'])) call.tested = true;
  for (const call of callsRead(program, ['declined'])) {
    if (call.op === 'callTool') call.testsDeclined = true;
  }
  for (const call of callsRead(program, ['refused'])) {
    if (call.op === 'callTool') call.testsRefused = true;
  }
}

type CallInstruction = Extract<Instruction, { result: ResultKey }>;

/** The calls of which a step can read one of these fields before the next such call. */
function callsRead(program: Instruction[], fields: Json[]): CallInstruction[] {
  const tests = program.map((instruction) => resultsReadBy(instruction, fields));
  const everTested = new Set(tests.flat());
  if (everTested.size === 0) return [];
  const returnSites = returnSitesOf(program);

  const isTested = (result: ResultKey, from: number): boolean => {
    // A place is negative inside a subflow that was called on the way: its `return` comes back to
    // that call alone, whose next step is reached anyway.
    const reached = new Set([from]);
    for (const place of reached) {
      const at = Math.abs(place);
      const instruction = program[at];
      if (tests[at]?.includes(result)) return true;
      if (!instruction || ('result' in instruction && instruction.result === result)) continue;
      if (instruction.op === 'callSubflow') reached.add(-instruction.to);
      for (const next of stepsAfter(instruction, at)) reached.add(place < 0 ? -next : next);
      for (const next of returnSites.get(place) ?? []) reached.add(next);
    }
    return false;
  };
  return program.filter(
    (call, index): call is CallInstruction =>
      'result' in call && everTested.has(call.result) && isTested(call.result, index + 1),
  );
}

function resultsReadBy(instruction: Instruction, fields: Json[]): ResultKey[] {
  return partsOf(instruction).flatMap((each) => {
    if (each.kind !== 'index' || each.object.kind !== 'result' || each.key.kind !== 'literal')
      return [];
    return fields.includes(each.key.value) ? [each.object.of] : [];
  });
}
