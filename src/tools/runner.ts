import { rmSync } from 'node:fs';
import { basename } from 'node:path';
import type { ToolCall, ToolOutcome, Warn } from '../engine/ports.ts';
import { isJsonObject } from '../json/json.ts';
import type { CompiledBot } from '../program/bot.ts';
import { describeFailure } from './failure.ts';
import { prepareSandbox } from './prepare.ts';
import { Pool } from './processes/pool.ts';
import { ToolProcess, type RequestResult } from './processes/tool-process.ts';
import type { HostRequest } from './protocol.ts';
import type { SandboxContext, SandboxOptions } from './sandbox/context.ts';
import { explainDenial } from './sandbox/denial.ts';
import { missingKey } from './sandbox/environment.ts';
import type { ToolKind } from './sandbox/kind.ts';
import { hostLaunch } from './sandbox/launch.ts';

/** Starting an interpreter and importing a file get this long, even under a tighter limit. */
const MIN_IMPORT_SECONDS = 5;
const MAX_PLACEHOLDERS = 4;

type FunctionCall = NonNullable<HostRequest['call']>;

/** Runs a bot's tools of one kind, in a pool of sandboxed processes. */
export class SandboxRunner {
  readonly #prepare: (warn: Warn) => Promise<SandboxContext>;
  readonly #pool: Pool<ToolProcess>;
  /** API keys that a file needs in order to be imported. Their variables hold a placeholder. */
  readonly #placeholders = new Set<string>();
  #sandbox: Promise<SandboxContext> | undefined;

  constructor(bot: CompiledBot, kind: ToolKind, options: SandboxOptions) {
    this.#pool = new Pool(options.toolProcesses);
    this.#prepare = (warn) => prepareSandbox(bot, kind, options, warn);
  }

  /** Rejects when no process can be started, or on an abort before one is free. */
  async call(file: string, call: FunctionCall, context: ToolCall): Promise<ToolOutcome> {
    const { signal, warn } = context;
    const sandbox = await (this.#sandbox ??= this.#prepare(warn)).catch((error: unknown) => {
      // The user may fix the cause and try again.
      this.#sandbox = undefined;
      throw error;
    });
    const start = (): ToolProcess => new ToolProcess(hostLaunch(sandbox, this.#placeholders, warn));
    const outcome = await this.#pool.use(start, signal, (child) =>
      this.#callIn(child, sandbox, file, call, context),
    );
    return outcome ?? this.call(file, call, context);
  }

  async close(): Promise<void> {
    await this.#pool.close();
    const sandbox = await this.#sandbox?.catch(() => undefined);
    if (sandbox?.scratch) rmSync(sandbox.scratch, { recursive: true, force: true });
  }

  /** Undefined if the import failed and should be retried in a new process. */
  async #callIn(
    child: ToolProcess,
    sandbox: SandboxContext,
    file: string,
    call: FunctionCall,
    { signal, warn, beforeEffect }: ToolCall,
  ): Promise<ToolOutcome | undefined> {
    const { limits } = sandbox.bot;
    const { policy } = child.launch;
    const failed = (result: RequestResult, importing?: string): ToolOutcome => ({
      ok: false,
      error: describeFailure(result, { tool: call.name, importing, sandbox, policy }),
      printed: result.printed,
    });

    let printed = '';
    if (!child.imported.has(file)) {
      const seconds = Math.max(limits.seconds, MIN_IMPORT_SECONDS);
      const loading = await child.send({ file }, { ...limits, seconds }, signal);
      if (loading.status.kind !== 'returned') {
        await child.kill();
        return this.#addPlaceholder(loading, child, file, warn) ? undefined : failed(loading, file);
      }
      child.imported.add(file);
      printed = loading.printed;
    }

    await beforeEffect?.();
    const result = await child.send({ file, call }, limits, signal);
    printed += result.printed;
    if (result.status.kind !== 'returned') return failed({ ...result, printed });
    const { value } = result.status;
    if (sandbox.kind === 'command' && isJsonObject(value) && value.exit_code !== 0) {
      const denial = typeof value.stderr === 'string' && explainDenial(value.stderr, policy);
      if (denial) warn(`A command may have met the sandbox. ${denial}`);
    }
    return { ok: true, value, printed };
  }

  /** Many SDKs need a key to construct a client. That must not break the file's other tools. */
  #addPlaceholder(
    { status }: RequestResult,
    child: ToolProcess,
    file: string,
    warn: Warn,
  ): boolean {
    const key = status.kind === 'threw' && missingKey(status.error, child.launch.env);
    if (!key || this.#placeholders.size >= MAX_PLACEHOLDERS) return false;
    this.#placeholders.add(key);
    warn(
      `${basename(file)} does not import without ${key}, so it got a placeholder. ` +
        `To give it the real one, set ${key} and add \`allow: {env: [${key}]}\` to the bot.`,
    );
    return true;
  }
}
