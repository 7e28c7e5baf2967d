import type { TurnEvent } from '../engine/events.ts';
import type { ModelReply, Passage, ToolOutcome } from '../engine/ports.ts';
import type { Input } from '../engine/scheduler/run-turn.ts';
import type { State, Summary, TranscriptEntry } from '../engine/state.ts';
import type { JsonObject } from '../json/json.ts';

/**
 * Where conversations are kept. Any number of processes may share one. Each method is atomic, holds
 * no connection once it has settled, and rejects with a `StoreUnavailable` if trying again may help.
 */
export interface Store extends ConversationStore, TurnStore, Background, DeploymentStore {
  ping(): Promise<void>;
  /** Stops its jobs, and gives up this process's claims. */
  close(): Promise<void>;
}

export interface ConversationStore {
  /** Returns false, and changes nothing, if the key is taken. */
  create(key: ConversationKey, opening: NewConversation): Promise<boolean>;
  /** An expired conversation is gone, for this and every other method. */
  get(key: ConversationKey): Promise<StoredConversation | undefined>;
  /** By bot and then by id, from the one after `after`. A bot named `troupe:...` must be asked for. */
  list(query: {
    bot?: string;
    after?: ConversationKey;
    limit: number;
  }): Promise<StoredConversation[]>;
  /** With all that belongs to it. Returns whether it existed. */
  delete(key: ConversationKey): Promise<boolean>;
  /** Null keeps it for ever. Returns whether it exists. */
  expire(key: ConversationKey, idleSeconds: number | null): Promise<boolean>;
  /** The transcript's entries from `from` up to `to`, of the conversation whose state has this id. */
  entries(stateId: string, from: number, to: number): Promise<TranscriptEntry[]>;
  /** Needs no claim, since a summary stands for entries that never change. */
  saveSummaries(stateId: string, summaries: Record<string, Summary>): Promise<void>;
}

export interface TurnStore {
  /**
   * Queues a message as the conversation's next turn. One whose id is known is not queued again.
   * With `mostWaiting` unanswered turns, a new one is `refused`.
   */
  accept(key: ConversationKey, message: StoredMessage, mostWaiting?: number): Promise<AcceptResult>;
  /**
   * Takes the conversation's first unanswered turn for this process. Undefined if there is none, or
   * another process that is alive has the claim. The store renews claims by itself, as one heartbeat.
   */
  acquire(key: ConversationKey): Promise<Lease | undefined>;
  /** Adds to the claimed turn's journal, replacing notes of the same names. Rejects with `LeaseLost`. */
  writeJournal(lease: Lease, notes: Record<string, JournalEntry>): Promise<void>;
  /**
   * Answers the claimed turn, drops its journal and the claim, and schedules its timer and its
   * delivery, all or nothing. Says whether more turns wait. Rejects with `LeaseLost`.
   */
  commit(lease: Lease, outcome: TurnCommit): Promise<{ hasMore: boolean }>;
  /** The answered turns after this number, in order. Undefined if the conversation is gone. */
  answered(key: ConversationKey, after: number, limit: number): Promise<AnsweredTurn[] | undefined>;
  /** Conversations of these bots with an unanswered turn that no live process has claimed. */
  abandoned(bots: string[], limit: number): Promise<ConversationKey[]>;
  /** The first answered turn that is still to be sent to the conversation's channel. */
  undelivered(key: ConversationKey): Promise<Delivery | undefined>;
  /** So many parts of the turn have been sent, or all of it. */
  delivered(key: ConversationKey, turn: number, parts: number | 'all'): Promise<void>;
}

export interface Background {
  /** Starts doing jobs, and deleting what has expired. A job that rejects, or whose process dies, runs again. */
  startJobs(jobs: JobHandlers): Promise<void>;
  /** Hears what other processes do, and every deletion. Returns the way to stop. */
  watch(listener: (news: StoreChange) => void): () => void;
}

export interface JobHandlers {
  /** The time in a committed state's `timer` has come. It may have been cancelled since. */
  timer(key: ConversationKey, at: number): Promise<void>;
  /** A turn has been answered in a conversation that has a channel. */
  deliver(key: ConversationKey, turn: number, attempt: { isLast: boolean }): Promise<void>;
  /** Every second or two, in some process. */
  recover(): Promise<void>;
}

export type StoreChange =
  | { kind: 'answered' | 'deleted'; key: ConversationKey }
  | { kind: 'deployed' }
  /** Anything may have happened, as after a lost connection. */
  | { kind: 'unknown' };

export interface DeploymentStore {
  /** Replaces any of that name. */
  deploy(name: string, zip: Uint8Array): Promise<void>;
  deployments(): Promise<{ name: string; sha256: string }[]>;
  deployment(name: string): Promise<Uint8Array | undefined>;
}

/** An id is any text of up to 200 characters, and unique for its bot. */
export interface ConversationKey {
  bot: string;
  id: string;
  /** Finds it only if it is this visitor's, since an id can be used again. */
  visitor?: string;
}

export interface NewConversation {
  /** Its `id` is unique among all conversations that there have ever been. */
  state: State;
  /** The SHA-256 of the token that opens it to a visitor. */
  visitor?: string;
  channel?: ChannelAddress;
  /** It is deleted this long after its last message or answer, unless a turn is waiting. */
  idleSeconds?: number;
  /** It is deleted with that conversation. */
  owner?: ConversationKey;
}

/** Where answers are sent. `address` is the channel's own affair, and holds no secret. */
export interface ChannelAddress {
  name: string;
  address: JsonObject;
}

/** Times are milliseconds since 1970. */
export interface StoredConversation
  extends ConversationKey, Omit<NewConversation, 'state' | 'owner'> {
  /** With the newest summaries. */
  state: Omit<State, 'transcript'>;
  /** How long its transcript is. */
  entries: number;
  /** How many turns have been accepted, and how many of those answered. */
  accepted: number;
  answered: number;
  createdAt: number;
  updatedAt: number;
}

export interface StoredMessage {
  /** The sender's own, of up to 200 characters. */
  id: string;
  input: Input;
  /** Added to llm agents' prompts. */
  system?: string;
  /** For a timer: when it was due. */
  due?: number;
  /** For a button: the state's `turns` when it was pressed. At any other count, it does nothing. */
  asOf?: number;
  /** The W3C `traceparent` of the request that brought it. */
  traceparent?: string;
}

export type AcceptResult =
  /** Turns count from 1. */
  { status: 'new' | 'repeat'; turn: number } | { status: 'refused' } | { status: 'missing' };

export interface Lease {
  conversation: StoredConversation;
  turn: number;
  message: StoredMessage;
  acceptedAt: number;
  /** How often this turn has been claimed, this time included. */
  attempts: number;
  /** What earlier attempts have noted. */
  journal: Record<string, JournalEntry>;
}

/** One effect of a turn that is not answered yet. */
export type JournalEntry =
  | { kind: 'model'; reply: ModelReply }
  | { kind: 'search'; passages: Passage[] }
  | { kind: 'summaries'; summaries: Record<string, Summary> }
  /** Without an outcome, it has started and not been seen to end. */
  | { kind: 'tool'; tool: string; idempotencyKey: string; outcome?: ToolOutcome };

export interface TurnCommit {
  /** Of its transcript, only the entries past the claim's count are written. */
  state: State;
  events: TurnEvent[];
}

export interface AnsweredTurn {
  turn: number;
  message: StoredMessage;
  acceptedAt: number;
  /** None for a cancelled timer or an old button. Otherwise the last is `end`. */
  events: TurnEvent[];
}

export interface Delivery extends AnsweredTurn {
  channel: ChannelAddress;
  /** How many of its parts an earlier attempt sent. */
  parts: number;
}
