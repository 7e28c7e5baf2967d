import { randomUUID } from 'node:crypto';
import { writeHostArg } from '../engine/args.ts';
import { draftOf, newState, STATE_VERSION, type State } from '../engine/state.ts';
import { upgradeState, type SavedState } from '../engine/upgrade.ts';
import type { JsonObject } from '../json/json.ts';
import type { CompiledBot } from '../program/bot.ts';
import { UsageError } from './errors.ts';
import { hostTag, withLanguage } from './language.ts';
import type { ConversationOptions } from './options.ts';

/** The state that a conversation starts from, or goes on from. */
export function initialState(bot: CompiledBot, options: ConversationOptions): State {
  const state = options.state ? draftOf(readSavedState(options.state)) : newState(randomUUID());
  const alone = options.agent ?? state.alone;
  if (alone !== undefined) {
    if (!bot.agents.has(alone)) {
      throw new UsageError(`The bot has no agent "${alone}". It has ${listed(bot.agents.keys())}.`);
    }
    state.alone = alone;
  }
  const { args = {}, language } = options;
  if (language === undefined) return withArgs(bot, state, args);
  const tag = hostTag(bot, language);
  return withArgs(bot, withLanguage(bot, state, { tag, from: 'host' }), args);
}

/** The state with the host's values for these args. Throws a `UsageError` for an invalid one. */
export function withArgs(bot: CompiledBot, state: State, args: JsonObject): State {
  const next = { ...state, values: { ...state.values } };
  for (const [name, given] of Object.entries(args)) {
    for (const variable of variablesNamed(bot, state.alone, name)) {
      const error = writeHostArg({ bot, state: next }, variable, given);
      if (error !== undefined) throw new UsageError(`The arg "${name}" ${error}.`);
    }
  }
  return next;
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
