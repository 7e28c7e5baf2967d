import { hidesInput } from '../program/hidden.ts';
import { compileToRun, type RunnableBot } from '../runtime/compile.ts';
import { UsageError } from '../runtime/errors.ts';
import type { BotOptions } from '../runtime/options.ts';
import { openPorts } from '../runtime/ports.ts';
import { keyFor } from '../runtime/vault.ts';
import { versionOf } from '../runtime/version.ts';
import { isPostgres } from '../store/open.ts';
import type { ServedBot, ServerContext } from './context.ts';
import { Refusal } from './refusals.ts';

export async function loadServed(path: string, options: BotOptions): Promise<ServedBot> {
  return openServed(await compileToRun(path, options));
}

export async function openServed(runnable: RunnableBot): Promise<ServedBot> {
  // Read now, so that an unusable key stops the start and not a customer's message.
  const digestKey = digestKeyFor(runnable);
  const opened = await openPorts(runnable);
  const warnings = [...runnable.warnings, ...(await opened.connect())];
  return {
    bot: runnable.bot,
    ports: opened.ports,
    version: await versionOf(runnable),
    runnable: { ...runnable, warnings },
    digestKey,
    close: () => opened.close(),
  };
}

export function digestKeyFor({ bot, env }: Pick<RunnableBot, 'bot' | 'env'>): Buffer | undefined {
  return hidesInput(bot) ? keyFor('digests', env) : undefined;
}

/** Servers on one PostgreSQL may be on several machines, and each would make a key of its own. */
export function warnOfLocalKey(
  { bot, runnable }: ServedBot,
  { options, log }: ServerContext,
): void {
  if (!hidesInput(bot) || runnable.env.TROUPE_SECRET_KEY || !isPostgres(options.store)) return;
  log.warn(
    { bot: bot.name },
    "TROUPE_SECRET_KEY is not set, so messages are sealed with this machine's own key, and a server on another can't answer them. Give every server the same key. Make one with: openssl rand -hex 32",
  );
}

/** The bots that are served. A replaced bot stays open until its running turns end. */
export class BotRegistry {
  readonly byName = new Map<string, ServedBot>();
  readonly #turns = new Map<ServedBot, number>();

  async load(paths: string[], options: BotOptions): Promise<void> {
    const pathsByName = new Map<string, string>();
    for (const path of paths) {
      const runnable = await compileToRun(path, options);
      const { name } = runnable.bot;
      const other = pathsByName.get(name);
      if (other !== undefined) {
        throw new UsageError(`${other} and ${path} are both named "${name}". Rename one.`);
      }
      pathsByName.set(name, path);
      this.byName.set(name, await openServed(runnable));
    }
  }

  named(name: string): ServedBot {
    const served = this.byName.get(name);
    if (served) return served;
    throw new Refusal(404, 'unknown_bot', `No bot named ${JSON.stringify(name)} is served here.`);
  }

  replace(name: string, served: ServedBot | undefined): void {
    const old = this.byName.get(name);
    if (served) this.byName.set(name, served);
    else this.byName.delete(name);
    if (old) this.#closeIfUnused(name, old);
  }

  /** Keeps the bot open for a turn. Returns a function that releases it. */
  hold(name: string): () => void {
    const served = this.named(name);
    this.#turns.set(served, (this.#turns.get(served) ?? 0) + 1);
    return () => {
      const left = (this.#turns.get(served) ?? 0) - 1;
      if (left > 0) this.#turns.set(served, left);
      else this.#turns.delete(served);
      this.#closeIfUnused(name, served);
    };
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.byName.values()].map((served) => served.close()));
  }

  #closeIfUnused(name: string, served: ServedBot): void {
    if (this.byName.get(name) === served || this.#turns.has(served)) return;
    served.close().catch(() => undefined);
  }
}
