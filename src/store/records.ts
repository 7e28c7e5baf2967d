import type { TaskOutcome } from '../engine/events.ts';
import type { Usage } from '../engine/ports.ts';
import type { Escalation } from '../engine/state.ts';

/* What lists and reports give. Times are ISO 8601. */

export const STATUSES = ['waiting', 'ended', 'failed', 'escalated'] as const;

/** `failed`: the turn of the user's last message failed, or a task has since. */
export type ConversationStatus = (typeof STATUSES)[number];

/** How a conversation stands. */
export interface Standing {
  status: ConversationStatus;
  /** The bot's version in its last turn. */
  version?: string;
  /** Its last message as it is kept, shortened. */
  preview?: string;
  previewBy?: 'user' | 'bot' | 'person';
  /** Set while it waits for a person or has one. */
  escalation?: Omit<Escalation, 'since' | 'until'> & { since: string; until?: string };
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
