import type { Json, JsonObject } from '../json/json.ts';
import { coerce, validationError } from '../json/validate.ts';
import { agentNamed, indexOf, type Agent, type CompiledBot } from '../program/bot.ts';
import { effectsOf } from '../program/effects.ts';
import { isSensitive } from '../program/hidden.ts';
import type { Vault } from './ports.ts';
import { currentTask, userWaitOf, type State, type Value } from './state.ts';
import { traceReading, type Turn } from './turn.ts';

export function readArg(state: State, variable: string): Json {
  return state.values[variable]?.value ?? null;
}

/** Whether a step of the current task asks for it. */
export function asksFor({ bot, state }: Turn, variable: string): boolean {
  return currentTask(state.stack).some(({ agent }) =>
    agentNamed(bot, agent).program.some((step) => effectsOf(step).asks === variable),
  );
}

/** The variable of the `ask` that waits for an answer, if the bot still has that step. */
export function variableAskedFor({ bot, state }: Turn): string | undefined {
  const frame = state.stack.at(-1);
  const agent = userWaitOf(frame)?.for === 'value' ? bot.agents.get(frame?.agent ?? '') : undefined;
  const step = agent?.program[indexOf(agent, frame?.at ?? '')];
  return step && effectsOf(step).asks;
}

export function argsOf(state: State, agent: Agent): JsonObject {
  return Object.fromEntries(agent.args.map((arg) => [arg.name, readArg(state, arg.variable)]));
}

/** Whether the author has joined several args into this variable. */
export function isShared({ variables }: CompiledBot, variable: string): boolean {
  return (variables.get(variable)?.args.length ?? 0) > 1;
}

/** What the host has passed in, such as who the customer is, no model may replace. */
export function isFromHost({ values }: State, variable: string): boolean {
  return values[variable]?.from === 'host' && values[variable].value !== null;
}

export function isSame(one: Json, other: Json): boolean {
  return JSON.stringify(one) === JSON.stringify(other);
}

/** The value converted to the variable's type, and the validation error if it is invalid. */
export function parseArg(
  turn: Turn,
  variable: string,
  given: Json,
): { value: Json; error?: string } {
  const schema = turn.bot.variables.get(variable)?.schema;
  if (!schema || given === null) return { value: given };
  const value = coerce(given, schema);
  const error = validationError(value, schema);
  if (error === undefined) return { value };

  const found = typeof given === 'string' ? turn.reader.find(given, schema) : [];
  const [only, ...others] = found.flatMap(({ readings }) => readings);
  // Only a user's answer may be partial or misspelt, and not what a step or a tool writes.
  const isSure = others.length === 0 && !found[0]?.isLoose;
  if (only && isSure && validationError(only.value, schema) === undefined) {
    return { value: only.value };
  }
  const shown = isSensitive(turn.bot, variable) ? 'The value' : JSON.stringify(given);
  return { value, error: `${shown} does not fit ${variable}: it ${error}` };
}

/**
 * The one place where a turn writes an arg. It returns the validation error for an invalid value,
 * and then writes nothing. A sensitive value is sealed, unless it is put back with its `sealed`.
 */
export function writeArg(
  turn: Turn,
  variable: string,
  given: Json,
  from: Value['from'],
  { doubt, spent, title, proposed, sealed }: Omit<Value, 'value' | 'from'> = {},
): string | undefined {
  const parsed = sealed === undefined ? parseArg(turn, variable, given) : undefined;
  if (parsed?.error !== undefined) return parsed.error;
  const stored = parsed
    ? storedForm(turn.bot, turn.ports.vault, variable, parsed.value)
    : { value: given, sealed };
  const { value } = stored;
  const changed = !isSame(readArg(turn.state, variable), value);
  turn.state.values[variable] = {
    ...stored,
    ...(doubt && { doubt }),
    from,
    ...(spent && { spent }),
    ...(title !== undefined && { title }),
    ...(proposed !== undefined && { proposed }),
  };
  if (doubt) traceDoubt(turn, variable, doubt);
  for (const { agent, name } of (changed && turn.bot.variables.get(variable)?.args) || []) {
    turn.emit({ type: 'arg', agent, arg: name, value });
  }
  return undefined;
}

function storedForm(
  bot: CompiledBot,
  vault: Vault,
  variable: string,
  value: Json,
): Pick<Value, 'value' | 'sealed'> {
  if (value === null || !isSensitive(bot, variable)) return { value };
  return { value: placeholderOf(bot, variable), sealed: vault.seal(value) };
}

/** What stands for a sensitive arg's value: `[pin]`. */
export function placeholderOf({ variables }: CompiledBot, variable: string): string {
  return `[${variables.get(variable)?.args[0]?.name ?? 'hidden'}]`;
}

function traceDoubt(turn: Turn, variable: string, readings: string[]): void {
  const [{ agent, name } = { agent: '', name: variable }] =
    turn.bot.variables.get(variable)?.args ?? [];
  traceReading(
    turn,
    agent,
    readings.length > 0
      ? { by: 'local', intent: 'ambiguous', reason: `${name} could be ${readings.join(' or ')}` }
      : { by: 'local', intent: 'invalid', reason: `the words are no valid ${name}` },
  );
}

/** The host's own write, between turns. It returns the validation error for an invalid value. */
export function writeHostArg(
  { bot, state, vault }: Pick<Turn, 'bot' | 'state'> & { vault: Vault },
  variable: string,
  given: Json,
): string | undefined {
  const schema = bot.variables.get(variable)?.schema;
  const value = coerce(given, schema);
  const error = schema && value !== null ? validationError(value, schema) : undefined;
  if (error === undefined)
    state.values[variable] = { ...storedForm(bot, vault, variable, value), from: 'host' };
  return error;
}

/** A finished task's args stay readable, but must not answer the next task's questions. */
export function markArgsSpent(turn: Turn, agent: Agent): void {
  for (const { variable } of agent.args) {
    const held = turn.state.values[variable];
    if ((held?.from === 'user' || held?.from === 'caller') && !isShared(turn.bot, variable))
      held.spent = true;
  }
}

export function clearSpentArgs(turn: Turn, agent: Agent): void {
  for (const { variable } of agent.args) {
    if (turn.state.values[variable]?.spent) {
      writeArg(turn, variable, defaultOf(turn.bot, variable), 'bot');
    }
  }
}

/** A bot that starts knows only its defaults, and what the host gave it. */
export function resetArgs({ bot, state }: Turn): void {
  const defaults = [...bot.variables.keys()]
    .map((key): [string, Value] => [key, { value: defaultOf(bot, key), from: 'bot' }])
    .filter(([, { value }]) => value !== null);
  const given = Object.entries(state.values).filter(([, { from }]) => from === 'host');
  state.values = Object.fromEntries([...defaults, ...given]);
}

function defaultOf(bot: CompiledBot, variable: string): Json {
  const schema = bot.variables.get(variable)?.schema;
  return coerce(schema?.default ?? null, schema);
}
