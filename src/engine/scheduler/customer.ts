import type { JsonObject } from '../../json/json.ts';
import { instructionAt } from '../../program/bot.ts';
import { effectsOf } from '../../program/effects.ts';
import { isShared, resetArgs } from '../args.ts';
import type { Place } from '../place.ts';
import { readResult, writeResult } from '../results.ts';
import { withoutCustomer, writeSession } from '../session.ts';
import { currentTask, type Frame, type State } from '../state.ts';
import { seal } from '../undo-log.ts';
import type { ScheduledTurn } from './scheduled-turn.ts';
import { enter } from './stack.ts';

/* A `set` of session values, which may sign the customer out or name another. */

export function setSession(turn: ScheduledTurn, place: Place, values: JsonObject): void {
  const change = writeSession(turn.bot, turn.state, values);
  if (!change) return;
  turn.sessionWriter = place.frame;
  // The value would outlive a correction of what it was checked against.
  seal(turn, instructionAt(place.agent, place.index));
  if (change.isNewCustomer) forgetCustomer(turn, place);
  turn.emit(change);
}

/** Only the current task goes on. The agent that made the change keeps its own args and results. */
function forgetCustomer(turn: ScheduledTurn, { agent }: Place): void {
  const { bot, state, input } = turn;
  const args = Object.entries(state.values).filter(
    ([key, { spent }]) =>
      !spent && !isShared(bot, key) && agent.args.some(({ variable }) => variable === key),
  );
  const results = agent.program.flatMap((step) => {
    const key = effectsOf(step).call?.result;
    const result = key && readResult(state, key);
    return result ? [{ key, result }] : [];
  });
  const latest =
    input.kind === 'message' && state.transcript.findLast(({ kind }) => kind === 'user');
  const { stack } = state;
  const task = currentTask(stack);
  const isStart = task[0] === stack[0];
  task.forEach(empty);
  stack.length = 0;

  const kept: State = {
    ...withoutCustomer(state),
    stack,
    transcript: latest ? [latest] : [],
    ...(state.hasEchoed && { hasEchoed: true }),
  };
  replaceContents(state, kept);
  resetArgs(turn);
  // The next customer has taken none of the bot's opening steps, so it starts again after this task.
  if (!isStart) {
    const start = enter(turn, state.alone ?? bot.start, 'called');
    Object.assign(start, { since: 0, wait: { for: 'digression' }, held: {} });
  }
  stack.push(...task);
  Object.assign(state.values, Object.fromEntries(args));
  for (const { key, result } of results) writeResult(state, key, result);
  delete turn.followUp;
}

/** Leaves a frame only its position. */
function empty(frame: Frame): void {
  const { agent, at, outline, entry, guarded, returns, tries, loops, round, wait, task } = frame;
  const { calledSteps, version } = frame;
  const position: Frame = {
    agent,
    at,
    outline,
    entry,
    returns,
    tries,
    ...(guarded !== undefined && { guarded }),
    ...(task && { task }),
    ...(calledSteps !== undefined && { calledSteps }),
    ...(version !== undefined && { version }),
    since: 0,
    queue: [],
    undoLog: [],
    undone: [],
    sealed: [],
    loops: loops.map((loop) => ({ ...loop, items: [], results: [] })),
    ...(wait && { wait: { for: wait.for === 'digression' ? 'digression' : 'message' } }),
    // The call that is under way still needs its place in the round.
    ...(round && {
      round: {
        text: '',
        calls: round.calls
          .slice(round.results.length)
          .slice(0, 1)
          .map((call) => ({ ...call, arguments: '{}' })),
        results: [],
      },
    }),
  };
  replaceContents(frame, position);
}

/** The turn holds on to its state and frames. Naming what stays also forgets any field that is added later. */
function replaceContents<T extends object>(target: T, contents: T): void {
  for (const key of Object.keys(target)) Reflect.deleteProperty(target, key);
  Object.assign(target, contents);
}
