import type { TurnEvent } from '../engine/events.ts';
import type { State } from '../engine/state.ts';
import { millisecondsIn } from '../json/duration.ts';
import { parseJson, type Json, type JsonObject } from '../json/json.ts';
import { hasDesk } from '../program/events.ts';
import { loadedBotOf, type Bot } from '../runtime/bot.ts';
import { checkAuthor, Conversation } from '../runtime/conversation.ts';
import { UsageError } from '../runtime/errors.ts';
import { checkEvent, initialState } from '../runtime/initial-state.ts';
import { MemoryBackend } from '../runtime/memory-backend.ts';
import type { ConversationOptions } from '../runtime/options.ts';
import type { Turn } from '../runtime/turn.ts';
import { STAFF, type Move } from './format/test.ts';

/* How an author plays the staff, the host's events and time in `troupe chat`, drawn or plain. */

export type DeskMove = Extract<Move, { kind: 'person' | 'take' | 'release' | 'event' | 'wait' }>;

export const DESK_HINT =
  '/person TEXT answers as a person, /release gives the conversation back, and /wait 5m lets time pass.';

const COMMAND = /^\/(person|take|release|event|wait)(?:\s+(.*))?$/is;

/** A pipe may carry anything, so a bot that has no use for these commands gets them as messages. */
export function isDeskLine(line: string, bot: Bot): boolean {
  return COMMAND.test(line.trim()) && hasDesk(loadedBotOf(bot).bot);
}

/** Throws a `UsageError` that says how to write the command. */
export function deskMoveIn(line: string, bot: Bot, { escalation }: State): DeskMove {
  const [, name = '', text = ''] = COMMAND.exec(line.trim()) ?? [];
  switch (name.toLowerCase()) {
    case 'person':
      if (text === '') throw new UsageError('Write what the person says: /person TEXT');
      return { kind: 'person', text, author: escalation?.person ?? STAFF };
    case 'take':
      return { kind: 'take', author: checkAuthor(text || STAFF) };
    case 'release':
      if (!escalation) throw new UsageError('The bot has the conversation already.');
      if (text !== '') throw new UsageError('Write /release alone, after any /person TEXT.');
      return { kind: 'release' };
    case 'event':
      return eventIn(text, bot);
    default: {
      const ms = millisecondsIn(/^[\d.]+$/.test(text) ? `${text}s` : text);
      if (!ms) throw new UsageError('Write how long, as in /wait 30s, /wait 5m or /wait 2d.');
      return { kind: 'wait', seconds: ms / 1000 };
    }
  }
}

function eventIn(text: string, chatted: Bot): DeskMove {
  const { bot } = loadedBotOf(chatted);
  if (bot.events.length === 0)
    throw new UsageError('This bot has no events. It would declare them under "events".');
  const [, name, rest] = /^(\S+)(?:\s+(.*))?$/s.exec(text) ?? [];
  const forms = bot.events.map((event) =>
    ['/event', event, ...(bot.agents.get(event)?.args ?? []).map((arg) => `${arg.name}=…`)].join(
      ' ',
    ),
  );
  const usage = `Write ${forms.join(', or ')}`;
  if (name === undefined) throw new UsageError(usage);
  const given = Object.entries(rest === undefined ? {} : pairsIn(rest, usage));
  const args = Object.fromEntries(given.map(([key, value]) => [key, structured(value)]));
  const typed = Object.entries(checkEvent(bot, name, args)).filter(([key]) =>
    Object.hasOwn(args, key),
  );
  return { kind: 'event', name, args: Object.fromEntries(typed) };
}

function structured(value: Json): Json {
  return (typeof value === 'string' && /^[[{]/.test(value) && parseJson(value)) || value;
}

/** A value runs up to the next `name=`, so it may hold spaces. */
export function pairsIn(written: string, usage: string): JsonObject {
  const pairs = written.split(/\s+(?=[^\s=]+\s*=)/).map((pair): [string, string | null] => {
    const [, name, value = ''] = /^([^\s=]+)\s*=\s*(.*)$/s.exec(pair) ?? [];
    if (name === undefined) throw new UsageError(usage);
    return [name, value === 'None' ? null : value.replace(/^(["'])(.*)\1$/s, '$2')];
  });
  return Object.fromEntries(pairs);
}

export function playDesk(
  conversation: Conversation,
  move: Exclude<DeskMove, { kind: 'wait' }>,
  signal: AbortSignal,
): Turn {
  switch (move.kind) {
    case 'person':
      return conversation.reply(move.text, { author: move.author ?? STAFF, signal });
    case 'take':
      return conversation.takeOver(move.author ?? STAFF, { force: true, signal });
    case 'release':
      return conversation.release({ signal });
    case 'event':
      return conversation.notify(move.name, move.args, { signal });
  }
}

export const REAL_CLOCK = "A kept conversation runs by the real clock, so /wait can't move it.";

/** The time of a chat in memory. It runs as the real clock does, and `/wait` puts it forward. */
export class ChatClock {
  ahead = 0;

  get now(): number {
    return Date.now() + this.ahead;
  }

  set now(time: number) {
    this.ahead = Math.max(this.ahead, Math.round(time - Date.now()));
  }

  conversation(bot: Bot, options: ConversationOptions): Conversation {
    return new Conversation(this.#backend(bot, options));
  }

  /** Runs all that falls due, as a test does. It closes the conversation, which must `resume` from the new state. */
  async wait(
    bot: Bot,
    conversation: Conversation,
    { seconds, trace, signal }: { seconds: number; trace?: boolean; signal: AbortSignal },
    on: { event: (event: TurnEvent) => void; resume: (state: State) => void },
  ): Promise<void> {
    const { playMove } = await import('./conversation.ts');
    await conversation.settled();
    conversation.close();
    const backend = this.#backend(bot, { state: conversation.state, trace }, signal);
    backend.watch(on.event);
    try {
      await playMove(backend, this, { kind: 'wait', seconds }, []);
    } finally {
      on.resume(backend.state);
    }
  }

  #backend(chatted: Bot, options: ConversationOptions, signal?: AbortSignal): MemoryBackend {
    const { bot, ports, closed } = loadedBotOf(chatted);
    const loaded = { bot, ports: { ...ports, now: () => this.now }, closed: signal ?? closed };
    return new MemoryBackend(loaded, initialState(bot, options, ports.vault), options);
  }
}
