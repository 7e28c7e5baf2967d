import type { CompiledBot } from '../../program/bot.ts';
import { identitiesOf } from '../../program/trust.ts';
import type { ConversationKey, Lease, Store, StoredMessage } from '../../store/store.ts';
import { withText } from './intake.ts';
import { isForEarlierCustomer } from './visitor.ts';

/* How a follower in any process learns of a message before its answer. */

/** A quicker turn brings its message along with its answer, and costs no further write. */
const SLOW_MS = 1000;

export interface PendingUpdate {
  kind: 'pending';
  turn: number;
  /** A sealed one has the text that its turn has announced, or else `UNREAD`. */
  message: StoredMessage;
}

/** The unanswered turns that this follower may know of. */
export async function pendingIn(
  store: Store,
  key: ConversationKey,
  { bot, isVisitor }: { bot: CompiledBot; isVisitor: boolean },
): Promise<PendingUpdate[]> {
  const all = (await store.waiting(key)).map(({ turn, message, text }): PendingUpdate => ({
    kind: 'pending',
    turn,
    message: text === undefined ? message : withText(message, text),
  }));
  if (all.length === 0 || !isVisitor || identitiesOf(bot).length === 0) return all;
  // The customer may change before a message's turn, so a visitor sees only those tied to this one.
  const conversation = await store.get(key);
  return all.filter(({ message }) => {
    const isTied = message.isSignedIn ?? message.epoch !== undefined;
    return conversation && isTied && !isForEarlierCustomer({ conversation, message });
  });
}

/** Tells every process of a turn that is slow. */
export class Announcer {
  readonly #store: Store;
  readonly #lease: Lease;
  readonly #onAnnounced: () => void;
  #isSlow = false;
  #text: string | undefined;
  #written: Promise<void> = Promise.resolve();

  constructor(store: Store, lease: Lease, onAnnounced: () => void) {
    this.#store = store;
    this.#lease = lease;
    this.#onAnnounced = onAnnounced;
  }

  /** It waits for its own writes, so that the turn's commit deletes them. */
  async during<T>(work: () => Promise<T>): Promise<T> {
    const timer = setTimeout(() => this.#announce(), SLOW_MS);
    try {
      return await work();
    } finally {
      clearTimeout(timer);
      await this.#written;
    }
  }

  /** The engine has taken the secrets out of the message, and this is left. */
  reveal(text: string): void {
    this.#text = text;
    if (this.#isSlow) this.#announce();
  }

  /** If it fails, followers see the message with its answer. */
  #announce(): void {
    this.#isSlow = true;
    this.#written = this.#written
      .then(() => this.#store.announce(this.#lease, this.#text))
      .then(this.#onAnnounced, () => undefined);
  }
}
