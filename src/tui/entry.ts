import type { TurnEvent } from '../index.ts';

export type EventOf<Type extends TurnEvent['type']> = Extract<TurnEvent, { type: Type }>;

/** One finished piece of the chat. Its text is as it came: the view makes it printable. */
export type Entry =
  | { type: 'banner'; name: string; model: string | undefined }
  | { type: 'user'; text: string }
  | { type: 'speaker'; agent: string }
  | { type: 'message'; text: string; sources: string[] }
  | { type: 'tool'; call: EventOf<'tool_call'>; result?: EventOf<'tool_result'> }
  | { type: 'confirmation'; text: string }
  | { type: 'trace'; event: TraceEvent }
  | { type: 'summary'; end: EventOf<'end'> }
  | { type: 'notice'; tone: 'info' | 'warning' | 'error'; text: string }
  | { type: 'diagnostics'; frames: string }
  | { type: 'report'; title: string; rows: [label: string, text: string][] }
  | { type: 'unfolded'; title: string; text: string };

/** The events that only `/trace` shows. */
export type TraceEvent = EventOf<'route' | 'arg' | 'finish' | 'prompt' | 'usage'>;

export function notice(text: string, tone: 'info' | 'warning' | 'error' = 'info'): Entry {
  return { type: 'notice', tone, text };
}
