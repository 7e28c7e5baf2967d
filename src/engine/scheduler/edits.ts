import { indexOf, instructionAt, type Agent } from '../../program/bot.ts';
import { effectsOf } from '../../program/effects.ts';
import { compareOutline, outlineOf, type ProgramEdit } from '../../program/step-ids.ts';
import { apologise, sayPhrase, tellOfEffects } from '../speech.ts';
import {
  currentTask,
  placeOf,
  userWaitOf,
  type Frame,
  type FramePlace,
  type Place,
  type TaskRequest,
  type UndoEntry,
} from '../state.ts';
import { questionOf } from '../steps/basic.ts';
import type { Turn } from '../turn.ts';
import { enter } from './stack.ts';

/* A conversation may meet a bot that was edited since its last turn. */

/**
 * Moves each frame to its place in the edited bot. An agent whose place is gone or unsure starts
 * again, and the user is told. If it has acted, its task ends instead.
 */
export function followEdits(turn: Turn): 'kept' | 'restarted' | 'ended' {
  const { bot, state } = turn;
  const exists = ({ path }: TaskRequest): boolean => path.every((name) => bot.agents.has(name));
  for (const frame of state.stack) frame.queue = frame.queue.filter(exists);
  state.buttons = state.buttons.filter(({ request }) => !request || exists(request));

  for (const [depth, frame] of state.stack.entries()) {
    const agent = bot.agents.get(frame.agent);
    const edit = agent && frame.outline !== outlineOf(agent) ? editOf(frame, agent) : undefined;
    const isPlaced = agent && (!edit || relocate(turn, frame, agent, edit));
    if (isPlaced && isCallerOf(placeOf(bot, frame), state.stack[depth + 1])) continue;
    restart(turn, depth, frame, edit);
    return frame.effects ? 'ended' : 'restarted';
  }
  return 'kept';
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

  const undoLog = frame.undoLog.flatMap((entry) => moveEntry(entry, edit) ?? []);
  Object.assign(frame, movePlace(frame, edit), {
    at: idOf(frame.at),
    outline: outlineOf(agent),
    // A log with a gap would undo the wrong things.
    undoLog: frame.undoLog.every((entry) => moveEntry(entry, edit) ?? !(entry.place ?? entry.undo))
      ? undoLog
      : [],
    undone: frame.undone.flatMap((entry) => moveEntry(entry, edit) ?? []),
  });
  // Claims are numbered, so they are read again.
  if (wait?.for === 'confirmation' && wait.message) wait.message.claims = {};
  const say = isReworded && agent.program[indexOf(agent, idOf(asked) ?? '')];
  if (wait && say && say.op === 'say') wait.question = questionOf(turn.state, say);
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

function restart(turn: Turn, depth: number, lost: Frame, edit: ProgramEdit | undefined): void {
  const { bot, state } = turn;
  state.stack.length = depth + 1;
  state.buttons = [];
  turn.warn(`The bot has changed, and the conversation's place in "${lost.agent}" is gone.`);
  if (lost.effects) {
    // Starting again would repeat them, so the whole task ends.
    apologise(turn, lost.agent, 'cannot_resume');
    tellOfEffects(turn, lost.agent, lost.effects);
    state.stack.length -= currentTask(state.stack).length;
    return;
  }
  state.stack.pop();
  sayPhrase(turn, lost.agent, 'restarted');
  if (!bot.agents.has(lost.agent)) return;
  const calls = lost.undoLog.filter(({ done }) => done?.result);
  Object.assign(enter(turn, lost.agent, lost.entry), {
    queue: lost.queue,
    // A call whose arguments are the same is not made again.
    undone: calls.flatMap((entry) => (edit ? (moveEntry(entry, edit) ?? []) : entry)),
  });
}
