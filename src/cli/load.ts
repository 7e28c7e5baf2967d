import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { loadBot, type Bot, type BotOptions } from '../index.ts';
import { parseDotEnv } from '../system/dotenv.ts';
import { troupeHome } from '../system/home.ts';
import { hasColor } from '../terminal/color.ts';

export interface BotFlags {
  model?: string;
  sandbox: 'auto' | 'required';
  data?: string;
  json?: boolean;
  language?: string;
  session?: Record<string, string>;
}

/** The environment goes over the `.env` of the working folder. */
export function optionsOf({ model, sandbox, data }: BotFlags, env = process.env): BotOptions {
  return { model, sandbox, dataFolder: data, env: { ...dotEnv(), ...env } };
}

/** A function that loads the bot as it is on disk by then, with the environment as it is now. */
export function loaderOf(path: string, flags: BotFlags): () => Promise<Bot> {
  const env = { ...process.env };
  return () => loadBot(path, optionsOf(flags, env));
}

export function environment(): NodeJS.Dict<string> {
  return { ...dotEnv(), ...process.env };
}

/** `--store`, or else `TROUPE_STORE`, or else a SQLite file in `TROUPE_HOME`. */
export function storeLocation(flag: string | undefined): string {
  const env = environment();
  return flag ?? (env.TROUPE_STORE || join(troupeHome(env), 'conversations.db'));
}

export function printWarnings(bot: Bot): void {
  if (bot.warnings.length === 0) return;
  process.stderr.write(`${bot.formatWarnings({ color: hasColor(process.stderr) }).trimEnd()}\n`);
}

function dotEnv(): NodeJS.Dict<string> {
  // A Python virtual environment is often a folder of the same name.
  if (!statSync('.env', { throwIfNoEntry: false })?.isFile()) return {};
  return parseDotEnv(readFileSync('.env'));
}

export interface RunFlags extends BotFlags {
  agent?: string;
  arg?: Record<string, string>;
  system?: string;
  image?: string[];
  maxSteps?: number;
  batch?: string;
  output?: string;
  concurrency?: number;
}
