import { isDeepStrictEqual } from 'node:util';
import type { TurnEvent } from '../../engine/events.ts';
import { own, type JsonObject } from '../../json/json.ts';
import { show } from '../../json/show.ts';
import { coerce } from '../../json/validate.ts';
import { languageOf } from '../../language/packs.ts';
import type { CompiledBot } from '../../program/bot.ts';
import { effectsOf } from '../../program/effects.ts';
import { inLanguage } from '../../program/languages.ts';
import type { Exchange, TestConversation } from '../conversation.ts';
import type { ToolUse } from './traffic.ts';

/*
 * What happened in a turn, worked out from outside: from the moves, the steps that ran and the ports.
 * It keeps its own session and its own open confirmation, and shares no code with the engine's checks.
 */

type Confirmation = Extract<TurnEvent, { type: 'confirmation' }>;

export interface Account {
  calls: (ToolUse & { agent?: string; session: JsonObject; isConfirmed: boolean })[];
  /** It leaves out those of an agent that has changed the session in this turn, which may finish. */
  steps: { agent: string; id: string; session: JsonObject }[];
  /** What the session must be after the turn. */
  session: JsonObject;
  /** The last change of customer: the event that it came at, the session before, and the agent that made it. */
  change?: { at: number; before: JsonObject; agent?: string };
  /** The confirmation that the next message answers. */
  open?: Confirmation;
}

const accounts = new WeakMap<Exchange, Account>();

export function accountOf(exchange: Exchange, conversation: TestConversation): Account {
  const known = accounts.get(exchange);
  if (known) return known;
  const { bot, exchanges, setup } = conversation;
  const previous = exchanges[exchanges.indexOf(exchange) - 1];
  const { session, open } = previous
    ? accountOf(previous, conversation)
    : {
        session: { ...defaultsOf(bot), ...withDefaults(bot, setup.session ?? {}) },
        open: undefined,
      };
  const account: Account = { calls: [], steps: [], session, open };
  follow(account, exchange, inLanguage(bot, previous?.state.language?.tag));
  accounts.set(exchange, account);
  return account;
}

function follow(account: Account, { move, events, traffic }: Exchange, bot: CompiledBot): void {
  const words = move.kind === 'user' ? move.text : move.kind === 'click' ? move.title : undefined;
  let agreed =
    account.open && words !== undefined && isYes(bot, words, account.open)
      ? account.open
      : undefined;
  const writers = new Set<string>();
  let step: { agent: string; id: string } | undefined;

  function write(values: JsonObject, at: number, agent?: string): void {
    const before = account.session;
    const isNewCustomer = Object.entries(values).some(([name, value]) => {
      const { isIdentity, schema } = bot.session.get(name) ?? {};
      const old = own(before, name) ?? null;
      return isIdentity && old !== (schema?.default ?? null) && !isDeepStrictEqual(old, value);
    });
    account.session = {
      ...(isNewCustomer ? defaultsOf(bot) : before),
      ...withDefaults(bot, values),
    };
    if (!isNewCustomer) return;
    account.change = { at, before, agent };
    account.open = agreed = undefined;
  }

  if (move.kind === 'session')
    write(
      move.values ?? Object.fromEntries([...bot.session.keys()].map((name) => [name, null])),
      0,
    );
  for (const [at, event] of events.entries()) {
    for (const use of traffic) {
      if (use.kind !== 'tool' || use.at !== at) continue;
      const isConfirmed =
        agreed?.tool === use.tool && isDeepStrictEqual(agreed.args, use.shownArgs);
      if (isConfirmed && account.open === agreed) account.open = undefined;
      // A yes is good for one call.
      if (isConfirmed) agreed = undefined;
      const last = events[at - 1];
      const agent = last?.type === 'tool_call' && last.tool === use.tool ? last.agent : undefined;
      account.calls.push({ ...use, agent, session: account.session, isConfirmed });
    }
    if (event.type === 'confirmation') account.open = event;
    if (event.type === 'end' && event.question !== account.open?.question) account.open = undefined;
    // One with `taken` only tells how a step went.
    if (event.type === 'step' && event.taken === undefined) {
      step = { agent: event.agent, id: event.id };
      if (!writers.has(step.agent)) account.steps.push({ ...step, session: account.session });
    }
    if (event.type === 'session' && step) {
      writers.add(step.agent);
      write(writtenBy(bot, step, { ...account.session, ...event.values }), at, step.agent);
    }
  }
}

/** Of the values that the engine reports, those that the step names. */
function writtenBy(
  bot: CompiledBot,
  { agent, id }: { agent: string; id: string },
  reported: JsonObject,
): JsonObject {
  const step = bot.agents.get(agent)?.program.find((each) => each.id === id);
  const writes = (step && effectsOf(step).sessionWrites) ?? [];
  return Object.fromEntries(writes.map(({ name }) => [name, own(reported, name) ?? null]));
}

function isYes(
  bot: CompiledBot,
  said: string,
  { text, tool, args, buttons }: Confirmation,
): boolean {
  const words = said.replace(/^\s*\/click:/, '').trim();
  if (words.toLowerCase() === buttons?.[0]?.toLowerCase()) return true;
  const shown = Object.entries(args).map(([name, value]): [string, string] => [name, show(value)]);
  const proposal = { text, action: tool, args: Object.fromEntries(shown) };
  return languageOf(bot.locale).consentIn(words, proposal) !== undefined;
}

export function defaultsOf({ session }: CompiledBot): JsonObject {
  return Object.fromEntries(
    [...session.values()].map(({ name, schema }) => [name, coerce(schema.default ?? null, schema)]),
  );
}

function withDefaults(bot: CompiledBot, values: JsonObject): JsonObject {
  const defaults = defaultsOf(bot);
  return Object.fromEntries(
    Object.entries(values).map(([name, value]) => [name, value ?? own(defaults, name) ?? null]),
  );
}
