import { versionsIn } from '../../engine/versions.ts';
import type { TurnBots } from '../../runtime/durable/worker.ts';
import { StoreUnavailable } from '../../store/errors.ts';
import type { KeptVersion } from '../../store/versions.ts';
import type { StoredConversation } from '../../store/store.ts';
import type { ServedBot, ServerContext } from '../context.ts';
import { Refusal } from '../refusals.ts';
import { causeOf, type Deployer } from './deployer.ts';
import { openZip } from './open.ts';

/** After a version's last turn here: when the store is asked whether it is in use, and when it closes anyway. */
const ASK_AFTER_MS = 1000;
const CLOSE_AFTER_MS = 300_000;

interface OpenVersion {
  name: string;
  version: string;
  /** Undefined if the store no longer has it. */
  served: Promise<ServedBot | undefined>;
  turns: number;
  timer?: NodeJS.Timeout;
}

/** Opens the earlier versions that tasks are still running on, and closes them when unused. */
export class EarlierVersions {
  readonly #context: ServerContext;
  readonly #deployer: Deployer;
  /** By name and zip. */
  readonly #open = new Map<string, OpenVersion>();

  constructor(context: ServerContext, deployer: Deployer) {
    this.#context = context;
    this.#deployer = deployer;
  }

  /** All that the conversation's next turn runs on. Undefined unless it is a deployed bot that is served here. */
  async botsFor({ bot: name, state }: StoredConversation): Promise<TurnBots | undefined> {
    if (this.#deployer.isOnCommandLine(name)) return undefined;
    const kept = await this.#deployer.catchUp(name);
    const loaded = this.#context.bots.get(name);
    if (!loaded) return undefined;
    const releases = [this.#context.holdBot(name)];
    const release = (): void => releases.forEach((each) => each());

    const isUnversioned = state.botVersion === undefined && state.stack.length > 0;
    const first = isUnversioned ? kept.find(({ isFirst }) => isFirst)?.version : undefined;
    const earlier = new Map<string, ServedBot | undefined>();
    try {
      for (const version of first === undefined ? versionsIn(state) : [first]) {
        if (version === loaded.version) continue;
        const found = kept.find((each) => each.version === version && !each.restarts);
        earlier.set(version, found && (await this.#hold(name, found, releases)));
      }
    } catch (error) {
      release();
      throw error;
    }
    return { loaded, earlier, first, release };
  }

  async close(): Promise<void> {
    await Promise.all([...this.#open].map(([key, open]) => this.#close(key, open)));
  }

  async #hold(
    name: string,
    { version, sha256 }: KeptVersion,
    releases: (() => void)[],
  ): Promise<ServedBot | undefined> {
    const key = `${sha256} ${name}`;
    const open = this.#open.get(key) ?? {
      name,
      version,
      turns: 0,
      served: this.#load(name, version),
    };
    this.#open.set(key, open);
    clearTimeout(open.timer);
    open.turns += 1;
    releases.push(() => {
      open.turns -= 1;
      if (open.turns === 0) this.#after(ASK_AFTER_MS, open, () => this.#closeIfUnused(key, open));
    });
    return open.served.catch((error: unknown) => {
      // Unlike a refusal, another failure may pass, so the next turn tries again.
      if (!(error instanceof Refusal)) this.#open.delete(key);
      if (error instanceof StoreUnavailable) throw error;
      this.#context.log.warn(
        { bot: name, version, cause: causeOf(error) },
        'earlier version not served',
      );
      return undefined;
    });
  }

  async #load(name: string, version: string): Promise<ServedBot | undefined> {
    const { runtime, options, log } = this.#context;
    const zip = await runtime.store.deployment(name, version);
    const served =
      zip && (await openZip(zip, options, () => name, { isEarlier: true, known: version }));
    if (served) log.info({ bot: name, version }, 'earlier version opened');
    return served;
  }

  #after(ms: number, open: OpenVersion, work: () => Promise<void>): void {
    clearTimeout(open.timer);
    open.timer = setTimeout(() => void work(), ms).unref();
  }

  async #closeIfUnused(key: string, open: OpenVersion): Promise<void> {
    const inUse = await this.#context.runtime.store.versionsInUse(open.name).catch(() => undefined);
    if (open.turns > 0) return;
    if (inUse?.has(open.version)) this.#after(CLOSE_AFTER_MS, open, () => this.#close(key, open));
    else await this.#close(key, open);
  }

  async #close(key: string, open: OpenVersion): Promise<void> {
    if (this.#open.get(key) !== open) return;
    this.#open.delete(key);
    clearTimeout(open.timer);
    const served = await open.served.catch(() => undefined);
    if (!served) return;
    await served.close().catch(() => undefined);
    this.#context.log.info({ bot: open.name, version: open.version }, 'earlier version closed');
  }
}
