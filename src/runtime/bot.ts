import { setMaxListeners } from 'node:events';
import type { BotSource } from '../compiler/compile.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { describeModel } from '../models/models.ts';
import { compileToRun } from './compile.ts';
import { Conversation } from './conversation.ts';
import { formatAll } from './errors.ts';
import { InMemory } from './in-memory.ts';
import { initialState } from './initial-state.ts';
import type { BotOptions, ConversationOptions } from './options.ts';
import { openPorts, type LoadedBot } from './ports.ts';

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

/** Rejects with a `BotError` that holds every error of the bot. */
export async function loadBot(source: BotSource, options: BotOptions = {}): Promise<Bot> {
  return (await openBot(source, options)).face;
}

/** The bot as its users see it, and as its turns do. */
export async function openBot(
  source: BotSource,
  options: BotOptions,
): Promise<{ face: Bot; hosted: LoadedBot }> {
  const runnable = await compileToRun(source, options);
  const { bot, env, texts } = runnable;
  const world = await openPorts(runnable);
  const { ports } = world;
  const diagnostics = [...runnable.warnings, ...(await world.connect())];
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);

  const face: Bot = {
    name: bot.name,
    folder: bot.folder,
    files: bot.files,
    model: describeModel(bot.model, env),
    warnings: diagnostics,
    formatWarnings: ({ color = false } = {}) => formatAll(diagnostics, texts, color),
    conversation(given = {}) {
      const setting = { bot, ports, trace: given.trace };
      const state = initialState(bot, given);
      return new Conversation((announce) => new InMemory(setting, state, closing.signal, announce));
    },
    close: () => {
      closing.abort();
      return world.close();
    },
  };
  return { face, hosted: { bot, ports } };
}
