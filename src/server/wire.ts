import type { TurnEvent } from '../engine/events.ts';

type Status = Extract<TurnEvent, { type: 'end' }>['status'];

/** All that a visitor sees of a conversation. */
export type VisitorEvent =
  /** The message that the turn answers, with its sender's id. A click is its button's title. */
  | { type: 'user'; id: string; text: string }
  | { type: 'message'; text: string; buttons?: string[]; sources?: string[] }
  /** The next message answers it. `buttons` are the bot's words for yes and no. */
  | { type: 'confirmation'; text: string; buttons: string[] }
  | { type: 'error'; text: string }
  | { type: 'end'; status: Status };

/**
 * Text of a running turn, to be appended to its message number `index`. Drafts are not stored.
 * The turn's final events replace them all, and so does a draft of a later `attempt`.
 */
export interface Draft {
  type: 'draft';
  attempt: number;
  index: number;
  text: string;
}

/** An operator sees the turn's events whole, with the same `user` and `buttons` added. */
export type OperatorEvent =
  | Extract<VisitorEvent, { type: 'user' }>
  | Exclude<TurnEvent, { type: 'confirmation' | 'delta' | 'progress' }>
  | (Extract<TurnEvent, { type: 'confirmation' }> & { buttons: string[] });

/** `cursor` is where a stream can resume, and is the SSE `id`. */
export type WireEvent<Stored = VisitorEvent> = { turn: number } & (
  Draft | (Stored & { cursor: string })
);

/** A socket's answer to a frame that it did not accept. `id` is that message's id. */
export interface RefusedFrame {
  type: 'refused';
  id?: string;
  error: { code: string; message: string };
  /** In seconds. */
  retryAfter?: number;
}
