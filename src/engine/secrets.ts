import { memo } from '../collections.ts';
import type { Json, JsonObject } from '../json/json.ts';
import { show } from '../json/show.ts';
import { agentNamed, type Agent, type CompiledBot } from '../program/bot.ts';
import { variablesIn } from '../program/effects.ts';
import { fixedArgumentsOf } from '../program/hidden.ts';
import type { Argument } from '../program/instruction.ts';
import { writeArg } from './args.ts';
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

/** An agent has ended. The sensitive values that it had go, unless an active agent has them too. */
export function eraseSecretsOf(turn: Turn, agent: Agent): void {
  const { bot, state } = turn;
  const isHeldBy = (each: Agent, variable: string): boolean =>
    variablesOf(bot).get(each.name)?.has(variable) === true;
  for (const [variable, { sealed }] of Object.entries(state.values)) {
    if (sealed === undefined || !isHeldBy(agent, variable)) continue;
    const isNeeded = state.stack.some((frame) => isHeldBy(agentNamed(bot, frame.agent), variable));
    if (!isNeeded) writeArg(turn, variable, null, 'bot');
  }
}

/** The variables that each agent declares or reads. */
const variablesOf = memo((bot: CompiledBot) => {
  const usedBy = (agent: Agent): string[] => [
    ...agent.args.map(({ variable }) => variable),
    ...agent.program.flatMap((step) => variablesUsedBy(bot, step)),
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
