import type { Bot, Conversation, JsonObject, State } from '../index.ts';
import type { ChatLog } from '../testing/recording/save-chat.ts';
import type { PendingChoice } from './transcript.ts';

/** Where the conversation stood before something that `/undo` can take back. */
export interface Checkpoint {
  said: string;
  state: State;
  choice: PendingChoice | undefined;
  log: ChatLog | undefined;
  host: JsonObject;
  /** How far `/wait` had put the clock forward. */
  ahead: number;
  toolsRun: Set<string>;
}

export interface ChatOptions {
  bot: Bot;
  /** Reads the bot again. */
  load: () => Promise<Bot>;
  stored?: StoredChat;
  /** For each conversation that it starts. */
  language?: string;
  session?: JsonObject;
}

/** The conversation of `--conversation`. It stays the same when the bot is reloaded. */
export interface StoredChat {
  id: string;
  conversation: Conversation;
  /** Later turns run on this bot. */
  useBot(bot: Bot): void;
}
