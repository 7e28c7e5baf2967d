import { createHash } from 'node:crypto';
import pLimit from 'p-limit';
import { quote } from '../../diagnostics/report.ts';
import { messageOfError } from '../../diagnostics/thrown.ts';
import { retryWhileUnavailable } from '../../runtime/durable/retry.ts';
import type { ServedBot, ServerContext } from '../context.ts';
import { Refusal } from '../refusals.ts';
import { openZip } from './open.ts';

const NAME = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N} ._()-]{0,99}$/u;

export interface Upload {
  filename: string;
  zip: Buffer;
}

/** Keeps this process's deployed bots the same as the store's. */
export class Deployer {
  readonly #context: ServerContext;
  /** The names of the bots on the command line. */
  readonly #reserved: Set<string>;
  /** The SHA-256 of the zip that was last tried, by name. */
  readonly #versions = new Map<string, string>();
  readonly #oneAtATime = pLimit(1);

  constructor(context: ServerContext) {
    this.#context = context;
    this.#reserved = new Set(context.bots.keys());
  }

  /** Throws a `Refusal`, and then nothing has changed. */
  deploy({ filename, zip }: Upload): Promise<ServedBot> {
    return this.#oneAtATime(async () => {
      const served = await openZip(zip, this.#context.options, (configured) =>
        this.#checkName(configured ?? filename.replace(/\.zip$/i, '')),
      );
      try {
        await this.#context.runtime.store.deploy(served.bot.name, zip);
      } catch (error) {
        await served.close();
        throw error;
      }
      await this.#install(served, zip);
      return served;
    });
  }

  /** Loads the store's deployments that this process lacks. It never rejects. */
  async sync(): Promise<void> {
    const { runtime, log } = this.#context;
    const signal = this.#context.signalOf();
    const loadAll = async (): Promise<void> => {
      for (const { name, sha256 } of await runtime.store.deployments()) {
        if (this.#versions.get(name) === sha256 || this.#context.isDraining) continue;
        const zip = await runtime.store.deployment(name);
        this.#versions.set(name, sha256);
        if (zip) await this.#load(name, zip);
      }
    };
    await retryWhileUnavailable(() => this.#oneAtATime(loadAll), signal).catch((error: unknown) => {
      if (!signal.aborted) log.warn({ cause: String(error) }, 'deployments not read');
    });
  }

  /** Each process checks for itself, since its grants may differ. */
  async #load(name: string, zip: Uint8Array): Promise<void> {
    const { options, log } = this.#context;
    try {
      await this.#install(await openZip(zip, options, () => this.#checkName(name)), zip);
    } catch (error) {
      // The rest of the message quotes the bot's files, which may hold its keys.
      const cause = messageOfError(error).split('\n')[0];
      log.warn({ bot: name, cause }, 'deployed bot not served');
    }
  }

  async #install(served: ServedBot, zip: Uint8Array): Promise<void> {
    if (this.#context.isDraining) return served.close();
    const { name } = served.bot;
    const sha256 = createHash('sha256').update(zip).digest('hex');
    this.#versions.set(name, sha256);
    this.#context.replaceBot(name, served);
    this.#context.log.info({ bot: name, sha256 }, 'deployed');
  }

  #checkName(name: string): string {
    const remedy = 'Give another as "bot_name" in config.yml.';
    if (!NAME.test(name)) {
      const rule = 'A name has up to 100 letters, digits, spaces and _ . - ( ).';
      throw new Refusal(400, 'bad_name', `${quote(name)} can't name a bot. ${rule} ${remedy}`);
    }
    if (this.#reserved.has(name)) {
      const cause = `${quote(name)} is the name of a bot on the server's command line.`;
      throw new Refusal(409, 'name_taken', `${cause} ${remedy}`);
    }
    return name;
  }
}
