import type { Json } from '../json/json.ts';
import { agentNamed, indexOf, type Agent, type CompiledBot } from '../program/bot.ts';
import { partsOf } from '../program/effects.ts';
import { flatten } from '../program/expression.ts';
import type { Instruction } from '../program/instruction.ts';
import { isSame, readArg, writeArg } from './args.ts';
import { goTo, placeOf, type Place } from './place.ts';
import { currentTask, type Frame, type UndoEntry } from './state.ts';
import type { Turn } from './turn.ts';

/*
 * A flow leaves a trail of the steps that it takes. To correct a value, it walks back to the first
 * step that used it, undoing each `set`, and runs on from there. On the way, a message or a call
 * whose inputs are as they were is not repeated.
 */

const LONGEST_TRAIL = 200;

/** Notes a step. The trail starts at the first one that uses an arg. */
export function leaveFootprint(
  turn: Turn,
  { frame, agent }: Place,
  instruction: Instruction,
  extras: Partial<Pick<UndoEntry, 'uses' | 'undo' | 'done'>> = {},
): void {
  const uses = extras.uses ?? variablesUsedBy(turn.bot, instruction);
  if (agent.type !== 'flow' || (uses.length === 0 && frame.trail.length === 0)) return;
  // A correction of what was asked in a loop goes back to that very item.
  const loops = instruction.op === 'ask' &&
    frame.loops.length > 0 && { loops: structuredClone(frame.loops) };
  const place = uses.length > 0 && {
    returns: [...frame.returns],
    tries: { ...frame.tries },
    ...loops,
  };
  forgetOldLaps(turn, frame, instruction);
  frame.trail.push({ at: instruction.id, uses, ...(place && { place }), ...extras });
  if (frame.trail.length > LONGEST_TRAIL) frame.trail.shift();
}

/** A loop has come round to a step again. Of the laps before, it keeps what a correction can reach. */
function forgetOldLaps({ state }: Turn, frame: Frame, { id }: Instruction): void {
  const lapStart = frame.trail.findLastIndex(({ at }) => at === id);
  // A caller that goes back must undo every `set` here.
  const isNeeded = currentTask(state.stack).some((each) => each !== frame && each.trail.length > 0);
  if (lapStart <= 0 || isNeeded) return;
  const variables = new Set<string>();
  for (const { uses } of frame.trail) for (const variable of uses) variables.add(variable);
  const reachable = [...variables].flatMap((variable) => firstUseOf(frame, variable) ?? []);
  frame.trail.splice(0, Math.min(lapStart, ...reachable.map((use) => frame.trail.indexOf(use))));
}

/** What the step did before the flow went back, if its inputs are still the same. */
export function doneBefore(frame: Frame, { id }: Instruction, inputs: Json): UndoEntry['done'] {
  const at = frame.retraced.findIndex((each) => each.at === id);
  const [earlier] = at < 0 ? [] : frame.retraced.splice(at, 1);
  return earlier?.done && isSame(earlier.done.inputs, inputs) ? earlier.done : undefined;
}

/** A confirmed call has run: nothing before it can be corrected any more. */
export function seal(turn: Turn, call: Instruction): void {
  const task = currentTask(turn.state.stack);
  const used = [
    ...task.flatMap(({ trail }) => trail.flatMap(({ uses }) => uses)),
    ...variablesUsedBy(turn.bot, call),
  ];
  const settled = used.filter((variable) => readArg(turn.state, variable) !== null);
  for (const frame of task) {
    frame.sealed = [...new Set([...frame.sealed, ...settled])];
    frame.trail = [];
    frame.retraced = [];
  }
}

export function isSealed({ state }: Turn, variable: string): boolean {
  const hasValue = readArg(state, variable) !== null;
  return hasValue && currentTask(state.stack).some(({ sealed }) => sealed.includes(variable));
}

export function wasAsked(turn: Turn, variable: string): boolean {
  return currentTask(turn.state.stack).some((frame) => {
    const agent = agentNamed(turn.bot, frame.agent);
    return sinceLastSet(frame, variable).some(({ at }) => {
      const step = agent.program[indexOf(agent, at)];
      return step?.op === 'ask' && step.variable === variable;
    });
  });
}

/** Takes the task back to the earliest step that used one of these. Returns whether there was one. */
export function goBack(turn: Turn, changed: string[]): boolean {
  const { stack } = turn.state;
  for (const frame of currentTask(stack)) {
    const place = placeOf(turn.bot, frame);
    const firstUses = changed.map((variable) => firstUseOf(frame, variable));
    const earliest = frame.trail.find((footprint) => firstUses.includes(footprint));
    if (!earliest?.place) continue;

    const dropped = stack.splice(stack.indexOf(frame) + 1);
    const retraced = frame.trail.splice(frame.trail.indexOf(earliest));
    for (const { undo } of [...retraced, ...dropped.flatMap(({ trail }) => trail)].reverse()) {
      // What the user has said since then stands.
      if (undo && turn.state.values[undo.variable]?.from !== 'user') {
        writeArg(turn, undo.variable, undo.value, undo.from);
      }
    }
    frame.retraced = [...retraced.filter(({ done }) => done), ...frame.retraced].slice(
      0,
      LONGEST_TRAIL,
    );
    Object.assign(frame, structuredClone(earliest.place));
    goTo(place, indexOf(place.agent, earliest.at));
    return true;
  }
  return false;
}

function firstUseOf(frame: Frame, variable: string): UndoEntry | undefined {
  return sinceLastSet(frame, variable).find(({ uses }) => uses.includes(variable));
}

/** In a loop, the steps before an arg was cleared were about another value. */
function sinceLastSet({ trail }: Frame, variable: string): UndoEntry[] {
  return trail.slice(trail.findLastIndex(({ undo }) => undo?.variable === variable) + 1);
}

const used = new WeakMap<Instruction, string[]>();

/** Those that it reads or asks for. A called agent's reads of others' args count as the call's. */
export function variablesUsedBy(bot: CompiledBot, instruction: Instruction): string[] {
  const known = used.get(instruction);
  if (known) return known;
  // An agent that calls itself finds this.
  used.set(instruction, []);
  const variables = [
    ...(instruction.op === 'ask' ? [instruction.variable] : []),
    ...partsOf(instruction).flatMap((part) => (part.kind === 'arg' ? part.variable : [])),
    ...(instruction.op === 'callAgent' ? borrowedBy(bot, agentNamed(bot, instruction.agent)) : []),
  ];
  const distinct = [...new Set(variables)];
  used.set(instruction, distinct);
  return distinct;
}

function borrowedBy(bot: CompiledBot, agent: Agent): string[] {
  const inPrompt = agent.type === 'llm' ? flatten(agent.prompt) : [];
  return [
    ...agent.program.flatMap((step) => variablesUsedBy(bot, step)),
    ...inPrompt.flatMap((part) => (part.kind === 'arg' ? part.variable : [])),
  ].filter((key) => bot.variables.get(key)?.args.some((arg) => arg.agent !== agent.name));
}
