import { rmSync } from 'node:fs';
import { basename } from 'node:path';
import type { ToolCall, ToolOutcome, Warn } from '../engine/ports.ts';
import { isJsonObject } from '../json/json.ts';
import type { CompiledBot } from '../program/bot.ts';
import { describeFailure } from './failure.ts';
import { Pool } from './processes/pool.ts';
import { ToolProcess, type Exchange } from './processes/tool-process.ts';
import type { Request } from './protocol.ts';
import { explainDenial } from './sandbox/denial.ts';
import { missingKey } from './sandbox/environment.ts';
import { launchFor } from './sandbox/launch.ts';
import { prepare } from './sandbox/prepare.ts';
import type { SandboxOptions, Setting, ToolKind } from './sandbox/setting.ts';

/** Starting an interpreter and importing a file get this long, even under a tighter limit. */
const LEAST_IMPORT_SECONDS = 5;
const MOST_PLACEHOLDERS = 4;

type Call = NonNullable<Request['call']>;

/** Runs a bot's tools of one kind, in a pool of sandboxed processes. */
export class Runner {
  readonly #prepare: (warn: Warn) => Promise<Setting>;
  readonly #pool: Pool<ToolProcess>;
  /** Keys without which some file would not import. Their variables hold a placeholder. */
  readonly #placeholders = new Set<string>();
  #setting: Promise<Setting> | undefined;

  constructor(bot: CompiledBot, kind: ToolKind, options: SandboxOptions) {
    this.#pool = new Pool(options.toolProcesses);
    this.#prepare = (warn) => prepare(bot, kind, options, warn);
  }

  /** Rejects when no process can be started, or on an abort before one is free. */
  async call(file: string, call: Call, context: ToolCall): Promise<ToolOutcome> {
    const { signal, warn } = context;
    const setting = await (this.#setting ??= this.#prepare(warn)).catch((error: unknown) => {
      // The user may put it right, and try again.
      this.#setting = undefined;
      throw error;
    });
    const start = (): ToolProcess => new ToolProcess(launchFor(setting, this.#placeholders, warn));
    const outcome = await this.#pool.use(start, signal, (child) =>
      this.#callIn(child, setting, file, call, context),
    );
    return outcome ?? this.call(file, call, context);
  }

  async close(): Promise<void> {
    await this.#pool.close();
    const setting = await this.#setting?.catch(() => undefined);
    if (setting?.scratch) rmSync(setting.scratch, { recursive: true, force: true });
  }

  /** Undefined when the file failed to import, and deserves another try in a new process. */
  async #callIn(
    child: ToolProcess,
    setting: Setting,
    file: string,
    call: Call,
    { signal, warn, beforeEffect }: ToolCall,
  ): Promise<ToolOutcome | undefined> {
    const { limits } = setting.bot;
    const { policy } = child.launch;
    const failed = (exchange: Exchange, importing?: string): ToolOutcome => ({
      ok: false,
      error: describeFailure(exchange, { tool: call.name, importing, setting, policy }),
      printed: exchange.printed,
    });

    let printed = '';
    if (!child.imported.has(file)) {
      const seconds = Math.max(limits.seconds, LEAST_IMPORT_SECONDS);
      const loading = await child.exchange({ file }, { ...limits, seconds }, signal);
      if (loading.ending.kind !== 'returned') {
        await child.kill();
        return this.#standIn(loading, child, file, warn) ? undefined : failed(loading, file);
      }
      child.imported.add(file);
      printed = loading.printed;
    }

    await beforeEffect?.();
    const exchange = await child.exchange({ file, call }, limits, signal);
    printed += exchange.printed;
    if (exchange.ending.kind !== 'returned') return failed({ ...exchange, printed });
    const { value } = exchange.ending;
    if (setting.kind === 'command' && isJsonObject(value) && value.exit_code !== 0) {
      const denial = typeof value.stderr === 'string' && explainDenial(value.stderr, policy);
      if (denial) warn(`A command may have met the sandbox. ${denial}`);
    }
    return { ok: true, value, printed };
  }

  /** Many SDKs want a key as soon as a client is made. That must not stop a file's other tools. */
  #standIn({ ending }: Exchange, child: ToolProcess, file: string, warn: Warn): boolean {
    const key = ending.kind === 'threw' && missingKey(ending.error, child.launch.env);
    if (!key || this.#placeholders.size >= MOST_PLACEHOLDERS) return false;
    this.#placeholders.add(key);
    warn(
      `${basename(file)} does not import without ${key}, so it got a placeholder. ` +
        `To give it the real one, set ${key} and add \`allow: {env: [${key}]}\` to the bot.`,
    );
    return true;
  }
}
