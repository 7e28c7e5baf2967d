import { messageOfError } from '../diagnostics/thrown.ts';
import { BotError, type Bot, type Conversation, type State, type TurnEvent } from '../index.ts';
import { Watch } from '../system/watch.ts';
import { hasColor } from '../terminal/color.ts';
import type { ChatLog } from '../testing/recording/save-chat.ts';
import { notice, type Entry } from './entry.ts';
import { logEvent, logMessage, newLog } from './log.ts';
import { offerIn, recap } from './recap.ts';
import {
  append,
  beginTurn,
  cutShort,
  EMPTY_TRANSCRIPT,
  record,
  release,
  withOffer,
  type Offer,
  type Transcript,
} from './transcript.ts';

/** Where the conversation stood before something that `/undo` can take back. */
interface Checkpoint {
  said: string;
  state: State;
  offer: Offer | undefined;
  log: ChatLog;
  toolsRun: Set<string>;
}

export interface Subject {
  bot: Bot;
  /** Reads the bot again. */
  load: () => Promise<Bot>;
  stored?: StoredChat;
}

/** The conversation of `--conversation`. It stays the same when the bot is reloaded. */
export interface StoredChat {
  id: string;
  conversation: Conversation;
  /** Later turns run on this bot. */
  useBot(bot: Bot): void;
}

/** Owns the bot, its conversation and the watch on its files, for as long as the chat is open. */
export class Session {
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
  readonly #onChange: () => void;
  readonly #checkpoints: Checkpoint[] = [];
  readonly #watch: Watch;
  #reloading = Promise.resolve();
  #unsubscribe: () => void;

  constructor({ bot, load, stored }: Subject, onChange: () => void) {
    this.stored = stored;
    this.bot = bot;
    this.#load = load;
    this.#onChange = onChange;
    this.conversation = stored?.conversation ?? bot.conversation({ trace: true });
    this.isResumed = this.conversation.messages.length > 0;
    this.#unsubscribe = this.conversation.subscribe(this.#hear);
    this.#watch = new Watch(() => {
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
      const offer = offerIn(this.conversation.state);
      if (messages.length === 0) this.change((transcript) => withOffer(transcript, offer));
    });
  }

  /** `shown` is what the user chose, where the message is its spelling for the bot. */
  send(message: string, shown = message): void {
    const checkpoint = this.#checkpoint(shown);
    const said = this.conversation.messages.length;
    this.show({ type: 'user', text: shown });
    this.log = logMessage(this.log, message);
    this.#run(async (signal) => {
      await this.conversation.send(message, { signal });
      // A turn that came to nothing leaves the question before it open.
      if (this.conversation.messages.length === said) {
        this.change((transcript) => withOffer(transcript, checkpoint.offer));
      }
    });
  }

  undo(): Checkpoint | undefined {
    const checkpoint = this.#checkpoints.pop();
    if (!checkpoint) return undefined;
    this.#resume(this.bot, checkpoint.state);
    this.log = checkpoint.log;
    return checkpoint;
  }

  reset(): void {
    this.#checkpoint('/reset');
    this.#resume(this.bot, undefined);
    this.log = newLog();
    this.#run((signal) => this.conversation.start({ signal }));
  }

  /** Holds the chat as a turn does, and leaves any buttons or question as they were. */
  work(task: (signal: AbortSignal) => Promise<void>): void {
    const { offer } = this.transcript;
    this.#run((signal) =>
      task(signal).finally(() => this.change((transcript) => withOffer(transcript, offer))),
    );
  }

  show(...entries: Entry[]): void {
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
    this.change(release);
    await this.bot.close();
  }

  readonly #hear = (event: TurnEvent): void => {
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
    const { offer } = this.transcript;
    const checkpoint = { said, state, offer, log: this.log, toolsRun: new Set<string>() };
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
        this.change(cutShort);
      });
    this.turn = { startedAt: performance.now(), abort, done };
    this.change(beginTurn);
  }

  #resume(bot: Bot, state: State | undefined): void {
    const conversation = bot.conversation({ state, trace: true });
    this.#unsubscribe();
    this.conversation.close();
    this.change(cutShort);
    this.conversation = conversation;
    this.#unsubscribe = conversation.subscribe(this.#hear);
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

function warnings(bot: Bot): Entry[] {
  if (bot.warnings.length === 0) return [];
  return [{ type: 'diagnostics', frames: bot.formatWarnings({ color: hasColor(process.stdout) }) }];
}

function failure(error: unknown): Entry {
  if (error instanceof BotError) {
    return { type: 'diagnostics', frames: error.format({ color: hasColor(process.stdout) }) };
  }
  return notice(messageOfError(error), 'error');
}
