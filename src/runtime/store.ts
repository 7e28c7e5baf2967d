import type { TaskOutcome } from '../engine/events.ts';
import type { ConversationInfo, ConversationStatus } from '../store/records.ts';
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

export type { ConversationInfo };

/** A conversation must match all that are given. */
export interface ConversationFilter {
  bot?: string;
  status?: ConversationStatus;
  /** One of its tasks has this outcome, and the `agent` and `version` if they are given. */
  outcome?: TaskOutcome;
  agent?: string;
  /** Without `outcome` and `agent`, the version of its last turn. */
  version?: string;
  /** These two bound `updatedAt`. Text is ISO 8601, or how long ago, such as `7d`. */
  since?: Date | string;
  until?: Date | string;
  /** It is escalated now, in this queue. */
  queue?: string;
  /** This person has it now. */
  person?: string;
  /** Its id or one of its messages holds this text, in any case. */
  search?: string;
  /** By bot and id, which is the default, or the last changed first. */
  order?: 'id' | 'recent';
}

export interface StoreOptions {
  /** The bots whose turns this process runs. Listing and deleting need none. */
  bots?: Bot[];
  /** Adds `step` and `prompt` events to the turns that this process runs, and stores them. */
  trace?: boolean;
  /** Seconds of the user's silence after which an open task counts as abandoned. 1800 by default. */
  abandonAfter?: number;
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
  /** Reading from it throws a `UsageError` if a filter or its value is unknown. */
  list(filter?: ConversationFilter): AsyncIterable<ConversationInfo>;
  /** Resolves to whether the conversation existed. */
  delete(conversation: ConversationRef): Promise<boolean>;
  /** Gives running turns `drain` seconds (25 by default), and leaves the rest to another process. */
  close(options?: { drain?: number }): Promise<void>;
}
