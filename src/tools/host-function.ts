import type { ToolOutcome } from '../engine/ports.ts';
import type { JsonObject } from '../json/json.ts';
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
  // The signal is this call's own, so the listener goes when it does.
  const aborted = new Promise<never>((_, reject) => {
    call.signal.addEventListener('abort', () => reject(new Error('interrupted')));
  });
  // The arguments are part of the conversation's state, so the function gets a copy.
  const running = async (): Promise<unknown> => await run(structuredClone(args), call);
  return { ok: true, value: toJson(await Promise.race([aborted, running()])), printed: '' };
}
