import type { Json } from '../../json/json.ts';
import { indexOf, instructionAt, type Agent } from '../../program/bot.ts';
import { effectsOf } from '../../program/effects.ts';
import type { InstructionOf } from '../../program/instruction.ts';
import { writeArg } from '../args.ts';
import { evaluate } from '../evaluate.ts';
import type { Place } from '../place.ts';
import type { Loop } from '../state.ts';
import { NEXT, waitForMessage, type Outcome } from '../step.ts';
import { BOUNDS, type Turn } from '../turn.ts';
import { logStep, variablesUsedBy } from '../undo-log.ts';

type For = InstructionOf<'each'>;

export function runFor(turn: Turn, place: Place, step: For): Outcome {
  const { frame } = place;
  const items = evaluate(turn, step.items) ?? [];
  if (!Array.isArray(items) || items.length > BOUNDS.items) {
    const cause = `"for" takes a list of up to ${BOUNDS.items} items, and this is none.`;
    return { kind: 'fail', span: step.span, cause };
  }
  logStep(turn, place, step, { uses: variablesUsedIn(turn, place, step) });
  if (step.concurrency > 1) return { kind: 'fork', step, items };
  const loop: Loop = { at: step.id, items, results: [], first: 0, depth: frame.returns.length };
  frame.loops = [...frame.loops.filter(({ at }) => at !== step.id), loop];
  return startItem(turn, place, step, loop);
}

/** The end of the steps under `do`. */
export function runNextItem(
  turn: Turn,
  place: Place,
  { start, collect }: InstructionOf<'nextItem'>,
): Outcome {
  const { id } = instructionAt(place.agent, start);
  const loop = place.frame.loops.find(({ at }) => at === id);
  const step = loop && stepOfLoop(place.agent, loop);
  // A `next` has led into the loop from outside.
  if (!loop || !step) return NEXT;
  loop.results.push(collect && !loop.hasFailed ? evaluate(turn, collect) : null);
  delete loop.hasFailed;
  // A concurrent item runs in a fork of its own, which stops here.
  if (step.concurrency > 1) return waitForMessage(turn, place.frame);
  return startItem(turn, { ...place, index: start }, step, loop);
}

/** Starts the loop's next item, or ends the loop. `place` is that of the `for`. */
export function startItem(turn: Turn, { frame, index }: Place, step: For, loop: Loop): Outcome {
  const item = loop.items[loop.results.length];
  if (item === undefined) {
    frame.loops = frame.loops.filter((other) => other !== loop);
    return endLoop(turn, step, loop.results);
  }
  turn.counts.items += 1;
  const cause = writeArg(turn, step.variable, item, 'bot');
  if (cause !== undefined) return { kind: 'fail', span: step.span, cause, index: step.end };
  return { kind: 'jump', to: index + 1 };
}

export function endLoop(turn: Turn, { into, span, end }: For, results: Json[]): Outcome {
  const cause = into === undefined ? undefined : writeArg(turn, into, results, 'bot');
  return cause === undefined ? { kind: 'jump', to: end + 1 } : { kind: 'fail', span, cause };
}

export function stepOfLoop(agent: Agent, loop: Loop): For | undefined {
  const step = agent.program[indexOf(agent, loop.at)];
  return step?.op === 'each' ? step : undefined;
}

export function warnOfItem(turn: Turn, { span }: For, index: number, cause: string): void {
  turn.warn(`${span.file}:${span.line}: item ${index + 1} failed: ${cause}`);
}

/** A correction of what the items read runs the whole loop again, not only its last item. */
function variablesUsedIn({ bot }: Turn, { agent, index }: Place, step: For): string[] {
  const body = agent.program.slice(index + 1, step.end + 1);
  const written = body
    .map(effectsOf)
    .flatMap(({ asks, writes }) => [
      asks,
      ...writes.filter(({ kind }) => kind !== 'collected').map(({ variable }) => variable),
    ]);
  const read = body
    .flatMap((inner) => variablesUsedBy(bot, inner))
    .filter((variable) => variable !== step.variable && !written.includes(variable));
  return [...new Set([...variablesUsedBy(bot, step), ...read])];
}
