import type { Bot } from './bot.ts';
import type { Conversation } from './conversation.ts';
import type { ConversationOptions } from './options.ts';

/** Names a stored conversation. */
export interface ConversationRef {
  /** The bot's `name`. */
  bot: string;
  /** Any text of up to 200 characters. Each bot has its own ids. */
  id: string;
}

/** What `list` says of a conversation. Times are ISO 8601. */
export interface ConversationInfo extends ConversationRef {
  /** How many turns have been answered. */
  turns: number;
  /** How many messages are still to be answered. */
  waiting: number;
  createdAt: string;
  updatedAt: string;
  /** Seconds of silence after which it is deleted. */
  expiresAfter: number | null;
}

export interface StoreOptions {
  /** The bots whose turns this process runs. Listing and deleting need none. */
  bots?: Bot[];
  /** Adds `step` and `prompt` events to the turns that this process runs, and stores them. */
  trace?: boolean;
  /** Told of failures in the background, where no caller waits. By default, a process warning. */
  onWarning?: (text: string, conversation: ConversationRef) => void;
}

/** All but `bot`, `id` and `session` apply only when the conversation is created. */
export interface StoredConversationOptions
  extends ConversationRef, Omit<ConversationOptions, 'trace'> {
  /** Seconds of silence after which it is deleted. By default it is kept for ever. */
  expiresAfter?: number;
}

/** Conversations that outlive the process. Any number of processes may open the same store. */
export interface DurableStore {
  /** The conversation of this id. It is created if the store has none. */
  conversation(options: StoredConversationOptions): Promise<Conversation>;
  /** Sorted by bot and id. */
  list(filter?: { bot?: string }): AsyncIterable<ConversationInfo>;
  /** Resolves to whether the conversation existed. */
  delete(conversation: ConversationRef): Promise<boolean>;
  /** Gives running turns `drain` seconds (25 by default), and leaves the rest to another process. */
  close(options?: { drain?: number }): Promise<void>;
}
