import type { TurnEvent } from '../../engine/events.ts';

export type ToolResult = Extract<TurnEvent, { type: 'tool_result' }>;

/** `unknown`: a crash cut the call short, and it was not made again. */
export function outcomeOf({ tool, error }: ToolResult): 'ok' | 'error' | 'unknown' {
  if (error === undefined) return 'ok';
  return error.startsWith(`The outcome of ${tool} is unknown`) ? 'unknown' : 'error';
}
