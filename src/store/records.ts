import type { Escalation, TaskOutcome } from '../engine/events.ts';
import type { Usage } from '../engine/ports.ts';

/* What lists and reports give. Times are ISO 8601. */

export const STATUSES = ['waiting', 'ended', 'failed', 'escalated'] as const;

/** `failed`: the turn of the user's last message failed, or a task has since. */
export type ConversationStatus = (typeof STATUSES)[number];

/** How a conversation stands. */
export interface Standing {
  status: ConversationStatus;
  /** The bot's version in its last turn. */
  version?: string;
  /** Its last message as plain text, shortened. */
  preview?: string;
  previewBy?: 'user' | 'bot' | 'person';
  /** Set while it waits for a person or has one. */
  escalation?: Omit<Escalation, 'since' | 'until'> & { since: string; until?: string };
}

/** What `list` says of a conversation. */
export interface ConversationInfo extends Standing {
  bot: string;
  id: string;
  /** How many turns have been answered. */
  turns: number;
  /** How many messages are still to be answered. */
  waiting: number;
  createdAt: string;
  updatedAt: string;
  /** Seconds of silence after which it is deleted. */
  expiresAfter: number | null;
}

export type TaskCounts = Record<TaskOutcome | 'open', number>;

/** What happened in a bot's conversations from `since` up to `until`. */
export interface Report {
  bot: string;
  since: string;
  until: string;
  /** The length of each of the `periods`. They are in UTC. */
  interval: 'hour' | 'day' | 'week';
  /** A task counts when it began. */
  tasks: TaskCounts;
  /** The busiest first. */
  agents: { agent: string; tasks: TaskCounts }[];
  /** The newest first. */
  versions: { version: string; tasks: TaskCounts }[];
  /** Where the bot gave up, or the user left or cancelled. The worst first. */
  steps: StepCounts[];
  /** The busiest first. */
  escalations: QueueCounts[];
  tokens: Usage;
  /** Oldest first, with the empty ones. */
  periods: Period[];
  misunderstood: {
    total: number;
    /** How many of them, the newest, are in `groups`. */
    grouped: number;
    /** The largest first. */
    groups: MessageGroup[];
  };
}

export interface StepCounts extends Pick<TaskCounts, 'gave_up' | 'abandoned' | 'cancelled'> {
  agent: string;
  step: string;
}

export interface QueueCounts {
  /** Missing for those that a person took over unasked. */
  queue?: string;
  total: number;
  /** A person came. */
  taken: number;
  /** No one came in time. */
  expired: number;
  /** They are waiting now. */
  waiting: number;
  /** Of those that were taken. */
  averageWaitMs?: number;
  longestWaitMs?: number;
}

export interface Period {
  start: string;
  tasks: TaskCounts;
  escalations: number;
  tokens: Usage;
}

export interface MessageGroup {
  /** Its most frequent message. */
  text: string;
  count: number;
  /** A few that differ, each with the id of a conversation that has it. */
  examples: { id: string; text: string }[];
}

/* What the store is asked. Times are milliseconds since 1970. */

export interface ListQuery {
  /** Bots named `troupe:...` are left out unless this names one. */
  bot?: string;
  id?: string;
  status?: ConversationStatus;
  /** With `agent` and `version`, it is about one task. */
  outcome?: TaskOutcome;
  agent?: string;
  /** Without `outcome` and `agent`, that of the last turn. */
  version?: string;
  /** These two bound `updatedAt`. `until` itself is left out. */
  since?: number;
  until?: number;
  queue?: string;
  person?: string;
  search?: string;
  /** By default, by bot and id. */
  order?: 'id' | 'recent';
  /** The last one of the page before. The order `recent` needs its time. */
  after?: { bot: string; id: string; updatedAt?: number };
  limit: number;
}

export interface TallyQuery {
  bot: string;
  since: number;
  until: number;
  agent?: string;
  version?: string;
}

/** A missing version or step is empty. */
export interface Tally {
  tasks: {
    agent: string;
    version: string;
    outcome: keyof TaskCounts;
    step: string;
    count: number;
    /** When the last of them began. */
    latest: number;
  }[];
  escalations: {
    queue?: string;
    outcome: 'waiting' | 'taken' | 'expired' | 'released';
    count: number;
    /** How many of them have waited. */
    waits: number;
    totalWaitMs: number;
    longestWaitMs: number;
  }[];
  tokens: Usage;
  misunderstood: number;
}

export interface RecordStore {
  tally(query: TallyQuery): Promise<Tally>;
  /** The newest first, each with its conversation's id. */
  misunderstood(query: TallyQuery, limit: number): Promise<{ id: string; text: string }[]>;
  /** When the bot's oldest task, escalation, model call or misunderstood message was. */
  firstRecordAt(bot: string): Promise<number | undefined>;
  /** Those that have had a task. */
  recordedAgents(bot: string | undefined): Promise<string[]>;
  /** Those that have a conversation. */
  botNames(): Promise<string[]>;
}
