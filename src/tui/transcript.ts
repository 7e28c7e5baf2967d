import type { State, TurnEvent } from '../index.ts';
import { asWritten, type Words } from '../markdown/literal.ts';
import { sourceLines } from '../markdown/sources.ts';
import { briefingRows, escalationText, eventText, personLabel } from '../testing/desk-text.ts';
import { DESK_HINT } from '../testing/chat-desk.ts';

export type EventOf<Type extends TurnEvent['type']> = Extract<TurnEvent, { type: Type }>;

/** One finished piece of the chat. Its text is raw, and the view escapes it. */
export type ChatEntry =
  | { type: 'banner'; name: string; model: string | undefined }
  | { type: 'user'; text: string }
  | { type: 'speaker'; agent: string }
  | ({ type: 'message'; sources: string[] } & Words)
  | { type: 'tool'; call: EventOf<'tool_call'>; result?: EventOf<'tool_result'> }
  | { type: 'confirmation'; text: string }
  | { type: 'trace'; event: TraceEvent }
  | { type: 'summary'; end: EventOf<'end'> }
  | { type: 'notice'; tone: 'info' | 'warning' | 'error'; text: string }
  | { type: 'diagnostics'; frames: string }
  | { type: 'report'; title: string; rows: [label: string, text: string][] }
  | { type: 'unfolded'; title: string; text: string };

/** The events that `/trace` shows. A few of them are shown without it too. */
export type TraceEvent = EventOf<
  'reading' | 'route' | 'arg' | 'finish' | 'prompt' | 'usage' | 'session' | 'refusal' | 'guardrail'
>;

export function notice(text: string, tone: 'info' | 'warning' | 'error' = 'info'): ChatEntry {
  return { type: 'notice', tone, text };
}

/** What the chat has shown, and what is still under way. */
export interface Transcript {
  entries: ChatEntry[];
  /** A confirmation and what followed it, kept back until the user stops typing. */
  held: ChatEntry[];
  /** The input guardrails' verdicts, which wait for the message that they are about. */
  verdicts: ChatEntry[];
  /** The agent whose name heads the latest entries. */
  speaker?: string;
  /** The message that is being written. */
  streamed: string;
  running: EventOf<'tool_call'>[];
  /** The progress of slow work, such as indexing. */
  progress?: EventOf<'progress'>;
  choice?: PendingChoice;
  /** The last message, if it was dropped, and the title of the button that sends it again. */
  resend?: { title: string; message: UserMessage };
  /** Between a turn's first event and its last, whether the user or a timer began it. */
  isMidTurn: boolean;
  isTracing: boolean;
  /** The latest turn's trace events. */
  trace: TraceEvent[];
}

/** The buttons that the bot is waiting on. */
export interface PendingChoice {
  titles: string[];
  question: string | undefined;
  confirmation?: { agent: string; text: string };
}

/** `shown` differs from `text` for a click: it is the button's title. */
export interface UserMessage {
  text: string;
  shown?: string;
  /** The id of the question that it answers. */
  question?: string;
  /** It answers a sensitive question. */
  isSecret?: boolean;
}

export const EMPTY_TRANSCRIPT: Transcript = {
  entries: [],
  held: [],
  verdicts: [],
  streamed: '',
  running: [],
  isMidTurn: false,
  isTracing: false,
  trace: [],
};

export function append(transcript: Transcript, ...added: ChatEntry[]): Transcript {
  const { entries, held } = transcript;
  return held.length > 0
    ? { ...transcript, held: [...held, ...added] }
    : { ...transcript, entries: [...entries, ...added] };
}

export function releaseHeld(transcript: Transcript): Transcript {
  return append({ ...transcript, held: [] }, ...transcript.held);
}

export function beginTurn(transcript: Transcript): Transcript {
  return { ...transcript, speaker: undefined, choice: undefined, resend: undefined, trace: [] };
}

export function withChoice(transcript: Transcript, choice: PendingChoice | undefined): Transcript {
  if (!choice?.confirmation) return { ...transcript, choice };
  const { agent, text } = choice.confirmation;
  const headed = withSpeaker(transcript, agent);
  return { ...headed, choice, held: [...headed.held, { type: 'confirmation', text }] };
}

export function record(transcript: Transcript, event: TurnEvent): Transcript {
  return { ...withEvent(transcript, event), isMidTurn: event.type !== 'end' };
}

function withEvent(transcript: Transcript, event: TurnEvent): Transcript {
  switch (event.type) {
    case 'delta': {
      const headed = withSpeaker(transcript, event.agent);
      return { ...headed, streamed: headed.streamed + event.text };
    }
    case 'message': {
      const { agent, text, literal, buttons = [], question } = event;
      const words = event.author ? asWritten(text) : { text, literal };
      const sources = sourceLines(event.sources, event.sourceTitles);
      const headed = withSpeaker(
        { ...transcript, streamed: '' },
        event.author ? personLabel(event.author) : agent,
      );
      const said = append(headed, { type: 'message', ...words, sources });
      return buttons.length > 0 ? withChoice(said, { titles: buttons, question }) : said;
    }
    case 'confirmation': {
      const { buttons: titles = [], question } = event;
      return withChoice(transcript, { titles, question, confirmation: event });
    }
    case 'tool_call':
      return { ...withSpeaker(transcript, event.agent), running: [...transcript.running, event] };
    case 'tool_result': {
      const { agent, id, tool } = event;
      const started = transcript.running.find((each) => each.id === id);
      const running = transcript.running.filter((each) => each !== started);
      const call = started ?? { type: 'tool_call', agent, id, tool, args: {} };
      return append({ ...transcript, running }, { type: 'tool', call, result: event });
    }
    case 'reading':
    case 'route':
    case 'arg':
    case 'finish':
    case 'prompt':
    case 'usage':
    case 'session':
    case 'refusal':
    case 'guardrail':
      return withTrace(transcript, event);
    case 'input': {
      const said: ChatEntry = { type: 'user', text: keptAs(event) };
      return append({ ...transcript, verdicts: [] }, said, ...transcript.verdicts);
    }
    case 'step':
      return transcript;
    case 'escalation': {
      const told =
        event.status === 'waiting' ? briefing(event) : [notice(sentence(escalationText(event)))];
      return append({ ...transcript, speaker: undefined, choice: undefined }, ...told);
    }
    case 'event':
      return append({ ...transcript, speaker: undefined }, notice(sentence(eventText(event))));
    case 'progress':
      return { ...transcript, progress: event.done < event.total ? event : undefined };
    case 'warning':
      return append(transcript, notice(event.text, 'warning'));
    case 'error':
      return append(flushUnfinished(transcript), notice(event.text, 'error'));
    case 'end':
      return {
        ...append(flushUnfinished(transcript), { type: 'summary', end: event }),
        speaker: undefined,
      };
  }
}

/** What the staff would see of an escalation, and how to play them. */
export function briefing(escalation: Omit<NonNullable<State['escalation']>, 'since'>): ChatEntry[] {
  const title = escalation.person ? `With ${escalation.person}` : 'Waiting for a person';
  return [{ type: 'report', title, rows: briefingRows(escalation) }, notice(DESK_HINT)];
}

function sentence(text: string): string {
  return `${text.replace(/^(?:the|a|no) /, (word) => word.charAt(0).toUpperCase() + word.slice(1))}.`;
}

/** A message as the bot kept it, and a click by its title. */
export function keptAs({ text }: EventOf<'input'>): string {
  return text.replace(/^\/click: /, '');
}

function withTrace(transcript: Transcript, event: TraceEvent): Transcript {
  const noted = { ...transcript, trace: [...transcript.trace, event] };
  const isNotable =
    event.type === 'guardrail'
      ? event.verdict !== 'pass'
      : ['session', 'refusal'].includes(event.type);
  if (!transcript.isTracing && !isNotable) return noted;
  const entry: ChatEntry = { type: 'trace', event };
  return event.type === 'guardrail' && event.on === 'input'
    ? { ...noted, verdicts: [...noted.verdicts, entry] }
    : append(noted, entry);
}

function withSpeaker(transcript: Transcript, agent: string): Transcript {
  if (transcript.speaker === agent) return transcript;
  return append({ ...transcript, speaker: agent }, { type: 'speaker', agent });
}

/** Keeps what the user has already seen of a message or a call that will not finish. */
export function flushUnfinished(transcript: Transcript): Transcript {
  const { streamed, running, verdicts } = transcript;
  const unfinished = running.map((call): ChatEntry => ({ type: 'tool', call }));
  if (streamed.trim() !== '') unfinished.unshift({ type: 'message', text: streamed, sources: [] });
  return append(
    {
      ...transcript,
      streamed: '',
      running: [],
      verdicts: [],
      progress: undefined,
      isMidTurn: false,
    },
    ...verdicts,
    ...unfinished,
  );
}
