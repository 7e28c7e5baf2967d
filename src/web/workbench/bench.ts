import type { JsonObject } from '../../json/json.ts';
import type { OperatorEvent, WireEvent } from '../../server/wire.ts';
import type { BotView, SvgNode } from '../../server/workbench/view.ts';
import { Client } from '../chat/client.ts';
import { backOff, listen } from '../chat/http.ts';
import { withEvent, type Turn } from './turns.ts';

export interface BenchState {
  view: BotView | undefined;
  isLinked: boolean;
  turns: Turn[];
  args: Record<string, JsonObject>;
}

/** The token that the chat asks for opens the workbench's routes too. */
class OperatorClient extends Client<OperatorEvent> {
  token: string | undefined;

  override unlock(token: string): void {
    this.token = token;
    super.unlock(token);
  }
}

/** Owns the page's two lines to the server: the conversation, and the news of the bot's files. */
export class Bench {
  state: BenchState = { view: undefined, isLinked: false, turns: [], args: {} };
  readonly bot: string;
  readonly client: OperatorClient;
  readonly #listeners = new Set<() => void>();
  #argsDue: ReturnType<typeof setTimeout> | undefined;

  constructor(bot: string) {
    this.bot = bot;
    this.client = new OperatorClient({
      bot,
      role: 'operator',
      onEvent: (event) => this.#receive(event),
      onReset: () => this.#update({ turns: [], args: {} }),
    });
    // The chat's line is open only once the server has taken the caller for an operator.
    const stop = this.client.subscribe(() => {
      if (this.client.state.link !== 'open') return;
      stop();
      void this.#followFiles();
    });
  }

  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Rejects with the server's reason. */
  async drawing(agent: string | undefined): Promise<SvgNode> {
    const query = agent === undefined ? '' : `?agent=${encodeURIComponent(agent)}`;
    const body = await this.#get(`/dev/${encodeURIComponent(this.bot)}/graph${query}`);
    if (has<SvgNode>(body, 'tag')) return body;
    throw new Error(has<{ error: Error }>(body, 'error') ? body.error.message : 'No drawing came.');
  }

  #update(change: Partial<BenchState>): void {
    this.state = { ...this.state, ...change };
    for (const listener of this.#listeners) listener();
  }

  #receive(event: WireEvent<OperatorEvent>): void {
    if (event.type === 'draft') return;
    this.#update({ turns: withEvent(this.state.turns, event) });
    if (event.type !== 'end') return;
    // A conversation that is resumed brings all its turns at once, and one look is enough.
    clearTimeout(this.#argsDue);
    this.#argsDue = setTimeout(() => void this.#readArgs(), 20);
  }

  async #readArgs(): Promise<void> {
    const { conversation = '' } = this.client.state;
    const path = [this.bot, 'conversations', conversation].map(encodeURIComponent).join('/');
    const body = await this.#get(`/v1/bots/${path}`).catch(() => undefined);
    if (conversation !== this.client.state.conversation) return;
    if (has<Pick<BenchState, 'args'>>(body, 'args')) this.#update({ args: body.args });
  }

  async #followFiles(): Promise<void> {
    const { signal } = new AbortController();
    for (let failures = 0; ; failures++) {
      await listen(`/dev/${encodeURIComponent(this.bot)}/events`, {
        token: this.client.token,
        signal,
        onOpen: () => (failures = 0),
        onData: (view) => has<BotView>(view, 'files') && this.#update({ view, isLinked: true }),
      }).catch(() => undefined);
      if (failures > 0) this.#update({ isLinked: false });
      await backOff(failures);
    }
  }

  async #get(url: string): Promise<unknown> {
    const { token } = this.client;
    const response = await fetch(url, {
      headers: token ? { authorization: `Bearer ${token}` } : {},
    });
    return response.json();
  }
}

/** The server and this page are built together, so one key tells an answer from a refusal. */
function has<Body extends object>(data: unknown, key: keyof Body): data is Body {
  return data instanceof Object && key in data;
}
