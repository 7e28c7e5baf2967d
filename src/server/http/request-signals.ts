import { setMaxListeners } from 'node:events';
import type { FastifyReply, FastifyRequest } from 'fastify';

/** An abort signal for each request. It aborts when the client disconnects, its JWT expires or the server has drained. */
export class RequestSignals {
  readonly #drained = new AbortController();
  readonly #replies = new WeakMap<FastifyRequest, FastifyReply>();
  readonly #signals = new WeakMap<FastifyRequest, AbortSignal>();

  constructor() {
    setMaxListeners(0, this.#drained.signal);
  }

  watch(request: FastifyRequest, reply: FastifyReply): void {
    this.#replies.set(request, reply);
  }

  signalOf(request?: FastifyRequest): AbortSignal {
    const drained = this.#drained.signal;
    const response = request && this.#replies.get(request)?.raw;
    if (!response || drained.aborted) return drained;
    if (response.closed || request.socket.destroyed) return AbortSignal.abort();
    const known = this.#signals.get(request);
    if (known) return known;

    const ended = new AbortController();
    const end = (): void => {
      drained.removeEventListener('abort', end);
      clearTimeout(expiry);
      ended.abort();
    };
    const expiry = request.signIn && setTimeout(end, request.signIn.expiresAt - Date.now());
    drained.addEventListener('abort', end);
    response.once('close', end);
    setMaxListeners(0, ended.signal);
    this.#signals.set(request, ended.signal);
    return ended.signal;
  }

  abortAll(): void {
    this.#drained.abort();
  }
}
