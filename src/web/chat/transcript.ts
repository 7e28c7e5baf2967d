import type {
  Draft,
  NotTaken,
  OperatorEvent,
  Pending,
  VisitorEvent,
  WireEvent,
} from '../../server/wire.ts';

export type StoredEvent = VisitorEvent | OperatorEvent;

/** A line between messages. Only the page writes these, so no message can look like one. */
export interface ChatStatus {
  type: 'status';
  status: 'waiting' | 'taken' | 'released' | 'expired' | 'stopped';
  author?: string;
}

export type ChatEntry = (Extract<VisitorEvent, { text: string }> | ChatStatus) & {
  /** The person who wrote it, or whom it is about. */
  author?: string;
  cursor: string;
  turn: number;
  /** For a user's message that was dropped. */
  notTaken?: NotTaken;
};

export interface ChatTranscript {
  entries: ChatEntry[];
  /** The messages that are being written, by their index. */
  drafts: (Draft & { turn: number })[];
  /** The messages that the server has, and has not answered. */
  pending: (Pending & { turn: number })[];
  /** Set while the conversation waits for a person, or has one. */
  escalation: { person?: string } | undefined;
  /** The last turn that is answered. */
  answered: number;
  /** Set while the open question asks for a sensitive value. */
  sensitive: { question?: string } | undefined;
}

export const emptyTranscript: ChatTranscript = {
  entries: [],
  drafts: [],
  pending: [],
  escalation: undefined,
  answered: 0,
  sensitive: undefined,
};

export function withEvent(
  transcript: ChatTranscript,
  event: WireEvent<StoredEvent>,
): ChatTranscript {
  const { drafts, pending, answered } = transcript;
  if (event.type === 'draft') return { ...transcript, drafts: withDraft(drafts, event) };
  if (event.type !== 'pending') {
    const later = pending.filter(({ turn }) => turn > event.turn);
    return withStored({ ...transcript, pending: later }, event);
  }
  if (event.turn <= answered) return transcript;
  const others = pending.filter(({ turn }) => turn !== event.turn);
  return { ...transcript, pending: [...others, event].sort((a, b) => a.turn - b.turn) };
}

function withStored(
  transcript: ChatTranscript,
  event: StoredEvent & { turn: number; cursor: string },
): ChatTranscript {
  const { entries, escalation } = transcript;
  const { turn, cursor } = event;
  switch (event.type) {
    case 'reset':
      return emptyTranscript;
    case 'user':
      return { ...transcript, entries: [...entries, event] };
    case 'message':
    case 'confirmation':
    case 'error':
      return { ...transcript, entries: [...entries, event], drafts: [] };
    case 'escalation': {
      if (event.status === 'refused') return transcript;
      const { status } = event;
      // An operator may give back what someone else has taken, or no one.
      const author = status === 'taken' ? event.author : escalation?.person;
      return {
        ...transcript,
        entries: [...entries, { type: 'status', status, author, turn, cursor }],
        escalation: status === 'waiting' ? {} : status === 'taken' ? { person: author } : undefined,
      };
    }
    case 'end': {
      const { status, notTaken, sensitive, question } = event;
      const marked = notTaken ? withDropped(entries, turn, notTaken) : entries;
      const stop: ChatEntry = { type: 'status', status: 'stopped', turn, cursor };
      return {
        ...transcript,
        entries: status === 'interrupted' ? [...marked, stop] : marked,
        drafts: [],
        answered: turn,
        sensitive: sensitive && { question },
        ...(status === 'escalated' && { escalation: { person: event.person } }),
        ...((status === 'waiting' || status === 'ended') && { escalation: undefined }),
      };
    }
    default:
      return transcript;
  }
}

/** The last question with buttons, unless a message has been taken since, or the bot has given way. */
export function openQuestion(
  entries: ChatEntry[],
): Extract<ChatEntry, { type: 'message' | 'confirmation' }> | undefined {
  const entry = entries.findLast(
    (each) =>
      isTaken(each) || 'buttons' in each || (each.type === 'status' && each.status !== 'stopped'),
  );
  return entry?.type === 'message' || entry?.type === 'confirmation' ? entry : undefined;
}

/** Whether a dropped message is still worth sending: none has been taken since, and it was not tried again. */
export function isResendable(entry: ChatEntry, entries: ChatEntry[]): boolean {
  if (entry.type !== 'user') return false;
  return !entries.some(
    (each) =>
      each.type === 'user' && each.turn > entry.turn && (isTaken(each) || each.text === entry.text),
  );
}

function isTaken({ type, notTaken }: ChatEntry): boolean {
  return type === 'user' && !notTaken;
}

/** Marks the turn's message. A visitor's error has the same words as the mark, and goes. */
function withDropped(entries: ChatEntry[], turn: number, notTaken: NotTaken): ChatEntry[] {
  return entries.flatMap((entry) => {
    if (entry.turn !== turn || entry.type === 'status') return entry;
    if (entry.type === 'user') return { ...entry, notTaken };
    return entry.text === notTaken.text ? [] : entry;
  });
}

function withDraft(all: ChatTranscript['drafts'], next: Draft & { turn: number }): typeof all {
  const drafts = all.filter(({ turn, attempt }) => turn === next.turn && attempt === next.attempt);
  if (!drafts.some(({ index }) => index === next.index)) return [...drafts, next];
  return drafts.map((each) =>
    each.index === next.index ? { ...each, text: each.text + next.text } : each,
  );
}
