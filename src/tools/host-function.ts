import type { ToolOutcome } from '../engine/ports.ts';
import type { JsonObject } from '../spec/json.ts';
import { toJson } from './to-json.ts';

export type HostFunction = (args: JsonObject, call: HostCall) => unknown;

interface HostCall {
  signal: AbortSignal;
  idempotencyKey: string;
}

/** Calls one of the host program's own functions. On an abort it stops waiting, and rejects. */
export async function callHostFunction(
  run: HostFunction,
  args: JsonObject,
  call: HostCall,
): Promise<ToolOutcome> {
  const settled = new AbortController();
  const aborted = new Promise<never>((_, reject) => {
    const onAbort = (): void => reject(new Error('interrupted'));
    call.signal.addEventListener('abort', onAbort, { signal: settled.signal });
  });
  try {
    // The arguments are part of the conversation's state, so the function gets a copy.
    const value: unknown = await Promise.race([aborted, run(structuredClone(args), call)]);
    return { ok: true, value: toJson(value), printed: '' };
  } finally {
    settled.abort();
  }
}
