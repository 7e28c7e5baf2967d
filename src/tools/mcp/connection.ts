import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { Limits } from '../../program/settings.ts';

/** A way to one server. */
export interface Connection {
  transport: Transport;
  /** Why it broke, as the rest of a sentence about the server. */
  failure(): string | undefined;
  /** False if it must be made anew, though it works. */
  isCurrent?(): boolean;
  /** Lets go of all that it holds, and waits until that has gone. */
  end(): Promise<void>;
}

/** A list of tools is no call's output, and may be longer than a tight limit. */
const MIN_MESSAGE_BYTES = 8 * 1024 * 1024;

/** A message that grows past this is not read to its end. */
export function maxMessageBytes({ outputKb }: Limits): number {
  return Math.max(MIN_MESSAGE_BYTES, outputKb * 1024 * 4);
}

export function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return (error.cause instanceof Error && error.cause.message) || error.message;
}
