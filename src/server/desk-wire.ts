import type { JsonObject } from '../json/json.ts';
import type { ConversationInfo } from '../store/records.ts';

/* What the routes behind the inbox give. */

export type {
  ConversationStatus,
  MessageGroup,
  Period,
  QueueCounts,
  Report,
  StepCounts,
  TaskCounts,
} from '../store/records.ts';

export type ListedConversation = ConversationInfo;

/** `next` is the `after` of the next page. */
export interface ConversationPage {
  conversations: ListedConversation[];
  next?: string;
}

/** One conversation, as an operator reads it. */
export interface ReadConversation extends ListedConversation {
  messages: { role: 'user' | 'bot' | 'person'; text: string; agent?: string; author?: string }[];
  args: JsonObject;
  session?: JsonObject;
  question?: string;
  sensitive?: true;
}

/**
 * The `data` of an event of `/v1/inbox/events`: this conversation has changed, or is gone. The first
 * event is `{}`, which means that any may have. It comes again if the server may have missed a change.
 */
export type InboxChange = { bot: string; id: string } | { bot?: undefined; id?: undefined };
