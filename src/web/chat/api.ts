import { acceptLanguage, isOriginRefused, listen, request, type Credentials } from './http.ts';
import { isVisit, type OutgoingMessage, type Visit } from './storage.ts';

export interface ApiOptions {
  bot: string;
  /** The server's address, without a last slash. By default the page's own. */
  server?: string;
  /** The conversation is in this language, whatever the user writes. */
  language?: string;
  /** The conversation starts in this language, ahead of the browser's own. */
  pageLanguage?: string;
  /** An operator gets the turns' events whole. By default a visitor. */
  role?: 'visitor' | 'operator';
}

/** The server's routes for one bot's conversations. Each rejects with a `RequestRefused` or a network error. */
export class ConversationApi {
  /** The operator's. It is never stored. */
  token: string | undefined;
  readonly #options: ApiOptions;
  readonly #customer: Pick<Credentials, 'jwt'>;
  readonly #url: string;

  constructor(options: ApiOptions, customer: Pick<Credentials, 'jwt'>) {
    this.#options = options;
    this.#customer = customer;
    this.#url = `${options.server ?? ''}/v1/bots/${encodeURIComponent(options.bot)}/conversations`;
  }

  async create(signal: AbortSignal): Promise<Visit> {
    const { language, pageLanguage, role } = this.#options;
    const body = { start: true, language, ...(role !== 'operator' && { visitor: true }) };
    const headers = acceptLanguage(pageLanguage);
    const visit = await request('POST', this.#url, { ...this.#as(), body, headers, signal });
    if (!isVisit(visit)) throw new Error('The answer names no conversation');
    return visit;
  }

  async signIn(visit: Visit, signal: AbortSignal): Promise<void> {
    await request('PUT', `${this.#urlOf(visit)}/session`, { ...this.#as(visit), signal });
  }

  /** Resolves to the message's turn. */
  async send(
    visit: Visit,
    message: OutgoingMessage,
    signal: AbortSignal,
  ): Promise<number | undefined> {
    const body = { id: message.id, text: message.text, question: message.question };
    const url = `${this.#urlOf(visit)}/messages?wait=false`;
    const receipt = await request('POST', url, { ...this.#as(visit), body, signal });
    return receipt instanceof Object && 'turn' in receipt ? Number(receipt.turn) : undefined;
  }

  async stop(visit: Visit, turn: number, signal: AbortSignal): Promise<void> {
    await request('POST', `${this.#urlOf(visit)}/stop?turn=${turn}`, {
      ...this.#as(visit),
      signal,
    });
  }

  follow(visit: Visit, cursor: string, options: Parameters<typeof listen>[1]): Promise<void> {
    const query = cursor && `&after=${encodeURIComponent(cursor)}`;
    return listen(`${this.#urlOf(visit)}/events?pending=true${query}`, {
      ...this.#as(visit),
      ...options,
    });
  }

  /** It outlasts the page, which a sign-out often leaves. If it fails, no one has the token any more. */
  erase(visit: Visit): void {
    const options = { token: visit.token, keepalive: true, signal: new AbortController().signal };
    request('DELETE', this.#urlOf(visit), options).catch(() => undefined);
  }

  async refusesOrigin(error: unknown, signal: AbortSignal): Promise<boolean> {
    const { server } = this.#options;
    return !!server && error instanceof TypeError && (await isOriginRefused(server, signal));
  }

  #urlOf({ id }: Visit): string {
    return `${this.#url}/${encodeURIComponent(id)}`;
  }

  #as(visit?: Visit): Credentials {
    return { token: visit?.token ?? this.token, jwt: this.#customer.jwt };
  }
}
