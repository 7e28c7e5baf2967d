import type { Draft, OperatorEvent, VisitorEvent, WireEvent } from '../../server/wire.ts';

export type KeptEvent = VisitorEvent | OperatorEvent;

export type Entry = Extract<VisitorEvent, { text: string }> & { cursor: string; turn: number };

export interface Transcript {
  entries: Entry[];
  /** The messages that are being written, by their index. */
  drafts: (Draft & { turn: number })[];
  /** The last turn that is answered. */
  answered: number;
}

export const emptyTranscript: Transcript = { entries: [], drafts: [], answered: 0 };

export function withEvent(transcript: Transcript, event: WireEvent<KeptEvent>): Transcript {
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

function withDraft(all: Transcript['drafts'], next: Draft & { turn: number }): typeof all {
  const drafts = all.filter(({ turn, attempt }) => turn === next.turn && attempt === next.attempt);
  if (!drafts.some(({ index }) => index === next.index)) return [...drafts, next];
  return drafts.map((each) =>
    each.index === next.index ? { ...each, text: each.text + next.text } : each,
  );
}
