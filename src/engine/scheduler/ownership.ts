import type { JsonObject } from '../../json/json.ts';
import type { Agent } from '../../program/bot.ts';
import { isShared, markArgsSpent, writeArg } from '../args.ts';
import { isRouting, placeOf } from '../place.ts';
import { currentTask, isInterrupted } from '../state.ts';
import type { Turn } from '../turn.ts';

/*
 * Args are stored by agent, so a digression that starts an agent of a waiting task would overwrite
 * what that task has learnt. The task puts those args aside, and gets them back when it goes on.
 */

/** Call it before an agent starts. Args that the author shared are left alone. */
export function saveArgsOf(turn: Turn, agent: Agent): void {
  const { bot, state } = turn;
  for (const [at, frame] of state.stack.entries()) {
    if (!isInterrupted(frame) || isRouting(placeOf(bot, frame))) continue;
    const task = currentTask(state.stack.slice(0, at + 1));
    const [root = frame] = task;
    const isRunning = task.some((each) => each.agent === agent.name);
    if (!isRunning && !root.results?.[`agent:${agent.name}`]) continue;

    for (const { variable } of agent.args.filter((arg) => !isShared(bot, arg.variable))) {
      const held = state.values[variable] ?? { value: null, from: 'bot' };
      root.savedArgs = { [variable]: { ...held }, ...root.savedArgs };
    }
    markArgsSpent(turn, agent);
  }
}

/** Gives a handler's args the values of the event that the current task has waited for. */
export function takeEventArgs(turn: Turn, handler: Agent, args: JsonObject): void {
  saveArgsOf(turn, handler);
  for (const [variable, value] of Object.entries(args))
    writeArg(turn, variable, value, 'caller', { spent: true });
}

/** Call it when a task has ended, and the one below is the current task again. */
export function restoreArgs(turn: Turn): void {
  const [root] = currentTask(turn.state.stack);
  for (const [variable, saved] of Object.entries(root?.savedArgs ?? {})) {
    writeArg(turn, variable, saved.value, saved.from, saved);
  }
  delete root?.savedArgs;
}
