import type { Json } from '../json/json.ts';
import { agentNamed, indexOf, type Agent, type CompiledBot } from '../program/bot.ts';
import { effectsOf, variablesReadBy, workOf } from '../program/effects.ts';
import { flatten } from '../program/expression.ts';
import type { Instruction } from '../program/instruction.ts';
import { isSame, readArg } from './args.ts';
import type { Place } from './place.ts';
import { currentTask, type Frame, type UndoEntry } from './state.ts';
import type { Turn } from './turn.ts';

/*
 * A flow logs the steps that it takes. When the user corrects a value, the scheduler goes back to
 * the first step that used it, undoes each `set` since, and runs on from there. A message or a call
 * whose inputs are unchanged is not repeated.
 */

export const MAX_UNDO_ENTRIES = 200;

/** The log starts at the first step that uses an arg, or whose result a restart could use again. */
export function logStep(
  turn: Turn,
  { frame, agent }: Place,
  instruction: Instruction,
  extras: Partial<Pick<UndoEntry, 'uses' | 'undo' | 'done'>> = {},
): void {
  const uses = extras.uses ?? variablesUsedBy(turn.bot, instruction);
  const isNeeded = uses.length > 0 || extras.done?.result !== undefined || frame.undoLog.length > 0;
  if (agent.type !== 'flow' || !isNeeded) return;
  // A correction of what was asked in a loop goes back to the same item.
  const isAskedInLoop = effectsOf(instruction).asks !== undefined && frame.loops.length > 0;
  const place = uses.length > 0 && {
    returns: [...frame.returns],
    tries: { ...frame.tries },
    ...(isAskedInLoop && { loops: structuredClone(frame.loops) }),
  };
  dropOldIterations(turn, frame, instruction);
  frame.undoLog.push({ at: instruction.id, uses, ...(place && { place }), ...extras });
  if (frame.undoLog.length > MAX_UNDO_ENTRIES) frame.undoLog.shift();
}

/** A loop has reached a step again. Of its earlier iterations, only what a correction can reach stays. */
function dropOldIterations({ state }: Turn, frame: Frame, { id }: Instruction): void {
  const { undoLog } = frame;
  const lastRun = undoLog.findLastIndex(({ at }) => at === id);
  // A caller that goes back must undo every `set` here.
  const isNeeded = currentTask(state.stack).some(
    (each) => each !== frame && each.undoLog.length > 0,
  );
  if (lastRun <= 0 || isNeeded) return;
  const variables = new Set<string>();
  for (const { uses } of undoLog) for (const variable of uses) variables.add(variable);
  const reachable = [...variables].flatMap((variable) => firstUseOf(frame, variable) ?? []);
  undoLog.splice(0, Math.min(lastRun, ...reachable.map((use) => undoLog.indexOf(use))));
}

/** What the step did before a correction undid it, if its inputs are still the same. */
export function takeEarlierRun(frame: Frame, { id }: Instruction, inputs: Json): UndoEntry['done'] {
  const at = frame.undone.findIndex((each) => each.at === id);
  const [earlier] = at < 0 ? [] : frame.undone.splice(at, 1);
  return earlier?.done && isSame(earlier.done.inputs, inputs) ? earlier.done : undefined;
}

/** A confirmed call has run, so nothing before it can be corrected any more. */
export function seal(turn: Turn, call: Instruction): void {
  const task = currentTask(turn.state.stack);
  const used = [
    ...task.flatMap(({ undoLog }) => undoLog.flatMap(({ uses }) => uses)),
    ...variablesUsedBy(turn.bot, call),
  ];
  const filled = used.filter((variable) => readArg(turn.state, variable) !== null);
  for (const frame of task) {
    frame.sealed = [...new Set([...frame.sealed, ...filled])];
    frame.undoLog = [];
    frame.undone = [];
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
      return step && effectsOf(step).asks === variable;
    });
  });
}

export function firstUseOf(frame: Frame, variable: string): UndoEntry | undefined {
  return sinceLastSet(frame, variable).find(({ uses }) => uses.includes(variable));
}

/** In a loop, the steps before an arg was cleared were about another value. */
function sinceLastSet({ undoLog }: Frame, variable: string): UndoEntry[] {
  return undoLog.slice(undoLog.findLastIndex(({ undo }) => undo?.variable === variable) + 1);
}

const usedVariables = new WeakMap<Instruction, string[]>();

/** Those that a step reads or asks for. A call also uses the args of others that its agent reads. */
export function variablesUsedBy(bot: CompiledBot, instruction: Instruction): string[] {
  const known = usedVariables.get(instruction);
  if (known) return known;
  // This ends the recursion for an agent that calls itself.
  usedVariables.set(instruction, []);
  const { asks = [], call } = effectsOf(instruction);
  const inCallee =
    call?.kind === 'agent' ? foreignVariablesOf(bot, agentNamed(bot, call.name)) : [];
  const variables = [...new Set([asks, variablesReadBy(instruction), inCallee].flat())];
  usedVariables.set(instruction, variables);
  return variables;
}

function foreignVariablesOf(bot: CompiledBot, agent: Agent): string[] {
  const { prompt } = workOf(agent);
  return [
    ...agent.program.flatMap((step) => variablesUsedBy(bot, step)),
    ...(prompt ? flatten(prompt) : []).flatMap((part) =>
      part.kind === 'arg' ? part.variable : [],
    ),
  ].filter((key) => bot.variables.get(key)?.args.some((arg) => arg.agent !== agent.name));
}
