import type { Agent } from '../spec/bot.ts';
import type { Json, JsonObject } from '../spec/json.ts';
import type { State, Value } from './state.ts';
import type { Turn } from './turn.ts';

export function readArg(state: State, variable: string): Json {
  return state.values[variable]?.value ?? null;
}

export function argsOf(state: State, agent: Agent): JsonObject {
  return Object.fromEntries(agent.args.map((arg) => [arg.name, readArg(state, arg.variable)]));
}

/** The one place where an arg is written. */
export function writeArg(turn: Turn, variable: string, value: Json, from: Value['from']): void {
  const changed = JSON.stringify(readArg(turn.state, variable)) !== JSON.stringify(value);
  turn.state.values[variable] = { value, from };
  if (!changed) return;
  for (const { agent, name } of turn.bot.variables.get(variable)?.args ?? []) {
    turn.emit({ type: 'arg', agent, arg: name, value });
  }
}

/** A finished task's args stay readable, but must not answer the next task's questions. */
export function markArgsSpent(turn: Turn, agent: Agent): void {
  for (const { variable } of agent.args) {
    const held = turn.state.values[variable];
    const isShared = (turn.bot.variables.get(variable)?.args.length ?? 0) > 1;
    if ((held?.from === 'user' || held?.from === 'caller') && !isShared) held.spent = true;
  }
}

export function clearSpentArgs(turn: Turn, agent: Agent): void {
  for (const { variable } of agent.args) {
    if (turn.state.values[variable]?.spent) writeArg(turn, variable, null, 'bot');
  }
}

/** A bot that starts again knows only what the host gave it. */
export function forgetArgs(state: State): void {
  const given = Object.entries(state.values).filter(([, { from }]) => from === 'host');
  state.values = Object.fromEntries(given);
  state.results = {};
  state.misses = 0;
}
