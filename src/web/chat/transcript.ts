import type { Draft, OperatorEvent, VisitorEvent, WireEvent } from '../../server/wire.ts';

export type StoredEvent = VisitorEvent | OperatorEvent;

export type ChatEntry = Extract<VisitorEvent, { text: string }> & { cursor: string; turn: number };

export interface ChatTranscript {
  entries: ChatEntry[];
  /** The messages that are being written, by their index. */
  drafts: (Draft & { turn: number })[];
  /** The last turn that is answered. */
  answered: number;
}

export const emptyTranscript: ChatTranscript = { entries: [], drafts: [], answered: 0 };

export function withEvent(
  transcript: ChatTranscript,
  event: WireEvent<StoredEvent>,
): ChatTranscript {
  switch (event.type) {
    case 'draft':
      return { ...transcript, drafts: withDraft(transcript.drafts, event) };
    case 'user':
      return { ...transcript, entries: [...transcript.entries, event] };
    case 'message':
    case 'confirmation':
    case 'error':
      return { ...transcript, entries: [...transcript.entries, event], drafts: [] };
    case 'end':
      return { ...transcript, drafts: [], answered: event.turn };
    default:
      return transcript;
  }
}

function withDraft(all: ChatTranscript['drafts'], next: Draft & { turn: number }): typeof all {
  const drafts = all.filter(({ turn, attempt }) => turn === next.turn && attempt === next.attempt);
  if (!drafts.some(({ index }) => index === next.index)) return [...drafts, next];
  return drafts.map((each) =>
    each.index === next.index ? { ...each, text: each.text + next.text } : each,
  );
}
