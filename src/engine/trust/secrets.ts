import { memo } from '../../collections.ts';
import { isJsonObject, type Json, type JsonObject } from '../../json/json.ts';
import { show } from '../../json/show.ts';
import { agentNamed, type Agent, type CompiledBot } from '../../program/bot.ts';
import { partsOf, variablesIn, variablesSetBy } from '../../program/effects.ts';
import { childrenOf, COMPARISONS, flatten, type Expression } from '../../program/expression.ts';
import { fixedArgumentsOf, hidesInput, sensitiveVariablesOf } from '../../program/hidden.ts';
import type { Argument } from '../../program/instruction.ts';
import { REDACT_KINDS } from '../../program/trust.ts';
import { placeholderOf, writeArg } from '../args.ts';
import { evaluate, type Environment } from '../evaluate.ts';
import { isRouting, placeOf } from '../place.ts';
import type { Secret } from '../ports.ts';
import { resultsOf, SEALED, withoutSealed } from '../results.ts';
import type { Turn } from '../turn.ts';
import { variablesUsedBy } from '../undo-log.ts';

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
  const { bot, state } = turn;
  // A value may have been sealed before an edit made its arg an ordinary one.
  const hasSealed = Object.values(state.values).some(({ sealed }) => sealed !== undefined);
  if (!hidesInput(bot) && !hasSealed) return turn;
  const values = { ...state.values };
  for (const [variable, held] of Object.entries(values)) {
    if (held.sealed !== undefined) values[variable] = { ...held, value: open(turn, held.sealed) };
  }
  const results = resultsOf(state);
  for (const [key, { [SEALED]: sealed }] of Object.entries(results)) {
    const real = typeof sealed === 'string' ? open(turn, sealed) : null;
    if (isJsonObject(real)) results[key] = real;
  }
  return { bot, state: { ...state, values, results, stack: [] } };
}

/**
 * What a `set` writes where the value is not to be sensitive. It differs from the real one if it has a
 * tool's echo of a secret. A yes or no about that is no secret, and must be the true one.
 */
export function evaluateShown(
  turn: Turn,
  revealed: Environment,
  expression: Expression,
): { shown: Json; real: Json } {
  const real = evaluate(revealed, expression);
  const isPlain = typeof real === 'boolean' || !hidesInput(turn.bot);
  return { shown: isPlain ? real : evaluate(turn, expression), real };
}

/** The first placeholder in a value, such as one that a tool's echo has become. */
export function placeholderIn(bot: CompiledBot, value: Json): string | undefined {
  return sensitivePlaceholderIn(bot, value) ?? JSON.stringify(value).match(REDACTED)?.[0];
}

function sensitivePlaceholderIn(bot: CompiledBot, value: Json): string | undefined {
  const text = JSON.stringify(value);
  return sensitiveVariablesOf(bot)
    .map(({ key }) => placeholderOf(bot, key))
    .find((each) => text.includes(each));
}

/**
 * Why an expression can't be decided: it compares a placeholder that stands where a tool gave something
 * else. Otherwise a password such as "locked" would get past `state != "locked"`.
 */
export function undecidable(environment: Environment, expression: Expression): string | undefined {
  const { bot, state } = environment;
  if (!state.hasEchoed) return undefined;
  const isFromTool = (part: Expression): boolean =>
    part.kind === 'result' || (part.kind === 'arg' && state.values[part.variable]?.from !== 'user');
  const [placeholder] = flatten(expression)
    .filter(
      (part) =>
        part.kind === 'match' || (part.kind === 'binary' && COMPARISONS.includes(part.operator)),
    )
    .map(childrenOf)
    .filter((operands) => !operands.some((each) => each.kind === 'literal' && each.value === null))
    .flat()
    .filter((operand) => flatten(operand).some(isFromTool))
    .flatMap((operand) => sensitivePlaceholderIn(bot, evaluate(environment, operand)) ?? []);
  return (
    placeholder &&
    `This compares a value in which ${placeholder} hides what a tool gave. Test the tool's result in the agent that calls it.`
  );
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

export function open({ ports, warn }: Turn, sealed: string): Json {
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

/** Call it when a turn ends, since a correction or an edit drops frames without ending them. */
export function eraseUnusedSecrets(turn: Turn): void {
  const { bot, state } = turn;
  eraseSecrets(turn);
  const isRead = (key: string): boolean =>
    state.stack.some(({ agent }) =>
      agentNamed(bot, agent)
        .program.flatMap(partsOf)
        .some((part) => part.kind === 'result' && part.of === key),
    );
  for (const { results = {} } of [state, ...state.stack]) {
    for (const [key, result] of Object.entries(results)) {
      if (SEALED in result && !isRead(key)) results[key] = withoutSealed(result);
    }
  }

  // Redacted values are kept only while a task is open or waits to start.
  const top = state.stack.at(-1);
  const isWaiting = state.stack.some(
    ({ queue, wait }) => queue.length > 0 || wait?.for === 'digression',
  );
  const isIdle = !top || (isRouting(placeOf(bot, top)) && !isWaiting);
  if (state.redacted && isIdle) state.redacted.sealed = {};
}
