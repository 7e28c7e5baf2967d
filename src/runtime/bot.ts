import { setMaxListeners } from 'node:events';
import type { BotSource } from '../compiler/compile.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { describeModel } from '../models/models.ts';
import { compileToRun } from './compile.ts';
import { Conversation } from './conversation.ts';
import { formatAll, UsageError } from './errors.ts';
import { initialState } from './initial-state.ts';
import { MemoryBackend } from './memory-backend.ts';
import type { BotOptions, ConversationOptions } from './options.ts';
import { openPorts, type LoadedBot } from './ports.ts';
import { versionOf } from './version.ts';

/** A loaded bot. It serves any number of conversations. */
export interface Bot {
  readonly name: string;
  readonly folder: string;
  /** Every file that went into it. */
  readonly files: string[];
  /** `provider/name` of its default model, or undefined when it has none. */
  readonly model: string | undefined;
  readonly warnings: Diagnostic[];
  formatWarnings(options?: { color?: boolean }): string;
  conversation(options?: ConversationOptions): Conversation;
  /** Stops its tools' processes, and its conversations' turns and timers. */
  close(): Promise<void>;
}

/** A `Bot` hides its compiled form and its ports, which a store needs to run its turns. */
const loadedBots = new WeakMap<Bot, LoadedBot>();

/** Rejects with a `BotError` that holds every error of the bot. */
export async function loadBot(source: BotSource, options: BotOptions = {}): Promise<Bot> {
  const runnable = await compileToRun(source, options);
  const { bot: compiled, env, texts } = runnable;
  const opened = await openPorts(runnable);
  const warnings = [...runnable.warnings, ...(await opened.connect())];
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  let version: Promise<string> | undefined;
  const loaded = {
    bot: compiled,
    ports: opened.ports,
    closed: closing.signal,
    // It reads every document, so it waits until a store asks.
    get version() {
      return (version ??= versionOf(runnable));
    },
  };

  const bot: Bot = {
    name: compiled.name,
    folder: compiled.folder,
    files: compiled.files,
    model: describeModel(compiled.model, env),
    warnings,
    formatWarnings: ({ color = false } = {}) => formatAll(warnings, texts, color),
    conversation: (given = {}) =>
      new Conversation(
        new MemoryBackend(loaded, initialState(compiled, given, opened.ports.vault), given),
      ),
    close: () => {
      closing.abort();
      return opened.close();
    },
  };
  loadedBots.set(bot, loaded);
  return bot;
}

export function loadedBotOf(bot: Bot): LoadedBot {
  const loaded = loadedBots.get(bot);
  if (loaded) return loaded;
  throw new UsageError('Each of `bots` must be what `await loadBot(...)` gave.');
}
