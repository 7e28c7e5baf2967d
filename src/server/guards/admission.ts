import { setTimeout as sleep } from 'node:timers/promises';
import type { FastifyRequest } from 'fastify';
import { isOperatorInput } from '../../engine/turn.ts';
import { keyToString } from '../../runtime/durable/feed.ts';
import type { DurableRuntime } from '../../runtime/durable/runtime.ts';
import type { ConversationKey, StoredMessage } from '../../store/store.ts';
import { traceparentOf } from '../ops/traceparent.ts';
import type { ServeSettings } from '../options.ts';
import { noSuchConversation, Refusal } from '../refusals.ts';
import { clientOf, RateLimiter } from './rate-limiter.ts';

/** Accepts messages and streams up to the server's limits, and refuses the rest at once. */
export class AdmissionControl {
  readonly #runtime: DurableRuntime;
  readonly #limits: ServeSettings;
  readonly #rate: RateLimiter;
  /** Messages on their way to the store, which the runtime can't count yet. */
  #arriving = 0;
  #streams = 0;
  #isClosed = false;

  constructor(runtime: DurableRuntime, limits: ServeSettings) {
    this.#runtime = runtime;
    this.#limits = limits;
    this.#rate = new RateLimiter(limits.rate);
  }

  get isClosed(): boolean {
    return this.#isClosed;
  }

  /** Counts a visitor's or a stranger's request or frame against the rate limit. */
  count(request: FastifyRequest): void {
    if (isPublicRequest(request)) this.#rate.consume(clientOf(request));
  }

  async accept(
    key: ConversationKey,
    message: StoredMessage,
    request: FastifyRequest,
  ): Promise<number> {
    const { maxTurns, maxWaiting } = this.#limits;
    this.#checkOpen();
    // A customer who has used up the limits must not keep a person or an event out.
    const ownKind = isOperatorInput(message.input) ? message.input.kind : '';
    // An operator or a channel speaks for many people, so each conversation is a client.
    if (!isPublicRequest(request)) this.#rate.consume(keyToString(key) + ownKind);
    if (this.#runtime.inFlight + this.#arriving >= maxTurns) {
      throw new Refusal(503, 'busy', `The limit is ${maxTurns} turns at once. Try again soon.`, 1);
    }
    this.#arriving += 1;
    try {
      const traced = { ...message, traceparent: traceparentOf(request) };
      const acceptance = await this.#runtime.accept(key, traced, ownKind ? undefined : maxWaiting);
      if ('turn' in acceptance) return acceptance.turn;
      if (acceptance.status === 'missing') throw noSuchConversation();
      const text = `The limit is ${maxWaiting} unanswered messages in a conversation. Wait for an answer.`;
      throw new Refusal(429, 'too_many_waiting', text, 1);
    } finally {
      this.#arriving -= 1;
    }
  }

  holdStream(ended: AbortSignal): void {
    const { maxStreams } = this.#limits;
    this.#checkOpen();
    if (ended.aborted) return;
    if (this.#streams >= maxStreams) {
      const text = `The limit is ${maxStreams} open streams. Try again soon.`;
      throw new Refusal(503, 'too_many_streams', text, 5);
    }
    this.#streams += 1;
    ended.addEventListener('abort', () => (this.#streams -= 1));
  }

  /** Resolves once the messages that were let in have reached the runtime. */
  async close(deadline: number): Promise<void> {
    this.#isClosed = true;
    while (this.#arriving > 0 && Date.now() < deadline) await sleep(10);
  }

  #checkOpen(): void {
    if (this.#isClosed) throw new Refusal(503, 'draining', 'The server is stopping. Try again.', 1);
  }
}

function isPublicRequest({ role, routeOptions }: FastifyRequest): boolean {
  return (role === 'visitor' || role === 'stranger') && routeOptions.config.access !== 'anyone';
}
