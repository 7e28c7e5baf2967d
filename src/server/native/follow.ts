import type { TurnUpdate } from '../../runtime/durable/feed.ts';
import type { ServerEvent } from '../http/sse.ts';
import { Refusal } from '../refusals.ts';
import type { Draft, WireEvent } from '../wire.ts';
import { eventsSeen, type SeenEvent, type Viewer } from './view.ts';

/** The last event that a client has had: its turn, and its place among that turn's events. */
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

/** Each kept event after the cursor, once and in order, and between turns the drafts of the next. */
export async function* wireEventsOf(
  updates: AsyncIterable<TurnUpdate>,
  viewer: Viewer,
  after: Cursor,
): AsyncGenerator<WireEvent<SeenEvent>> {
  const draftOf = drafter();
  for await (const update of updates) {
    const { turn } = update;
    if (update.kind === 'live') {
      const draft = draftOf(update);
      if (draft) yield { turn, ...draft };
      continue;
    }
    for (const [index, event] of eventsSeen(update, viewer).entries()) {
      if (turn > after.turn || index > after.index) {
        yield { turn, cursor: `${turn}.${index}`, ...event };
      }
    }
  }
}

/** A message that came whole is a draft too, so that "One moment" shows before a slow tool. */
function drafter(): (live: Extract<TurnUpdate, { kind: 'live' }>) => Draft | undefined {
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
  events: AsyncIterable<WireEvent<SeenEvent>>,
): AsyncGenerator<ServerEvent> {
  for await (const event of events) {
    yield { id: event.type === 'draft' ? undefined : event.cursor, data: JSON.stringify(event) };
  }
}
