import {
  BotError,
  type Bot,
  type Conversation,
  type JsonObject,
  type State,
  type TurnEvent,
} from '../index.ts';
import { loadedBotOf } from '../runtime/bot.ts';
import { notTakenIn } from '../runtime/failure.ts';
import { isAskingSecret, masksMessage } from '../runtime/hidden.ts';
import { changesSession } from '../runtime/initial-state.ts';
import { FileWatcher } from '../system/watch.ts';
import { timeText } from '../testing/desk-text.ts';
import { ChatClock, playDesk, type DeskMove } from '../testing/chat-desk.ts';
import type { ChatLog } from '../testing/recording/save-chat.ts';
import { banner, failure, pendingChoiceIn, recap, warnings, withOpenChoice } from './entries.ts';
import { validFor } from './host.ts';
import { logEvent, logMessage, logMove, newLog } from './log.ts';
import type { ChatOptions, Checkpoint, StoredChat } from './session-types.ts';
import {
  append,
  beginTurn,
  EMPTY_TRANSCRIPT,
  flushUnfinished,
  keptAs,
  notice,
  record,
  releaseHeld,
  withChoice,
  type ChatEntry,
  type Transcript,
  type UserMessage,
} from './transcript.ts';

/** Stands for a message that the bot has not read yet, and so has not masked. */
const UNREAD = '…';

/** Owns the bot, its conversation and the watch on its files, for as long as the chat is open. */
export class ChatSession {
  bot: Bot;
  conversation: Conversation;
  transcript: Transcript = EMPTY_TRANSCRIPT;
  /** The conversation as `/save` needs it. Undefined if the chat lacks its beginning. */
  log: ChatLog | undefined;
  /** Goes up when the customer changes. All that was shown or typed before must then go. */
  epoch = 0;
  turn: { startedAt: number; abort: AbortController; done: Promise<void> } | undefined;
  readonly stored: StoredChat | undefined;
  readonly #isResumed: boolean;
  readonly #load: () => Promise<Bot>;
  readonly #language: string | undefined;
  readonly #onChange: () => void;
  readonly #checkpoints: Checkpoint[] = [];
  readonly #clock = new ChatClock();
  readonly #watch: FileWatcher;
  /** The session values that the host gave, as against those that the bot has set. */
  #host: JsonObject;
  #isSettingSession = false;
  #reloading = Promise.resolve();
  #unsubscribe: () => void;

  constructor({ bot, load, stored, language, session = {} }: ChatOptions, onChange: () => void) {
    this.stored = stored;
    this.bot = bot;
    this.#load = load;
    this.#language = language;
    this.#onChange = onChange;
    this.conversation =
      stored?.conversation ?? this.#clock.conversation(bot, { language, session, trace: true });
    this.#host = session;
    this.#isResumed = this.conversation.messages.length > 0;
    if (!this.#isResumed) this.#startLog();
    this.#unsubscribe = this.conversation.subscribe(this.#onEvent);
    this.#watch = new FileWatcher(() => {
      this.#reloading = this.#reloading.then(() => this.#reload());
    });
    this.#watch.add(bot.files);
  }

  /** The open question asks for a sensitive value. */
  get isAskingSecret(): boolean {
    return isAskingSecret(this.conversation);
  }

  /** A message is then shown only as the bot keeps it. */
  get hidesInput(): boolean {
    return masksMessage(this.bot, this.conversation);
  }

  open(): void {
    this.show(banner(this.bot), ...warnings(this.bot), ...recap(this.conversation));
    this.#run(async (signal) => {
      if (changesSession(loadedBotOf(this.bot).bot, this.conversation.state, this.#host))
        return this.#playHost(this.#host, signal);
      const { messages } = await this.conversation.start({ signal });
      const choice = pendingChoiceIn(this.conversation.state);
      if (messages.length === 0) this.change((transcript) => withChoice(transcript, choice));
    });
  }

  /** `onKept` gets the message of a bot that hides input, as the bot kept it. */
  send(message: UserMessage, onKept?: (text: string) => void): void {
    const { text, shown = text, question } = message;
    const isHeldBack = this.hidesInput && text !== '/init';
    const checkpoint = this.#checkpoint(isHeldBack ? UNREAD : shown);
    if (!isHeldBack) this.show({ type: 'user', text: shown });
    this.log &&= logMessage(this.log, isHeldBack ? UNREAD : text);
    this.#run(async (signal) => {
      const { events } = await this.conversation.send(text, { question, signal });
      const kept = events.find((event) => event.type === 'input');
      if (kept) {
        checkpoint.said = keptAs(kept);
        onKept?.(kept.text);
      }
      const notTaken = notTakenIn(events, loadedBotOf(this.bot).bot);
      if (!notTaken) return;
      const resend =
        notTaken.button === undefined ? undefined : { title: notTaken.button, message };
      this.show(notice(notTaken.text, 'warning'));
      this.change((transcript) => withChoice({ ...transcript, resend }, checkpoint.choice));
    });
  }

  /** Plays the host. */
  setSession(values: JsonObject): void {
    this.#checkpoint('/session');
    this.#run((signal) => this.#playHost(values, signal));
  }

  /** Plays a person, the host's event, or time. */
  play(move: DeskMove, said: string): void {
    this.#checkpoint(said);
    this.log &&= logMove(this.log, move);
    this.#run(async (signal) => {
      if (move.kind === 'wait') await this.#wait(move.seconds, signal);
      else await playDesk(this.conversation, move, signal);
      this.change((transcript) => withOpenChoice(transcript, this.conversation.state));
    });
  }

  undo(): Checkpoint | undefined {
    const checkpoint = this.#checkpoints.pop();
    if (!checkpoint) return undefined;
    this.#clock.ahead = checkpoint.ahead;
    this.#resume(this.bot, checkpoint.state);
    this.log = checkpoint.log;
    this.#host = checkpoint.host;
    this.change((transcript) => ({ ...transcript, resend: undefined }));
    return checkpoint;
  }

  reset(): void {
    this.#checkpoint('/reset');
    this.#clock.ahead = 0;
    this.#resume(this.bot, undefined);
    this.#startLog();
    this.#run((signal) => this.conversation.start({ signal }));
  }

  /** Runs a task that blocks the chat like a turn, and keeps any open buttons or confirmation. */
  work(task: (signal: AbortSignal) => Promise<void>): void {
    const { choice } = this.transcript;
    this.#run((signal) =>
      task(signal).finally(() => this.change((transcript) => withChoice(transcript, choice))),
    );
  }

  show(...entries: ChatEntry[]): void {
    this.change((transcript) => append(transcript, ...entries));
  }

  change(update: (transcript: Transcript) => Transcript): void {
    this.transcript = update(this.transcript);
    this.#onChange();
  }

  async close(): Promise<void> {
    this.turn?.abort.abort();
    await this.turn?.done;
    await this.#reloading;
    this.#watch.close();
    this.conversation.close();
    this.change(releaseHeld);
    await this.bot.close();
  }

  readonly #onEvent = (event: TurnEvent, isWaiting = false): void => {
    // Resuming is a turn in which nothing happens, and needs no summary.
    const isEmpty =
      event.type === 'end' && event.status === 'waiting' && !this.transcript.isMidTurn;
    if (isEmpty && this.#isResumed && !this.#isSettingSession) return;
    if (event.type === 'session' && event.isNewCustomer) this.#forgetCustomer();
    if (event.type === 'tool_call') this.#checkpoints.at(-1)?.toolsRun.add(event.tool);
    this.log &&= logEvent(this.log, event, isWaiting);
    const isSilent = event.type === 'end' && this.#isSettingSession && !this.transcript.speaker;
    this.change(isSilent ? flushUnfinished : (transcript) => record(transcript, event));
  };

  async #playHost(values: JsonObject, signal: AbortSignal): Promise<void> {
    const { conversation } = this;
    this.log &&= logMove(this.log, { kind: 'session', values });
    this.#isSettingSession = true;
    const { events } = await Promise.resolve(conversation.setSession(values)).finally(() => {
      this.#isSettingSession = false;
    });
    this.#host = { ...this.#host, ...values };
    if (events.some(({ type }) => type === 'message' || type === 'confirmation')) return;
    if (conversation.state.stack.length > 0) {
      this.change((transcript) => withChoice(transcript, pendingChoiceIn(conversation.state)));
    } else if (conversation.messages.length === 0) {
      this.#startLog();
      await conversation.start({ signal });
    }
  }

  async #wait(seconds: number, signal: AbortSignal): Promise<void> {
    const { bot, conversation } = this;
    const event = (each: TurnEvent): void => this.#onEvent(each, true);
    const resume = (state: State): void => this.#resume(bot, state);
    await this.#clock.wait(bot, conversation, { seconds, trace: true, signal }, { event, resume });
    this.show(notice(timeText(seconds, this.#clock.ahead)));
  }

  #startLog(): void {
    this.log = newLog(this.#clock.now, this.conversation.state.session);
  }

  #forgetCustomer(): void {
    this.epoch += 1;
    this.#checkpoints.length = 0;
    this.#host = {};
    this.log = undefined;
    this.change(({ isTracing }) => append({ ...EMPTY_TRANSCRIPT, isTracing }, banner(this.bot)));
  }

  #checkpoint(said: string): Checkpoint {
    const [{ state }, { choice }, { ahead }] = [this.conversation, this.transcript, this.#clock];
    const toolsRun = new Set<string>();
    const checkpoint = { said, state, choice, log: this.log, host: this.#host, ahead, toolsRun };
    this.#checkpoints.push(checkpoint);
    return checkpoint;
  }

  #run(play: (signal: AbortSignal) => PromiseLike<unknown>): void {
    const abort = new AbortController();
    const done = Promise.resolve(abort.signal)
      .then(play)
      .catch((error: unknown) => this.show(failure(error)))
      .then(() => {
        this.turn = undefined;
        this.change(flushUnfinished);
      });
    this.turn = { startedAt: performance.now(), abort, done };
    this.change(beginTurn);
  }

  #resume(bot: Bot, state: State | undefined): void {
    const start = state
      ? { state }
      : { language: this.#language, session: validFor(bot, this.#host) };
    const conversation = this.#clock.conversation(bot, { ...start, trace: true });
    this.#unsubscribe();
    this.conversation.close();
    this.change(flushUnfinished);
    this.conversation = conversation;
    this.#unsubscribe = conversation.subscribe(this.#onEvent);
  }

  async #reload(): Promise<void> {
    const old = this.bot;
    try {
      const bot = await this.#load();
      while (this.turn) await this.turn.done;
      if (this.stored) this.stored.useBot(bot);
      else this.#resume(bot, this.conversation.state);
      this.bot = bot;
      this.#watch.add(bot.files);
      this.show(...warnings(bot), notice(`Reloaded ${bot.name}.`));
      await old.close();
    } catch (error) {
      if (error instanceof BotError) this.#watch.add(error.files);
      this.show(failure(error), notice('Not reloaded: the bot runs as it was.', 'warning'));
    }
  }
}
