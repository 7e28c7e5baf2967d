import { commandFor, COMMANDS, completions, type SlashCommand } from './commands.ts';
import { unfolded } from './folding.ts';
import { draftOf, edit, NO_HISTORY, recall, remember, type InputDraft } from './input/draft.ts';
import type { KeyPress } from './input/keys.ts';
import type { ChatSession } from './session.ts';
import { releaseHeld, type PendingChoice, type UserMessage } from './transcript.ts';

/** A confirmation appears only after this long without a key, so nothing typed ahead answers it. */
const PAUSE_MS = 400;
const SHORT_ANSWERS = new Map([
  ['y', 'yes'],
  ['n', 'no'],
]);

/** The user's side of the chat: it owns the draft and the queued messages, and handles keys. */
export class Composer {
  draft = draftOf('');
  /** Messages entered while the bot was busy. */
  queue: string[] = [];
  /** Text that was not meant for the open confirmation. It returns to the draft afterwards. */
  deferred: string | undefined;
  /** An index into `menu` or `choices`. */
  chosen: number | undefined;
  isLeaving = false;
  readonly #session: ChatSession;
  readonly #exit: () => void;
  #history = NO_HISTORY;
  #choice: PendingChoice | undefined;
  #pressedAt = 0;
  #pause: NodeJS.Timeout | undefined;
  /** The entry that Ctrl-O last unfolded. Any other key resets it. */
  #unfoldedAt: number | undefined;
  #epoch = 0;
  /** The draft was typed as the answer to a sensitive question. */
  #holdsSecret = false;
  /** Esc has opened a command while a sensitive question waits. */
  #isCommanding = false;

  constructor(session: ChatSession, exit: () => void) {
    this.#session = session;
    this.#exit = exit;
  }

  get isBusy(): boolean {
    const { turn, transcript } = this.#session;
    return turn !== undefined || transcript.isMidTurn || transcript.held.length > 0;
  }

  get isConfirming(): boolean {
    return !this.isBusy && this.#session.transcript.choice?.confirmation !== undefined;
  }

  /** The draft is not shown, and is no command. */
  get isHiding(): boolean {
    return this.#holdsSecret || (this.isAskingSecret && !this.#isCommanding);
  }

  get isAskingSecret(): boolean {
    return this.#session.isAskingSecret;
  }

  get menu(): SlashCommand[] {
    return this.#history.back === 0 && !this.isHiding ? completions(this.draft.text) : [];
  }

  get choices(): string[] {
    return this.#buttons.map(({ title }) => title);
  }

  get #buttons(): { title: string; message: UserMessage }[] {
    const { choice, resend } = this.#session.transcript;
    if (this.isBusy) return [];
    const clicks = (choice?.titles ?? []).map((title) => ({
      title,
      message: { text: `/click: ${title}`, shown: title, question: choice?.question },
    }));
    // At any other question, a secret would be kept as an ordinary message.
    const mayResend = resend && (!resend.message.isSecret || this.isAskingSecret);
    return mayResend ? [...clicks, resend] : clicks;
  }

  /** Call after the session changes. It shows a held confirmation, or sends the queued messages. */
  sync(): void {
    const session = this.#session;
    clearTimeout(this.#pause);
    if (session.epoch !== this.#epoch) this.#forgetCustomer();
    // Half a secret must not be left in sight, or be sent as the answer to something else.
    if (this.#holdsSecret && !this.isAskingSecret) this.#dropDraft();
    // A timer or another process may have asked something else since a button was chosen.
    if (session.transcript.choice !== this.#choice && this.menu.length === 0)
      this.chosen = undefined;
    this.#choice = session.transcript.choice;
    if (session.turn || session.transcript.isMidTurn) return;
    if (session.transcript.held.length > 0) {
      const wait = this.#pressedAt + PAUSE_MS - performance.now();
      if (wait > 0) this.#pause = setTimeout(() => this.sync(), wait).unref();
      else this.#showConfirmation();
    } else if (this.deferred !== undefined && !this.isConfirming) {
      this.#write(joined(this.deferred, this.draft.text));
      this.deferred = undefined;
    }
    while (!this.isBusy && this.queue.length > 0) this.#deliver(this.queue.shift() ?? '');
  }

  press(key: KeyPress): void {
    this.#pressedAt = performance.now();
    if (key.name !== 'ctrl-c') this.isLeaving = false;
    if (key.name !== 'unfold') this.#unfoldedAt = undefined;

    if (this.isHiding && !this.isBusy) this.#holdsSecret = true;
    if (this.#holdsSecret && this.#pressHidden(key)) return;
    if (key.name === 'enter') this.#enter();
    else if (key.name === 'escape') this.#escape();
    else if (key.name === 'ctrl-c') this.#cancel();
    else if (key.name === 'ctrl-d' && this.draft.text === '') this.#exit();
    else if (key.name === 'unfold') this.#unfold();
    else if (key.name === 'paste' && this.isConfirming)
      this.deferred = joined(this.deferred, key.text);
    else if (!this.#choose(key)) this.#edit(key);
    if (this.draft.text === '') this.#isCommanding = false;
  }

  /** False if the key does at a sensitive question what it always does. */
  #pressHidden({ name }: KeyPress): boolean {
    const text = this.draft.text.trim();
    if (name === 'enter' && text !== '') {
      if (this.isBusy) return true;
      this.#dropDraft();
      this.#send({ text });
    } else if (name === 'escape' && !this.isBusy) {
      this.#dropDraft();
      this.#isCommanding = true;
      this.#write('/');
    } else if (name === 'ctrl-c' && this.draft.text !== '') this.#dropDraft();
    else return false;
    return true;
  }

  /** Ctrl-Y can't bring it back. */
  #dropDraft(): void {
    this.#setDraft(draftOf(''));
    this.#holdsSecret = false;
  }

  #forgetCustomer(): void {
    this.#epoch = this.#session.epoch;
    this.#history = NO_HISTORY;
    this.#unfoldedAt = undefined;
    this.deferred = undefined;
    this.draft = { ...this.draft, cut: '' };
  }

  #showConfirmation(): void {
    this.deferred = joined(this.deferred, ...this.queue.splice(0), this.draft.text);
    this.#write('');
    this.#session.change(releaseHeld);
  }

  #enter(): void {
    const { text, cursor } = this.draft;
    const button =
      text === '' && this.chosen !== undefined ? this.#buttons[this.chosen] : undefined;
    if (text[cursor - 1] === '\\') {
      this.#setDraft(edit(edit(this.draft, { name: 'backspace' }), { name: 'newline' }));
    } else if (button) {
      this.chosen = undefined;
      this.#session.send(button.message);
    } else if (text.trim() !== '') {
      const message = this.menu[this.chosen ?? 0]?.name ?? text.trim();
      if (!this.#session.hidesInput || isCommand(message)) this.#remember(message);
      else this.#history = { ...this.#history, back: 0 };
      this.#write('');
      if (this.isBusy && message !== '/exit') this.queue.push(message);
      else this.#deliver(message);
    }
  }

  #deliver(message: string): void {
    // It was typed ahead of the question, and a password may look like a mistyped command.
    const command = this.isAskingSecret && !isCommand(message) ? undefined : commandFor(message);
    if (command) {
      this.#session.show({ type: 'user', text: message });
      command.run(this.#session, this.#exit, message.slice(command.name.length).trim());
    } else if (this.isConfirming) this.#answer(SHORT_ANSWERS.get(message.toLowerCase()) ?? message);
    else this.#send({ text: message });
  }

  #send(message: UserMessage): void {
    if (this.isAskingSecret) this.#session.send({ ...message, isSecret: true });
    else this.#session.send(message, (kept) => this.#remember(kept));
  }

  #remember(text: string): void {
    this.#history = remember(this.#history, text);
  }

  /** A typed answer is for the confirmation in sight, just as a click is. */
  #answer(text: string): void {
    this.#send({ text, question: this.#session.transcript.choice?.question });
  }

  #escape(): void {
    this.chosen = undefined;
    if (this.#session.turn) {
      this.#write(joined(...this.queue.splice(0), this.draft.text));
      this.#session.turn.abort.abort();
    } else if (this.menu.length > 0) this.#write('');
    else if (this.isConfirming) this.#answer('no');
  }

  #cancel(): void {
    if (this.isLeaving) this.#exit();
    else if (this.#session.turn) {
      this.isLeaving = true;
      this.#escape();
    } else if (this.draft.text !== '') {
      this.draft = draftOf('', this.draft.text);
      this.#history = { ...this.#history, back: 0 };
    } else this.#exit();
  }

  #unfold(): void {
    const earlier = this.#session.transcript.entries.slice(0, this.#unfoldedAt);
    const index = earlier.findLastIndex(unfolded);
    const whole = earlier[index] && unfolded(earlier[index]);
    if (!whole) return;
    this.#unfoldedAt = index;
    this.#session.show(whole);
  }

  /** Moves through the menu or the choices. False if the key is not for them. */
  #choose({ name }: KeyPress): boolean {
    const { menu, choices, chosen } = this;
    if (menu.length > 0) {
      const step = name === 'down' ? 1 : name === 'up' ? -1 : 0;
      if (name === 'tab') this.#write(menu[chosen ?? 0]?.name ?? '');
      else if (step !== 0) this.chosen = ((chosen ?? 0) + step + menu.length) % menu.length;
      return name === 'tab' || step !== 0;
    }
    if (choices.length === 0 || this.draft.text !== '') return false;
    const upChooses = chosen !== undefined || this.isConfirming;
    if (name === 'right' || name === 'down' || name === 'tab') {
      this.chosen = ((chosen ?? -1) + 1) % choices.length;
    } else if (name === 'left' || name === 'back-tab' || (name === 'up' && upChooses)) {
      this.chosen = ((chosen ?? 0) - 1 + choices.length) % choices.length;
    } else return false;
    return true;
  }

  #edit(key: KeyPress): void {
    const edited = edit(this.draft, key);
    if (edited !== this.draft) this.#setDraft(edited);
    else if ((key.name === 'up' || key.name === 'down') && !this.isHiding) {
      const recalled = recall(this.#history, this.draft.text, key.name === 'up' ? 1 : -1);
      if (!recalled) return;
      this.#history = recalled.history;
      this.#write(recalled.text);
    }
  }

  #write(text: string): void {
    this.#setDraft(draftOf(text, this.draft.cut));
  }

  #setDraft(draft: InputDraft): void {
    this.draft = draft;
    this.chosen = undefined;
  }
}

function isCommand(text: string): boolean {
  return COMMANDS.some((command) => command === commandFor(text));
}

function joined(...texts: (string | undefined)[]): string {
  return texts.filter((text) => text !== undefined && text !== '').join('\n');
}
