import type { ListedConversation } from '../../server/desk-wire.ts';
import { backOff } from '../chat/http.ts';
import { Api } from './api.ts';
import { Emitter } from './emitter.ts';
import { Outbox } from './outbox.ts';
import { keepLoaded } from './refresh.ts';
import type { Operator } from './saved.ts';

/** A hidden tab has no stream, and must still count who waits. An expiry is not streamed at all. */
const POLL_MS = 20_000;

/** What one signed-in operator knows of all the bots: who waits, and what has just changed. */
export class Desk extends Emitter {
  readonly name: string;
  readonly api: Api;
  readonly outbox: Outbox;
  bots: string[] | undefined;
  isOffline = false;
  /** By bot, the longest wait first. */
  readonly escalated = new Map<string, ListedConversation[]>();
  /** The bot that has a changed conversation. Undefined if any may have. */
  readonly #changes = new Emitter<string | undefined>();
  readonly #watched = new Set<string>();

  constructor({ name, token }: Operator, onUnauthorized: () => void) {
    super();
    this.name = name;
    this.api = new Api(token, onUnauthorized);
    this.outbox = new Outbox(this.api, name);
    const { signal } = this.api;
    const refreshBots = keepLoaded(
      () => this.api.bots(),
      ({ value }) => value && this.#setBots(value),
      { signal },
    );
    this.#changes.subscribe((bot) => {
      if (bot === undefined || !this.#watched.has(bot)) refreshBots();
    });
    const poll = setInterval(() => this.#changes.emit(undefined), POLL_MS);
    signal.addEventListener('abort', () => clearInterval(poll));
    void this.#follow();
  }

  /** Calls the listener when one of the bot's conversations may have changed. */
  watch(bot: string, listener: () => void): () => void {
    return this.#changes.subscribe((changed) => (changed ?? bot) === bot && listener());
  }

  /** The bot's conversations that no one has taken yet. */
  waiting(bot: string): ListedConversation[] {
    return this.escalated.get(bot)?.filter(({ escalation }) => !escalation?.person) ?? [];
  }

  #setBots(bots: string[]): void {
    this.bots = bots;
    for (const bot of bots.filter((name) => !this.#watched.has(name))) {
      this.#watched.add(bot);
      const refresh = keepLoaded(
        (signal) => this.api.list(bot, { status: 'escalated' }, Infinity, signal),
        ({ value }) => {
          if (!value) return;
          const since = ({ escalation }: ListedConversation): number =>
            Date.parse(escalation?.since ?? '');
          this.escalated.set(
            bot,
            value.conversations.toSorted((a, b) => since(a) - since(b)),
          );
          this.emit();
        },
        { signal: this.api.signal },
      );
      this.watch(bot, refresh);
    }
    this.emit();
  }

  async #follow(): Promise<void> {
    const setOffline = (isOffline: boolean): void => {
      this.isOffline = isOffline;
      this.emit();
    };
    for (let failures = 0; !this.api.signal.aborted; failures++) {
      const onOpen = (): void => {
        failures = 0;
        setOffline(false);
        this.#changes.emit(undefined);
      };
      await this.api.followAll(onOpen, (bot) => this.#changes.emit(bot)).catch(() => undefined);
      // A stream that opens again at once is not worth a notice.
      if (failures > 0) setOffline(true);
      await backOff(failures);
    }
  }
}
