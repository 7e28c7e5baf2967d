import { writeHostArg } from '../../engine/args.ts';
import type { Vault } from '../../engine/ports.ts';
import { newState, type State } from '../../engine/state.ts';
import type { JsonObject } from '../../json/json.ts';
import type { CompiledBot } from '../../program/bot.ts';
import type { ExportedConversation } from '../../runtime/durable/reader.ts';
import type { AnsweredTurn } from '../../store/store.ts';
import { sampleOf } from '../samples/sample.ts';
import { endOf } from './compare.ts';

export interface Start {
  state: State;
  /** The index of the first turn to replay. */
  from: number;
}

/** Where a replay can begin, or why it can't. What the host gave at the start is read from the last state. */
export function startOf(
  bot: CompiledBot,
  { state: last, turns }: ExportedConversation,
  vault: Vault,
): Start | string {
  const from = firstKnownTurn(turns);
  if (from >= turns.length && turns.length > 0)
    return "it began with an earlier customer's turns, which are erased";
  if (last.turns > turns.length) return 'it began outside the store';
  if (last.alone !== undefined && !bot.agents.has(last.alone)) return `"${last.alone}" is gone`;

  const state: State = {
    ...newState(last.id),
    session: sessionBefore(turns, from, last),
    ...(last.alone !== undefined && { alone: last.alone }),
    ...(last.language?.from === 'host' && { language: last.language }),
  };
  const givenLater = turns.slice(from).flatMap(({ message }) => Object.keys(message.args ?? {}));
  for (const [key, { from: source, value, sealed }] of Object.entries(last.values)) {
    const variable = bot.variables.get(key);
    const names = variable?.args.flatMap(({ agent, name }) => [name, `${agent}.${name}`]) ?? [];
    if (source !== 'host' || !variable || names.some((name) => givenLater.includes(name))) continue;
    writeHostArg({ bot, state, vault }, key, sealed ? sampleOf(variable.schema) : value);
  }
  return { state, from };
}

/** After the host has named another customer, the bot starts afresh. After a step has, not until it ends. */
function firstKnownTurn(turns: AnsweredTurn[]): number {
  const change = turns.findLastIndex(({ events }) =>
    events.some((event) => event.type === 'session' && event.isNewCustomer),
  );
  if (change < 0 || turns[change]?.message.session) return Math.max(change, 0);
  const end = turns.findIndex(
    ({ events }, at) => at >= change && endOf(events)?.status === 'ended',
  );
  return end < 0 ? turns.length : end + 1;
}

function sessionBefore(turns: AnsweredTurn[], from: number, { session = {} }: State): JsonObject {
  const changesIn = (some: AnsweredTurn[]): [string, JsonObject[string]][] =>
    some
      .flatMap(({ events }) => events.filter((event) => event.type === 'session'))
      .flatMap(({ values }) => Object.entries(values));
  const changed = changesIn(turns.slice(from)).map(([name]) => name);
  const kept = Object.entries(session).filter(([name]) => !changed.includes(name));
  const known = [...kept, ...changesIn(turns.slice(0, from))];
  return Object.fromEntries(known.filter(([, value]) => value !== null));
}
