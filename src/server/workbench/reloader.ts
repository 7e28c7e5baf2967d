import { EventEmitter, once } from 'node:events';
import { isError } from '../../check/check.ts';
import { compileBot } from '../../compiler/compile.ts';
import { messageOfError } from '../../diagnostics/thrown.ts';
import type { RunnableBot } from '../../runtime/compile.ts';
import { BotError } from '../../runtime/errors.ts';
import { FileWatcher } from '../../system/watch.ts';
import type { ServerContext } from '../context.ts';
import { describeBot, type SavedFiles } from './describe.ts';
import type { BotSecrets } from './secrets.ts';
import type { BotView } from './view.ts';

/** Watches one bot's files. It reloads the bot after a valid edit, and updates the pages after any edit. */
export class Reloader {
  running: RunnableBot;
  readonly secrets: BotSecrets;
  #view: BotView;
  readonly #context: ServerContext;
  readonly #name: string;
  readonly #path: string;
  readonly #watch: FileWatcher;
  readonly #events = new EventEmitter().setMaxListeners(0);
  #reloading = Promise.resolve();

  constructor(context: ServerContext, name: string, path: string, secrets: BotSecrets) {
    this.secrets = secrets;
    this.#context = context;
    this.#name = name;
    this.#path = path;
    this.running = context.botNamed(name).runnable;
    this.#view = { revision: 0, readAt: Date.now(), ...describeBot(this.running, secrets.redact) };
    this.#watch = new FileWatcher(() => {
      this.#reloading = this.#reloading
        .then(() => this.#reload())
        .catch((error: unknown) => context.log.error({ bot: name, err: error }, 'not reloaded'));
    });
    this.#watch.add(this.running.bot.files);
  }

  /** The bot as it is now, and again after each save, until the signal aborts. */
  async *views(signal: AbortSignal): AsyncGenerator<BotView> {
    while (!signal.aborted) {
      const view = this.#view;
      yield view;
      if (view === this.#view) await once(this.#events, 'view', { signal }).catch(() => undefined);
    }
  }

  async close(): Promise<void> {
    this.#watch.close();
    await this.#reloading;
    // That reload may have found more files.
    this.#watch.close();
  }

  async #reload(): Promise<void> {
    const context = this.#context;
    const bot = this.#name;
    try {
      const served = await context.loadServed(this.#path);
      await this.secrets.learn(served.runnable);
      context.replaceBot(bot, served);
      this.running = served.runnable;
    } catch (error) {
      const { refusal, saved } = await this.#explain(error);
      context.log.warn({ bot, refusal }, 'not reloaded');
      await this.secrets.learn(this.running, saved?.texts);
      this.#publish({ refusal, ...describeBot(this.running, this.secrets.redact, saved) });
      return;
    }
    this.#watch.add(this.running.bot.files);
    context.log.info({ bot }, 'reloaded');
    this.#publish(describeBot(this.running, this.secrets.redact));
  }

  async #explain(error: unknown): Promise<{ refusal: string; saved?: SavedFiles }> {
    if (!(error instanceof BotError)) {
      return { refusal: messageOfError(error) };
    }
    this.#watch.add(error.files);
    const { diagnostics } = error;
    // An error can keep the other files from being read, and their tabs should stay.
    const texts = new Map([...this.running.texts, ...(await compileBot(this.#path)).texts]);
    const { length } = diagnostics.filter(isError);
    const refusal = `The files have ${length === 1 ? 'an error' : `${length} errors`}.`;
    return { refusal, saved: { texts, diagnostics } };
  }

  #publish(view: Omit<BotView, 'revision' | 'readAt'>): void {
    this.#view = { ...view, revision: this.#view.revision + 1, readAt: Date.now() };
    this.#events.emit('view');
  }
}
