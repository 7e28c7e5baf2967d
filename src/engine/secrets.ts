import { memo } from '../collections.ts';
import type { Json, JsonObject } from '../json/json.ts';
import { show } from '../json/show.ts';
import type { Agent, CompiledBot } from '../program/bot.ts';
import { variablesIn, variablesSetBy } from '../program/effects.ts';
import { fixedArgumentsOf } from '../program/hidden.ts';
import type { Argument } from '../program/instruction.ts';
import { REDACT_KINDS } from '../program/trust.ts';
import { placeholderOf, writeArg } from './args.ts';
import { evaluate, type Environment } from './evaluate.ts';
import { isRouting, placeOf } from './place.ts';
import type { Secret } from './ports.ts';
import type { State } from './state.ts';
import type { Turn } from './turn.ts';
import { variablesUsedBy } from './undo-log.ts';

/*
 * The state holds a sensitive arg as a placeholder, with the value sealed beside it. So all that reads
 * the state gets the placeholder, and only what asks here gets the value: conditions, `set` and calls.
 */

/** The placeholder of a redacted value. */
export const REDACTED = new RegExp(String.raw`\[(?:${REDACT_KINDS.join('|')})\d+\]`, 'g');

/** The arguments of a call, as they are shown and as they are. */
export interface CallArguments {
  args: JsonObject;
  /** Those that differ from `args`. */
  revealed: JsonObject;
  /** The values that went into those. */
  secrets: Secret[];
}

/** For an expression whose value no one reads, or that is sealed again. */
export function revealing(turn: Turn): Environment {
  const sealed = Object.entries(turn.state.values).filter(([, held]) => held.sealed !== undefined);
  if (sealed.length === 0) return turn;
  const values = { ...turn.state.values };
  for (const [variable, held] of sealed)
    values[variable] = { ...held, value: open(turn, held.sealed ?? '') };
  return { bot: turn.bot, state: { ...turn.state, values } };
}

/** The first placeholder in a value, such as one that a tool's echo has become. */
export function placeholderIn(bot: CompiledBot, value: Json): string | undefined {
  const text = JSON.stringify(value);
  const sensitive = [...bot.variables.values()].filter(({ isSensitive }) => isSensitive);
  const named = sensitive
    .map(({ key }) => placeholderOf(bot, key))
    .find((each) => text.includes(each));
  return named ?? text.match(REDACTED)?.[0];
}

export function evaluateArguments(turn: Turn, written: Argument[]): CallArguments {
  const call: CallArguments = { args: {}, revealed: {}, secrets: [] };
  const args = written.map(({ name, value }): [string, Json] => {
    const secrets = secretsOf(turn, variablesIn(value));
    if (!secrets[0]) return [name, evaluate(turn, value)];
    call.revealed[name] = evaluate(revealing(turn), value);
    call.secrets.push(...secrets);
    return [name, secrets[0].placeholder];
  });
  return { ...call, args: Object.fromEntries(args) };
}

/** The sensitive values that these variables hold. */
export function secretsOf(turn: Turn, variables: string[]): Secret[] {
  return variables.flatMap((variable) => {
    const { value = null, sealed } = turn.state.values[variable] ?? {};
    return sealed === undefined ? [] : { placeholder: show(value), value: open(turn, sealed) };
  });
}

/** What `redact` has taken out of the user's messages, and still holds. */
export function redactedSecrets(turn: Turn): Secret[] {
  return Object.entries(turn.state.redacted?.sealed ?? {}).map(([placeholder, sealed]) => ({
    placeholder,
    value: open(turn, sealed),
  }));
}

function open({ ports, warn }: Turn, sealed: string): Json {
  const value = ports.vault.open(sealed);
  if (value === undefined) warn(WRONG_KEY);
  return value ?? null;
}

export const WRONG_KEY =
  'A hidden value was sealed with another key, so it is lost. Give every process the same TROUPE_SECRET_KEY.';

/** Erases the sensitive values that no active agent has. The host's wait for their agent to have `ended`. */
export function eraseSecrets(turn: Turn, ended?: string): void {
  const { bot, state } = turn;
  const has = (agent: string | undefined, variable: string): boolean =>
    variablesOf(bot)
      .get(agent ?? '')
      ?.has(variable) === true;
  for (const [variable, { sealed, from }] of Object.entries(state.values)) {
    if (sealed === undefined || (from === 'host' && !has(ended, variable))) continue;
    if (!state.stack.some(({ agent }) => has(agent, variable)))
      writeArg(turn, variable, null, 'bot');
  }
}

/** The variables that each agent declares, reads or sets. */
const variablesOf = memo((bot: CompiledBot) => {
  const usedBy = (agent: Agent): string[] => [
    ...agent.args.map(({ variable }) => variable),
    ...agent.program.flatMap((step) => variablesUsedBy(bot, step)),
    ...variablesSetBy(agent.program),
    ...(agent.type === 'llm'
      ? agent.uses.flatMap((use) => fixedArgumentsOf(bot, agent, use))
      : []
    ).flatMap(({ value }) => variablesIn(value)),
  ];
  return new Map([...bot.agents].map(([name, agent]) => [name, new Set(usedBy(agent))]));
});

/** Call it when a turn ends. Redacted values are kept only while a task is open or waits to start. */
export function eraseRedacted(bot: CompiledBot, state: State): void {
  const top = state.stack.at(-1);
  if (!state.redacted) return;
  const isWaiting = state.stack.some(
    ({ queue, wait }) => queue.length > 0 || wait?.for === 'digression',
  );
  if (!top || (isRouting(placeOf(bot, top)) && !isWaiting)) state.redacted.sealed = {};
}
