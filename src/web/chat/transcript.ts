import type { Draft, NotTaken, OperatorEvent, VisitorEvent, WireEvent } from '../../server/wire.ts';

export type StoredEvent = VisitorEvent | OperatorEvent;

export type ChatEntry = Extract<VisitorEvent, { text: string }> & {
  cursor: string;
  turn: number;
  /** For a user's message that was dropped. */
  notTaken?: NotTaken;
};

export interface ChatTranscript {
  entries: ChatEntry[];
  /** The messages that are being written, by their index. */
  drafts: (Draft & { turn: number })[];
  /** The last turn that is answered. */
  answered: number;
  /** Set while the open question asks for a sensitive value. */
  sensitive: { question?: string } | undefined;
}

export const emptyTranscript: ChatTranscript = {
  entries: [],
  drafts: [],
  answered: 0,
  sensitive: undefined,
};

export function withEvent(
  transcript: ChatTranscript,
  event: WireEvent<StoredEvent>,
): ChatTranscript {
  switch (event.type) {
    case 'reset':
      return emptyTranscript;
    case 'draft':
      return { ...transcript, drafts: withDraft(transcript.drafts, event) };
    case 'user':
      return { ...transcript, entries: [...transcript.entries, event] };
    case 'message':
    case 'confirmation':
    case 'error':
      return { ...transcript, entries: [...transcript.entries, event], drafts: [] };
    case 'end': {
      const { turn, notTaken, sensitive, question } = event;
      const entries = notTaken
        ? withDropped(transcript.entries, turn, notTaken)
        : transcript.entries;
      return { entries, drafts: [], answered: turn, sensitive: sensitive && { question } };
    }
    default:
      return transcript;
  }
}

/** The last question with buttons, unless a message has been taken since. */
export function openQuestion(
  entries: ChatEntry[],
): Extract<ChatEntry, { type: 'message' | 'confirmation' }> | undefined {
  const entry = entries.findLast((each) => isTaken(each) || 'buttons' in each);
  return entry?.type === 'message' || entry?.type === 'confirmation' ? entry : undefined;
}

/** Whether a dropped message is still worth sending: none has been taken since, and it was not tried again. */
export function isResendable(entry: ChatEntry, entries: ChatEntry[]): boolean {
  const later = entries.filter(({ type, turn }) => type === 'user' && turn > entry.turn);
  return !later.some((each) => isTaken(each) || each.text === entry.text);
}

function isTaken({ type, notTaken }: ChatEntry): boolean {
  return type === 'user' && !notTaken;
}

/** Marks the turn's message. A visitor's error has the same words as the mark, and goes. */
function withDropped(entries: ChatEntry[], turn: number, notTaken: NotTaken): ChatEntry[] {
  return entries.flatMap((entry) => {
    if (entry.turn !== turn) return entry;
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
