import type { JsonObject } from '../../json/json.ts';
import type { OperatorEvent, WireEvent } from '../../server/wire.ts';
import type { BotView, SvgNode } from '../../server/workbench/view.ts';
import { ChatClient } from '../chat/client.ts';
import { backOff, bearer, listen } from '../chat/http.ts';
import { withEvent, type TracedTurn } from './turns.ts';

export interface WorkbenchState {
  view: BotView | undefined;
  isConnected: boolean;
  turns: TracedTurn[];
  args: Record<string, JsonObject>;
}

/** The token that the chat asks for opens the workbench's routes too. */
class OperatorClient extends ChatClient<OperatorEvent> {
  token: string | undefined;

  override unlock(token: string): void {
    this.token = token;
    super.unlock(token);
  }
}

/** Owns the page's two streams from the server: the conversation, and changes to the bot's files. */
export class WorkbenchClient {
  state: WorkbenchState = { view: undefined, isConnected: false, turns: [], args: {} };
  readonly bot: string;
  readonly chat: OperatorClient;
  readonly #listeners = new Set<() => void>();
  #argsDue: ReturnType<typeof setTimeout> | undefined;

  constructor(bot: string) {
    this.bot = bot;
    this.chat = new OperatorClient({
      bot,
      role: 'operator',
      onEvent: (event) => this.#receive(event),
      onReset: () => this.#update({ turns: [], args: {} }),
    });
    // The chat's stream opens only after the server has accepted the caller as an operator.
    const stop = this.chat.subscribe(() => {
      if (this.chat.state.connection !== 'open') return;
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

  #update(change: Partial<WorkbenchState>): void {
    this.state = { ...this.state, ...change };
    for (const listener of this.#listeners) listener();
  }

  #receive(event: WireEvent<OperatorEvent>): void {
    if (!('cursor' in event)) return;
    this.#update({ turns: withEvent(this.state.turns, event) });
    if (event.type !== 'end') return;
    // A conversation that is resumed brings all its turns at once, so this is debounced.
    clearTimeout(this.#argsDue);
    this.#argsDue = setTimeout(() => void this.#readArgs(), 20);
  }

  async #readArgs(): Promise<void> {
    const { conversation = '' } = this.chat.state;
    const path = [this.bot, 'conversations', conversation].map(encodeURIComponent).join('/');
    const body = await this.#get(`/v1/bots/${path}`).catch(() => undefined);
    if (conversation !== this.chat.state.conversation) return;
    if (has<Pick<WorkbenchState, 'args'>>(body, 'args')) this.#update({ args: body.args });
  }

  async #followFiles(): Promise<void> {
    const { signal } = new AbortController();
    for (let failures = 0; ; failures++) {
      await listen(`/dev/${encodeURIComponent(this.bot)}/events`, {
        token: this.chat.token,
        signal,
        onOpen: () => (failures = 0),
        onData: (view) => has<BotView>(view, 'files') && this.#update({ view, isConnected: true }),
      }).catch(() => undefined);
      if (failures > 0) this.#update({ isConnected: false });
      await backOff(failures);
    }
  }

  async #get(url: string): Promise<unknown> {
    const response = await fetch(url, { headers: bearer(this.chat.token) });
    return response.json();
  }
}

/** The server and this page are built together, so one key is enough to identify a response. */
function has<Body extends object>(data: unknown, key: keyof Body): data is Body {
  return data instanceof Object && key in data;
}
