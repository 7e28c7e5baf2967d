import { randomUUID } from 'node:crypto';
import { closest } from '../diagnostics/suggest.ts';
import { writeHostArg } from '../engine/args.ts';
import type { Vault } from '../engine/ports.ts';
import {
  parseSessionValue,
  withoutCustomer,
  writeSession,
  type SessionChange,
} from '../engine/session.ts';
import { draftOf, newState, STATE_VERSION, type State } from '../engine/state.ts';
import { upgradeState, type SavedState } from '../engine/upgrade.ts';
import { isJsonObject, own, type Json, type JsonObject } from '../json/json.ts';
import type { CompiledBot } from '../program/bot.ts';
import { parseEvent } from '../program/events.ts';
import { UsageError } from './errors.ts';
import { hostTag, withLanguage } from './language.ts';
import type { ConversationOptions } from './options.ts';

/** The state that a conversation starts from, or goes on from. */
export function initialState(bot: CompiledBot, options: ConversationOptions, vault: Vault): State {
  const saved = options.state ? draftOf(readSavedState(options.state)) : newState(randomUUID());
  const { state } = withSession(bot, saved, checkSession(bot, options.session ?? {}));
  const alone = options.agent ?? state.alone;
  if (alone !== undefined) {
    if (!bot.agents.has(alone)) {
      throw new UsageError(`The bot has no agent "${alone}". It has ${listed(bot.agents.keys())}.`);
    }
    state.alone = alone;
  }
  const { args = {}, language } = options;
  if (language === undefined) return withArgs(bot, state, args, vault);
  const tag = hostTag(bot, language);
  return withArgs(bot, withLanguage(bot, state, { tag, from: 'host' }), args, vault);
}

/** The state with the host's values for these args. Throws a `UsageError` for an invalid one. */
export function withArgs(bot: CompiledBot, state: State, args: JsonObject, vault: Vault): State {
  const next = { ...state, values: { ...state.values } };
  for (const [name, given] of Object.entries(args)) {
    for (const variable of variablesNamed(bot, state.alone, name)) {
      const error = writeHostArg({ bot, state: next, vault }, variable, given);
      if (error !== undefined) throw new UsageError(`The arg "${name}" ${error}.`);
    }
  }
  return next;
}

/** Throws a `UsageError` for a name or a value that the bot does not take. `null` clears every value. */
export function checkSession(bot: CompiledBot, given: JsonObject | null): JsonObject {
  if (given === null)
    return Object.fromEntries([...bot.session.keys()].map((name) => [name, null]));
  if (!isJsonObject(given)) throw new UsageError('`session` must be an object of values by name.');
  const entries = Object.keys(given).map((name): [string, Json] => {
    if (!bot.session.has(name)) {
      const names = listed(bot.session.keys()) || 'none';
      const near = closest(name.replace(/^session\./, ''), bot.session.keys())?.name;
      const remedy = near === undefined ? `It has ${names}.` : `Did you mean "${near}"?`;
      throw new UsageError(`The bot has no session value "${name}". ${remedy}`);
    }
    const { value, error } = parseSessionValue(bot, name, own(given, name) ?? null);
    if (error !== undefined) throw new UsageError(`The session value "${name}" ${error}.`);
    return [name, value];
  });
  return Object.fromEntries(entries);
}

/** An event's valid args. Throws a `UsageError` for a name or a value that the bot does not take. */
export function checkEvent(bot: CompiledBot, name: string, given: JsonObject): JsonObject {
  if (typeof name !== 'string' || !isJsonObject(given))
    throw new UsageError('An event has a name, and an object of args by name.');
  const parsed = parseEvent(bot, name, given);
  if ('error' in parsed) throw new UsageError(parsed.error);
  return parsed.args;
}

/** The state with the host's session values. If they name another customer, it starts afresh. */
export function withSession(
  bot: CompiledBot,
  before: State,
  values: JsonObject,
): { state: State; change?: SessionChange } {
  if (Object.keys(values).length === 0) return { state: before };
  const state = { ...before };
  const change = writeSession(bot, state, values);
  return { state: change?.isNewCustomer ? withoutCustomer(state) : state, change };
}

export function changesSession(bot: CompiledBot, state: State, given: JsonObject): boolean {
  return withSession(bot, state, checkSession(bot, given)).change !== undefined;
}

/** Every state that comes from a program enters here, including the `state` of an export. */
function readSavedState(state: SavedState): State {
  const version: unknown = state.version;
  if (typeof version === 'number' && version > STATE_VERSION) {
    throw new UsageError(
      `This conversation was saved in format ${version}, and this Troupe reads up to ${STATE_VERSION}. Upgrade Troupe.`,
    );
  }
  if (
    (version !== 1 && version !== STATE_VERSION) ||
    ![state.stack, state.transcript].every(Array.isArray)
  ) {
    throw new UsageError(
      "That is not a conversation's state. Pass `conversation.state`, or its JSON parsed.",
    );
  }
  return upgradeState(state);
}

/** A bare name is the arg of the agent that runs alone, or else of every agent that has one. */
export function variablesNamed(
  bot: CompiledBot,
  alone: string | undefined,
  name: string,
): string[] {
  const all = [...bot.agents.values()].flatMap((agent) =>
    agent.args.map((arg) => ({ ...arg, agent: agent.name, label: `${agent.name}.${arg.name}` })),
  );
  const named = all.filter((arg) => arg.label === name || arg.name === name);
  if (named.length === 0) {
    const labels = listed(all.map(({ label }) => label)) || 'none';
    throw new UsageError(`The bot has no arg "${name}". It has ${labels}.`);
  }
  const own = named.filter(({ agent }) => agent === alone);
  return (own.length > 0 ? own : named).map(({ variable }) => variable);
}

function listed(names: Iterable<string>): string {
  return [...names].map((name) => `"${name}"`).join(', ');
}
