import type { OperatorEvent, WireEvent } from '../../server/wire.ts';
import { backOff, RequestRefused } from '../chat/http.ts';
import type { Api } from './api.ts';
import { Emitter } from './emitter.ts';
import type { Outgoing } from './outbox.ts';
import type { ConversationKey } from './saved.ts';

export interface Turn {
  number: number;
  events: OperatorEvent[];
  end: Extract<OperatorEvent, { type: 'end' }>;
}

/** One conversation's answered turns, which it follows from any server until it is closed. */
export class Thread extends Emitter {
  turns: Turn[] = [];
  /** The customer's messages that the bot is still answering, by turn. */
  readonly unanswered = new Map<number, string>();
  /** How often the customer has changed since it was opened. */
  resets = 0;
  /** Why it can't be followed, as when it has been deleted. */
  refusal: RequestRefused | undefined;
  readonly #api: Api;
  readonly #key: ConversationKey;
  /** Of the turn that is arriving. After a broken stream, that turn is read again from its start. */
  #events: OperatorEvent[] = [];

  constructor(api: Api, key: ConversationKey) {
    super();
    this.#api = api;
    this.#key = key;
  }

  get last(): Turn | undefined {
    return this.turns.at(-1);
  }

  /** A server may have taken an action and died before it could say so. */
  has({ id, turn = Infinity }: Outgoing): boolean {
    return turn <= (this.last?.number ?? 0) || this.turns.some(({ end }) => end.messageId === id);
  }

  async follow(signal: AbortSignal): Promise<void> {
    for (let failures = 0; !signal.aborted; failures++) {
      this.#events = [];
      try {
        await this.#api.follow(this.#key, this.last?.number ?? 0, {
          signal,
          onOpen: () => {
            failures = 0;
            this.unanswered.clear();
          },
          onEvent: (event) => this.#receive(event),
        });
      } catch (error) {
        if (error instanceof RequestRefused && error.isFinal) {
          this.turns = [];
          // With too high a cursor, it was deleted and its id is in use again.
          if (error.code !== 'invalid_cursor') this.refusal = error;
          this.emit();
          if (this.refusal) return;
        }
      }
      await backOff(failures);
    }
  }

  #receive(event: WireEvent<OperatorEvent>): void {
    if (event.type === 'draft') return;
    if (event.type === 'pending') {
      if (event.turn > (this.last?.number ?? 0)) this.unanswered.set(event.turn, event.text);
      this.emit();
      return;
    }
    if (event.type === 'reset') {
      this.turns = [];
      this.resets += 1;
    }
    if (event.type !== 'end') return void this.#events.push(event);
    this.turns = [...this.turns, { number: event.turn, events: this.#events, end: event }];
    this.#events = [];
    // An earlier turn that was erased before it could be read never ends.
    for (const turn of this.unanswered.keys()) if (turn <= event.turn) this.unanswered.delete(turn);
    this.emit();
  }
}
