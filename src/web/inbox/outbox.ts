import { backOff, randomId, RequestRefused } from '../chat/http.ts';
import type { Api } from './api.ts';
import { Emitter } from './emitter.ts';
import { keyText, saved, type Action, type ConversationKey } from './saved.ts';

export interface Outgoing extends Action {
  isRetried?: boolean;
  /** Set once a server has it. It is shown as pending until the transcript has this turn. */
  turn?: number;
}

/** Why the last action in a conversation was refused. */
interface Problem {
  about: ConversationKey;
  text: string;
  isSeen?: true;
}

/** What the operator is writing, and what no server has confirmed yet. Both survive a reload. */
export class Outbox extends Emitter {
  readonly #api: Api;
  readonly #author: string;
  readonly #drafts = saved.drafts.read() ?? {};
  readonly #problems = new Map<string, Problem>();
  readonly #sending = new Set<string>();
  #actions: Outgoing[] = saved.outbox.read() ?? [];

  constructor(api: Api, author: string) {
    super();
    this.#api = api;
    this.#author = author;
    for (const { to } of this.#actions) void this.#flush(to);
  }

  get unsent(): Outgoing[] {
    return this.#actions.filter(({ turn }) => turn === undefined);
  }

  actionsFor(key: ConversationKey): Outgoing[] {
    return this.#actions.filter(({ to }) => keyText(to) === keyText(key));
  }

  draftFor(key: ConversationKey): string {
    return this.#drafts[keyText(key)] ?? '';
  }

  problemFor(key: ConversationKey): string | undefined {
    return this.#problems.get(keyText(key))?.text;
  }

  get unseenProblems(): Problem[] {
    return [...this.#problems.values()].filter(({ isSeen }) => !isSeen);
  }

  markSeen(isOpen: (key: ConversationKey) => boolean): void {
    for (const problem of this.#problems.values()) if (isOpen(problem.about)) problem.isSeen = true;
  }

  write(key: ConversationKey, text: string): void {
    this.#drafts[keyText(key)] = text;
    saved.drafts.write(Object.fromEntries(Object.entries(this.#drafts).filter(([, kept]) => kept)));
    this.emit();
  }

  send(to: ConversationKey, action: Pick<Action, 'route' | 'text' | 'force'>): void {
    const id = `inbox-${randomId()}`;
    this.#problems.delete(keyText(to));
    this.#keep([...this.#actions, { ...action, id, to, author: this.#author }]);
    void this.#flush(to);
  }

  /** Called when the conversation is closed: its transcript will bring what was sent. */
  forgetSent(): void {
    this.#keep(this.unsent);
  }

  /** One at a time, so that a release can't overtake the reply before it. */
  async #flush(key: ConversationKey): Promise<void> {
    const name = keyText(key);
    if (this.#sending.has(name)) return;
    this.#sending.add(name);
    for (let failures = 0; !this.#api.signal.aborted;) {
      const action = this.actionsFor(key).find(({ turn }) => turn === undefined);
      if (!action) break;
      if (await this.#attempt(action)) failures = 0;
      else await backOff(failures++);
    }
    this.#sending.delete(name);
  }

  /** Resolves to whether it is settled. */
  async #attempt(action: Outgoing): Promise<boolean> {
    try {
      const { turn, dropped, error } = await this.#api.act(action);
      if (dropped) this.#refuse(action.to, error?.message ?? 'The server could not take it.');
      else this.#change(action, { turn });
      return true;
    } catch (error) {
      // After a sign-out, or a token that has changed, it waits for the next sign-in.
      if (this.#api.signal.aborted) return true;
      if (!(error instanceof RequestRefused && error.isFinal)) {
        this.#change(action, { isRetried: true });
        return false;
      }
      // An erased turn was delivered, to a customer who has gone. Its words are not for the next one.
      if (error.code === 'turn_erased') this.#change(action, { turn: 0 });
      // The server's own words for this tell a program how to force it.
      else if (error.code === 'taken')
        this.#refuse(action.to, 'A teammate had taken the conversation.');
      else this.#refuse(action.to, error.message);
      return true;
    }
  }

  /** What was queued behind it would be out of place, so all the words go back to the draft. */
  #refuse(key: ConversationKey, reason: string): void {
    const refused = this.actionsFor(key).filter(({ turn }) => turn === undefined);
    const texts = refused.flatMap(({ text }) => text ?? []);
    const text = texts.length > 0 ? `Not sent. ${reason}` : reason;
    this.#problems.set(keyText(key), { about: key, text });
    this.write(key, [...texts, this.draftFor(key)].filter(Boolean).join('\n\n'));
    this.#keep(this.#actions.filter((action) => !refused.includes(action)));
  }

  #change({ id }: Action, change: Partial<Outgoing>): void {
    this.#keep(this.#actions.map((each) => (each.id === id ? { ...each, ...change } : each)));
  }

  #keep(actions: Outgoing[]): void {
    this.#actions = actions;
    if (!this.#api.signal.aborted) saved.outbox.write(this.unsent);
    this.emit();
  }
}
