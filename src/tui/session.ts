import { messageOfError } from '../diagnostics/thrown.ts';
import { BotError, type Bot, type Conversation, type State, type TurnEvent } from '../index.ts';
import { loadedBotOf } from '../runtime/bot.ts';
import { notTakenIn } from '../runtime/failure.ts';
import { FileWatcher } from '../system/watch.ts';
import { hasColor } from '../terminal/color.ts';
import type { ChatLog } from '../testing/recording/save-chat.ts';
import { logEvent, logMessage, newLog } from './log.ts';
import {
  append,
  beginTurn,
  EMPTY_TRANSCRIPT,
  flushUnfinished,
  notice,
  record,
  releaseHeld,
  withChoice,
  type ChatEntry,
  type PendingChoice,
  type Transcript,
  type UserMessage,
} from './transcript.ts';

/** Where the conversation stood before something that `/undo` can take back. */
interface Checkpoint {
  said: string;
  state: State;
  choice: PendingChoice | undefined;
  log: ChatLog;
  toolsRun: Set<string>;
}

export interface ChatOptions {
  bot: Bot;
  /** Reads the bot again. */
  load: () => Promise<Bot>;
  stored?: StoredChat;
  /** For each conversation that it starts. */
  language?: string;
}

/** The conversation of `--conversation`. It stays the same when the bot is reloaded. */
export interface StoredChat {
  id: string;
  conversation: Conversation;
  /** Later turns run on this bot. */
  useBot(bot: Bot): void;
}

/** Owns the bot, its conversation and the watch on its files, for as long as the chat is open. */
export class ChatSession {
  bot: Bot;
  conversation: Conversation;
  transcript: Transcript = EMPTY_TRANSCRIPT;
  /** The conversation as `/save` needs it. */
  log: ChatLog = newLog();
  turn: { startedAt: number; abort: AbortController; done: Promise<void> } | undefined;
  readonly stored: StoredChat | undefined;
  /** The conversation began before this chat, so `log` lacks its beginning. */
  readonly isResumed: boolean;
  readonly #load: () => Promise<Bot>;
  readonly #language: string | undefined;
  readonly #onChange: () => void;
  readonly #checkpoints: Checkpoint[] = [];
  readonly #watch: FileWatcher;
  #reloading = Promise.resolve();
  #unsubscribe: () => void;

  constructor({ bot, load, stored, language }: ChatOptions, onChange: () => void) {
    this.stored = stored;
    this.bot = bot;
    this.#load = load;
    this.#language = language;
    this.#onChange = onChange;
    this.conversation = stored?.conversation ?? bot.conversation({ language, trace: true });
    this.isResumed = this.conversation.messages.length > 0;
    this.#unsubscribe = this.conversation.subscribe(this.#onEvent);
    this.#watch = new FileWatcher(() => {
      this.#reloading = this.#reloading.then(() => this.#reload());
    });
    this.#watch.add(bot.files);
  }

  open(): void {
    this.show(
      { type: 'banner', name: this.bot.name, model: this.bot.model },
      ...warnings(this.bot),
    );
    this.show(...recap(this.conversation));
    this.#run(async (signal) => {
      const { messages } = await this.conversation.start({ signal });
      const choice = pendingChoiceIn(this.conversation.state);
      if (messages.length === 0) this.change((transcript) => withChoice(transcript, choice));
    });
  }

  send(message: UserMessage): void {
    const { text, shown = text, question } = message;
    const checkpoint = this.#checkpoint(shown);
    this.show({ type: 'user', text: shown });
    this.log = logMessage(this.log, text);
    this.#run(async (signal) => {
      const { events } = await this.conversation.send(text, { question, signal });
      const notTaken = notTakenIn(events, loadedBotOf(this.bot).bot);
      if (!notTaken) return;
      const resend =
        notTaken.button === undefined ? undefined : { title: notTaken.button, message };
      this.show(notice(notTaken.text, 'warning'));
      this.change((transcript) => withChoice({ ...transcript, resend }, checkpoint.choice));
    });
  }

  undo(): Checkpoint | undefined {
    const checkpoint = this.#checkpoints.pop();
    if (!checkpoint) return undefined;
    this.#resume(this.bot, checkpoint.state);
    this.log = checkpoint.log;
    this.change((transcript) => ({ ...transcript, resend: undefined }));
    return checkpoint;
  }

  reset(): void {
    this.#checkpoint('/reset');
    this.#resume(this.bot, undefined);
    this.log = newLog();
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

  readonly #onEvent = (event: TurnEvent): void => {
    // Resuming is a turn in which nothing happens, and needs no summary.
    const isEmpty =
      event.type === 'end' && event.status === 'waiting' && !this.transcript.isMidTurn;
    if (isEmpty && this.isResumed) return;
    if (event.type === 'tool_call') this.#checkpoints.at(-1)?.toolsRun.add(event.tool);
    this.log = logEvent(this.log, event);
    this.change((transcript) => record(transcript, event));
  };

  #checkpoint(said: string): Checkpoint {
    const { state } = this.conversation;
    const { choice } = this.transcript;
    const checkpoint = { said, state, choice, log: this.log, toolsRun: new Set<string>() };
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
    const language = state ? undefined : this.#language;
    const conversation = bot.conversation({ state, language, trace: true });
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

function warnings(bot: Bot): ChatEntry[] {
  if (bot.warnings.length === 0) return [];
  return [{ type: 'diagnostics', frames: bot.formatWarnings({ color: hasColor(process.stdout) }) }];
}

function failure(error: unknown): ChatEntry {
  if (error instanceof BotError) {
    return { type: 'diagnostics', frames: error.format({ color: hasColor(process.stdout) }) };
  }
  return notice(messageOfError(error), 'error');
}

const MAX_RECAP_MESSAGES = 20;

/** The last messages of a resumed conversation. An open confirmation is shown separately. */
function recap({ messages, state }: Conversation): ChatEntry[] {
  if (messages.length === 0) return [];
  const choice = pendingChoiceIn(state);
  const isAsked = choice?.confirmation?.text === messages.at(-1)?.text;
  const shown = messages.slice(-MAX_RECAP_MESSAGES, isAsked ? -1 : undefined);
  return [
    notice('Resumed. /memory shows the whole conversation.'),
    ...shown.flatMap(({ agent, text }, at): ChatEntry[] => {
      if (agent === undefined) return [{ type: 'user', text }];
      const message: ChatEntry = { type: 'message', text, sources: [] };
      return agent === shown[at - 1]?.agent ? [message] : [{ type: 'speaker', agent }, message];
    }),
  ];
}

/** What a conversation is waiting for the user to choose. */
function pendingChoiceIn({ stack, buttons, question }: State): PendingChoice | undefined {
  const choice = { titles: buttons.map(({ title }) => title), question };
  const frame = stack.at(-1);
  if (frame?.wait?.for !== 'confirmation') return buttons.length > 0 ? choice : undefined;
  return { ...choice, confirmation: { agent: frame.agent, text: frame.wait.question.text } };
}
