import { indexOf, instructionAt, type Agent } from '../../program/bot.ts';
import { effectsOf } from '../../program/effects.ts';
import { compareOutline, outlineOf, type ProgramEdit } from '../../program/step-ids.ts';
import { markArgsSpent } from '../args.ts';
import { placeOf, type Place } from '../place.ts';
import type { TaskRequest } from '../request.ts';
import { sayPhrase, tellOfEffects } from '../speech.ts';
import { currentTask, userWaitOf, type Frame, type FramePlace, type UndoEntry } from '../state.ts';
import { questionOf } from '../steps/basic.ts';
import type { Turn } from '../turn.ts';
import { restoreArgs } from './ownership.ts';
import { enter } from './stack.ts';

/* A conversation may meet a bot that was edited since its last turn. */

/** The lowest frame whose place is gone or unsure. */
export interface LostPlace {
  frame: Frame;
  edit: ProgramEdit | undefined;
}

/** Moves each frame to its place in the edited bot, up to the first that has none. */
export function followEdits(turn: Turn): LostPlace | undefined {
  const { bot, state } = turn;
  const exists = ({ path }: TaskRequest): boolean => path.every((name) => bot.agents.has(name));
  for (const frame of state.stack) frame.queue = frame.queue.filter(exists);
  state.buttons = state.buttons.filter(({ request }) => !request || exists(request));

  for (const [depth, frame] of state.stack.entries()) {
    const agent = bot.agents.get(frame.agent);
    const edit = agent && frame.outline !== outlineOf(agent) ? editOf(frame, agent) : undefined;
    const isPlaced = agent && (!edit || relocate(turn, frame, agent, edit));
    if (!isPlaced || !isCallerOf(placeOf(bot, frame), state.stack[depth + 1]))
      return { frame, edit };
  }
  return undefined;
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
  return { idOf, isOutOfOrder: hasMoved, isWordingOnly: true };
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

function moveEntry(entry: UndoEntry, edit: ProgramEdit): UndoEntry | undefined {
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

/**
 * Starts the lost agent again, and tells the user. If it has acted, that would repeat its effects, so
 * its whole task ends instead, and this returns false.
 */
export function restart(turn: Turn, { frame: lost, edit }: LostPlace): boolean {
  const { bot, state } = turn;
  // Starting again would put a user whom a person has just helped back in the queue.
  const hasActed = lost.effects !== undefined || lost.wait?.for === 'person';
  const depth = state.stack.indexOf(lost);
  const [root = lost] = currentTask(state.stack.slice(0, depth + 1));
  const dropped = state.stack.splice(hasActed ? state.stack.indexOf(root) : depth);
  state.buttons = [];
  turn.warn(`The bot has changed, and the conversation's place in "${lost.agent}" is gone.`);
  sayPhrase(turn, lost.agent, hasActed ? 'cannot_resume' : 'restarted');
  for (const frame of dropped) {
    if (frame === dropped[0] || frame.entry !== 'called') tellOfEffects(turn, frame);
    // Only the agent that starts again keeps what the user has told it.
    const agent = bot.agents.get(frame.agent);
    if (agent && (frame !== lost || hasActed)) markArgsSpent(turn, agent);
  }
  if (hasActed || !bot.agents.has(lost.agent)) {
    restoreArgs(turn);
    return !hasActed;
  }
  const calls = lost.undoLog.filter(({ done }) => done?.result);
  Object.assign(enter(turn, lost.agent, lost.entry), {
    queue: lost.queue,
    ...(lost.heard && { heard: lost.heard.map(({ name, args }) => ({ name, args })) }),
    ...(lost.task && { task: lost.task }),
    ...(lost.guarded !== undefined && { guarded: lost.guarded }),
    // A call whose arguments are the same is not made again.
    undone: calls.flatMap((entry) => (edit ? (moveEntry(entry, edit) ?? []) : entry)),
  });
  return true;
}
