import {
  delegatesOf,
  indexOf,
  instructionAt,
  type Agent,
  type CompiledBot,
} from '../../program/bot.ts';
import { effectsOf } from '../../program/effects.ts';
import { calledStepsOf, stepsBehind, stepsCalledBy } from '../../program/passed-steps.ts';
import { compareOutline, isActing, outlineOf, type ProgramEdit } from '../../program/step-ids.ts';
import { isGate, placeOf, type Place } from '../place.ts';
import { userWaitOf, type Frame, type FramePlace, type State, type UndoEntry } from '../state.ts';
import { questionOf } from '../steps/basic.ts';
import { newestBot, type Turn } from '../turn.ts';
import { candidatesOf, hasSteps } from '../understanding/candidates.ts';
import { earlierOf } from '../versions.ts';
import { reasonToLeave } from './pins.ts';

/* A conversation may meet a bot that was edited since its last turn. */

/** The lowest frame whose place is gone or unsure. */
export interface LostPlace {
  frame: Frame;
  edit: ProgramEdit | undefined;
  /** For a task of an earlier version: why it can't go on with that. */
  reason?: string;
}

/** Moves each frame to its place in the edited bot, up to the first that has none. */
export function followEdits(turn: Turn): LostPlace | undefined {
  const { state, versions } = turn;
  for (const [depth, frame] of state.stack.entries()) {
    const reason = reasonToLeave(versions, frame);
    const earlier = versions && !reason ? earlierOf(versions, frame) : undefined;
    const bot = earlier?.bot ?? newestBot(turn);
    const agent = bot.agents.get(frame.agent);
    const edit = agent && frame.outline !== outlineOf(agent) ? editOf(frame, agent) : undefined;
    const isPlaced =
      agent &&
      !reason &&
      (earlier ?? isReached(bot, state, depth)) &&
      !hasSkippedStep(bot, frame, agent, edit) &&
      (!edit || relocate(turn, frame, agent, edit));
    if (!isPlaced) return { frame, edit, reason };
    // Its steps have their new ids by now.
    if (!isCallerOf(placeOf(bot, frame), state.stack[depth + 1])) return { frame, edit };
    const calledSteps = calledStepsOf(bot)(agent);
    if (calledSteps !== undefined) frame.calledSteps = calledSteps;
  }
  return undefined;
}

/** False if the way to it now leads through another start, or an ensemble with steps. */
function isReached(bot: CompiledBot, { stack, alone }: State, depth: number): boolean {
  const { agent: name, entry } = stack[depth] ?? {};
  if (depth === 0 && entry === 'called') return name === (alone ?? bot.start);
  if (entry !== 'routed' || name === bot.escalation?.agent) return true;
  const below = stack.slice(0, depth);
  const delegates = below.flatMap(({ agent }) => bot.agents.get(agent) ?? []).flatMap(delegatesOf);
  const ensembles = ensemblesIn(bot, below);
  // A task may outlast its ensembles while the bot waits to start again.
  if (delegates.includes(name ?? '') || ensembles.some((each) => isGate(bot, each))) return true;
  return !candidatesOf(bot, ensembles).some(({ within, agent }) => {
    const at = [...within, agent].findIndex((each) => each.name === name);
    return at > 0 && within.slice(0, at).some(hasSteps);
  });
}

export function ensemblesIn({ agents }: CompiledBot, stack: Frame[]): Frame[] {
  return stack.filter(({ agent }) => agents.get(agent)?.type === 'ensemble');
}

/** Whether a subflow or an agent that lies behind the frame has gained a step. */
function hasSkippedStep(
  bot: CompiledBot,
  { at, returns, calledSteps }: Frame,
  agent: Agent,
  edit: ProgramEdit | undefined,
): boolean {
  const hasOtherCallees = calledSteps !== undefined && calledSteps !== calledStepsOf(bot)(agent);
  if (!edit && !hasOtherCallees) return false;
  const position = [at, ...returns].map((id) => indexOf(agent, edit?.idOf(id) ?? id));
  const passed = stepsBehind(agent, position);
  if (edit && passed.some((step) => isActing(step) && edit.isNew(step.id))) return true;
  const known = new Set(calledSteps?.split(' '));
  return hasOtherCallees && stepsCalledBy(bot, passed).some((step) => !known.has(step));
}

/** A state of version 1 has no outline, and knows each step only by its ordinal. */
function editOf(frame: Frame, agent: Agent): ProgramEdit {
  if (frame.outline !== undefined) return compareOutline(frame.outline, agent);
  const idOf = (old: string): string | undefined =>
    agent.program.find(({ ordinal }) => ordinal === old)?.id;
  const asked = userWaitOf(frame)?.question?.text;
  const waitsAfterQuestion = agent.program.filter((step, at) => {
    const say = agent.program[at - 1];
    const isQuestion = say?.op === 'say' && say.text.kind === 'literal' && say.text.value === asked;
    return isQuestion && step.op === 'wait';
  });
  // The question's words are the only sign that it has moved.
  const hasMoved = (id: string): boolean =>
    id === frame.at &&
    id.includes('/wait#') &&
    waitsAfterQuestion.length > 0 &&
    waitsAfterQuestion.every(({ ordinal }) => ordinal !== id);
  return { idOf, isOutOfOrder: hasMoved, isNew: () => false, isWordingOnly: true };
}

/** Gives the frame today's ids. Returns false, and changes nothing, if its place is unsure. */
function relocate(turn: Turn, frame: Frame, agent: Agent, edit: ProgramEdit): boolean {
  const { idOf, isOutOfOrder, isWordingOnly } = edit;
  const wait = userWaitOf(frame);
  const position = [frame.at, ...frame.returns];
  const asked = wait?.for === 'message' ? wait.question?.step : undefined;
  if ([...position, asked ?? frame.at].some((id) => !idOf(id))) return false;
  if (position.some(isOutOfOrder)) return false;
  // New words, with new steps around them, may well be another question.
  const isReworded = asked !== undefined && idOf(asked) !== asked;
  if (isReworded && !isWordingOnly) return false;

  const moved = frame.undoLog.map((entry) => moveEntry(entry, edit));
  // A log with a gap would undo the wrong things.
  const hasGap = frame.undoLog.some(({ place, undo }, at) => !moved[at] && (place ?? undo));
  Object.assign(frame, movePlace(frame, edit), {
    at: idOf(frame.at),
    outline: outlineOf(agent),
    undoLog: hasGap ? [] : moved.filter((entry) => entry !== undefined),
    undone: frame.undone.flatMap((entry) => moveEntry(entry, edit) ?? []),
  });
  // Claims are numbered, so they are read again.
  if (wait?.for === 'confirmation' && wait.message) wait.message.claims = {};
  const say = isReworded && agent.program[indexOf(agent, idOf(asked) ?? '')];
  if (wait && say && say.op === 'say') wait.question = questionOf(turn, say);
  return true;
}

export function moveEntry(entry: UndoEntry, edit: ProgramEdit): UndoEntry | undefined {
  const at = edit.idOf(entry.at);
  const { place } = entry;
  if (at === undefined || place?.returns.some((id) => !edit.idOf(id))) return undefined;
  return { ...entry, at, ...(place && { place: movePlace(place, edit) }) };
}

function movePlace({ returns, tries, loops }: FramePlace, { idOf }: ProgramEdit): FramePlace {
  const move = (id: string): string => idOf(id) ?? id;
  return {
    returns: returns.map(move),
    tries: Object.fromEntries(Object.entries(tries).map(([id, count]) => [move(id), count])),
    ...(loops && { loops: loops.map((loop) => ({ ...loop, at: move(loop.at) })) }),
  };
}

function isCallerOf({ frame, agent, index }: Place, above: Frame | undefined): boolean {
  if (above?.entry !== 'called') return true;
  if (frame.round) return agent.type === 'llm';
  const { call } = effectsOf(instructionAt(agent, index));
  return call?.kind === 'agent' && call.name === above.agent;
}
