import type { TurnEvent } from '../index.ts';
import { notice, type Entry, type EventOf, type TraceEvent } from './entry.ts';

/** What the chat has shown, and what is still under way. */
export interface Transcript {
  entries: Entry[];
  /** A confirmation and what followed it, kept back until the user stops typing. */
  held: Entry[];
  /** The agent whose name heads the latest entries. */
  speaker?: string;
  /** The message that is being written. */
  streamed: string;
  running: EventOf<'tool_call'>[];
  /** Of slow work, such as indexing. */
  progress?: EventOf<'progress'>;
  offer?: Offer;
  /** Between a turn's first event and its last, whether the user or a timer began it. */
  isMidTurn: boolean;
  isTracing: boolean;
  /** Of the latest turn. */
  trace: TraceEvent[];
}

/** What the bot's last words gave the user to choose from. */
export type Offer =
  { type: 'buttons'; titles: string[] } | { type: 'confirmation'; agent: string; text: string };

export const EMPTY_TRANSCRIPT: Transcript = {
  entries: [],
  held: [],
  streamed: '',
  running: [],
  isMidTurn: false,
  isTracing: false,
  trace: [],
};

export function append(transcript: Transcript, ...added: Entry[]): Transcript {
  const { entries, held } = transcript;
  return held.length > 0
    ? { ...transcript, held: [...held, ...added] }
    : { ...transcript, entries: [...entries, ...added] };
}

export function release(transcript: Transcript): Transcript {
  return append({ ...transcript, held: [] }, ...transcript.held);
}

export function beginTurn(transcript: Transcript): Transcript {
  return { ...transcript, speaker: undefined, offer: undefined, trace: [] };
}

export function withOffer(transcript: Transcript, offer: Offer | undefined): Transcript {
  if (offer?.type !== 'confirmation') return { ...transcript, offer };
  const headed = speaking(transcript, offer.agent);
  return { ...headed, offer, held: [...headed.held, { type: 'confirmation', text: offer.text }] };
}

export function record(transcript: Transcript, event: TurnEvent): Transcript {
  return { ...withEvent(transcript, event), isMidTurn: event.type !== 'end' };
}

function withEvent(transcript: Transcript, event: TurnEvent): Transcript {
  switch (event.type) {
    case 'delta': {
      const headed = speaking(transcript, event.agent);
      return { ...headed, streamed: headed.streamed + event.text };
    }
    case 'message': {
      const { agent, text, sources = [], buttons = [] } = event;
      const headed = speaking({ ...transcript, streamed: '' }, agent);
      const said = append(headed, { type: 'message', text, sources });
      return buttons.length > 0 ? withOffer(said, { type: 'buttons', titles: buttons }) : said;
    }
    case 'confirmation':
      return withOffer(transcript, event);
    case 'tool_call':
      return { ...speaking(transcript, event.agent), running: [...transcript.running, event] };
    case 'tool_result': {
      const { agent, id, tool } = event;
      const started = transcript.running.find((each) => each.id === id);
      const running = transcript.running.filter((each) => each !== started);
      const call = started ?? { type: 'tool_call', agent, id, tool, args: {} };
      return append({ ...transcript, running }, { type: 'tool', call, result: event });
    }
    case 'route':
    case 'arg':
    case 'finish':
    case 'prompt':
    case 'usage': {
      const noted = { ...transcript, trace: [...transcript.trace, event] };
      return transcript.isTracing ? append(noted, { type: 'trace', event }) : noted;
    }
    case 'step':
      return transcript;
    case 'progress':
      return { ...transcript, progress: event.done < event.total ? event : undefined };
    case 'warning':
      return append(transcript, notice(event.text, 'warning'));
    case 'error':
      return append(cutShort(transcript), notice(event.text, 'error'));
    case 'end':
      return {
        ...append(cutShort(transcript), { type: 'summary', end: event }),
        speaker: undefined,
      };
  }
}

function speaking(transcript: Transcript, agent: string): Transcript {
  if (transcript.speaker === agent) return transcript;
  return append({ ...transcript, speaker: agent }, { type: 'speaker', agent });
}

/** Keeps what the user has already seen of a message or a call that will not finish. */
export function cutShort(transcript: Transcript): Transcript {
  const { streamed, running } = transcript;
  const unfinished = running.map((call): Entry => ({ type: 'tool', call }));
  if (streamed.trim() !== '') unfinished.unshift({ type: 'message', text: streamed, sources: [] });
  return append(
    { ...transcript, streamed: '', running: [], progress: undefined, isMidTurn: false },
    ...unfinished,
  );
}
