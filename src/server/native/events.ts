import type { TurnEvent } from '../../engine/events.ts';
import { phraseOf } from '../../language/phrases.ts';
import type { CompiledBot } from '../../program/bot.ts';
import type { TurnUpdate } from '../../runtime/durable/feed.ts';
import type { AnsweredTurn, StoredMessage } from '../../store/store.ts';
import type { ServerEvent } from '../http/sse.ts';
import { Refusal } from '../refusals.ts';
import type { Draft, OperatorEvent, VisitorEvent, WireEvent } from '../wire.ts';

export type ClientEvent = VisitorEvent | OperatorEvent;

export interface Viewer {
  bot: CompiledBot;
  isVisitor: boolean;
}

export interface BotMessage {
  text: string;
  buttons?: string[];
  sources?: string[];
  confirmation?: true;
}

/** The turn's events as the viewer may see them. A cursor is an index in this list. */
export function visibleEvents({ message, events }: AnsweredTurn, viewer: Viewer): ClientEvent[] {
  const see = viewer.isVisitor ? forVisitor : forOperator;
  return [...userEventOf(message), ...events.flatMap((event) => see(event, viewer.bot) ?? [])];
}

/** What the bot said among these events. */
export function botMessagesIn(events: ClientEvent[]): BotMessage[] {
  return events.flatMap((event): BotMessage[] => {
    if (event.type === 'confirmation') {
      return [{ text: event.text, buttons: event.buttons, confirmation: true }];
    }
    if (event.type !== 'message') return [];
    return [{ text: event.text, buttons: event.buttons, sources: event.sources }];
  });
}

function userEventOf({ id, input }: StoredMessage): ClientEvent[] {
  if (input.kind !== 'message') return [];
  const [, title] = /^\s*\/click:(.*)$/s.exec(input.text) ?? [];
  return [{ type: 'user', id, text: title?.trim() ?? input.text }];
}

/** Copies field by field, so that a field added to an event later can't reach a visitor by accident. */
function forVisitor(event: TurnEvent, bot: CompiledBot): ClientEvent | undefined {
  if (event.type === 'message') {
    return { type: 'message', text: event.text, buttons: event.buttons, sources: event.sources };
  }
  if (event.type === 'confirmation') {
    return { type: 'confirmation', text: event.text, buttons: yesAndNo(bot) };
  }
  if (event.type === 'error') return { type: 'error', text: phraseOf(bot, 'failed') };
  return event.type === 'end' ? { type: 'end', status: event.status } : undefined;
}

function forOperator(event: TurnEvent, bot: CompiledBot): ClientEvent | undefined {
  if (event.type === 'delta' || event.type === 'progress') return undefined;
  return event.type === 'confirmation' ? { ...event, buttons: yesAndNo(bot) } : event;
}

function yesAndNo(bot: CompiledBot): string[] {
  return [phraseOf(bot, 'yes'), phraseOf(bot, 'no')];
}

/** The last event that a client received: its turn, and its index among that turn's events. */
export interface Cursor {
  turn: number;
  index: number;
}

export function startOf(turn: number): Cursor {
  return { turn, index: -1 };
}

/** `3.1` is the second event of turn 3, and a bare `3` the whole of that turn. */
export function parseCursor(text: string): Cursor {
  const [, turn, index] = /^(\d{1,9})(?:\.(\d{1,9}))?$/.exec(text) ?? [];
  if (turn === undefined) {
    throw new Refusal(400, 'invalid_cursor', 'Resume from the cursor of an event, such as 3.1.');
  }
  if (index === undefined || Number(turn) === 0) return startOf(Number(turn) + 1);
  return { turn: Number(turn), index: Number(index) };
}

/** Yields each stored event after the cursor, once and in order, and the drafts of the running turn. */
export async function* wireEventsOf(
  updates: AsyncIterable<TurnUpdate>,
  viewer: Viewer,
  after: Cursor,
): AsyncGenerator<WireEvent<ClientEvent>> {
  const draftOf = createDraftMapper();
  for await (const update of updates) {
    const { turn } = update;
    if (update.kind === 'live') {
      const draft = draftOf(update);
      if (draft) yield { turn, ...draft };
      continue;
    }
    for (const [index, event] of visibleEvents(update, viewer).entries()) {
      if (turn > after.turn || index > after.index) {
        yield { turn, cursor: `${turn}.${index}`, ...event };
      }
    }
  }
}

/** A message that was not streamed is a draft too, so that "One moment" shows before a slow tool. */
function createDraftMapper(): (live: Extract<TurnUpdate, { kind: 'live' }>) => Draft | undefined {
  let at = { turn: 0, attempt: 0, index: 0, hasDeltas: false };
  return ({ turn, attempt, event }) => {
    if (turn !== at.turn || attempt !== at.attempt) {
      at = { turn, attempt, index: 0, hasDeltas: false };
    }
    if (event.type !== 'delta' && event.type !== 'message') return undefined;
    const { index, hasDeltas } = at;
    at.hasDeltas = event.type === 'delta';
    if (event.type === 'message') at.index += 1;
    if (event.type === 'message' && hasDeltas) return undefined;
    return { type: 'draft', attempt, index, text: event.text };
  };
}

export async function* serverEventsOf(
  events: AsyncIterable<WireEvent<ClientEvent>>,
): AsyncGenerator<ServerEvent> {
  for await (const event of events) {
    yield { id: event.type === 'draft' ? undefined : event.cursor, data: JSON.stringify(event) };
  }
}
