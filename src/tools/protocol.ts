import { isJsonObject, parseJson, type Json, type JsonObject } from '../json/json.ts';

// A host reads requests from file descriptor 3 and writes replies to it, one JSON value a line.

/** A host's one argument, as JSON. */
export interface HostSettings {
  /** Code under `botFolder` is told that it lies at the same place under `dataFolder`. */
  botFolder: string;
  dataFolder: string;
  /** What the Python host is to refuse by itself, where the operating system won't. */
  guard?: { net: boolean; read: string[]; write: string[]; hidden: string[]; fixed: string[] };
}

/** Imports the file, and calls one of its functions if `call` is given. */
export interface HostRequest {
  file: string;
  call?: {
    name: string;
    args: JsonObject;
    /** For `f(a, b)`. */
    order?: string[];
    /** For a `tool({...})`: its export, and what `run` is told of the call. */
    definition?: { name: string; idempotencyKey: string };
    /** For a method: its class and fields. The reply's value is then `{ value, state }`. */
    instance?: { owner: string; state: JsonObject };
  };
}

/** The host prints `mark` just before it replies, which tells where a call's printing ends. */
export type MarkedRequest = HostRequest & { mark: string };

export type HostReply =
  | { value: Json }
  | {
      error: string;
      /** `tools.py:12`: the last line of the bot's own code that ran. */
      place: string;
      /** The errors behind it, with their codes and paths. */
      causes: string;
    };

/** Undefined for anything but a reply: tools run in the host, and can write what they like. */
export function parseReply(line: string): HostReply | undefined {
  const reply = parseJson(line);
  if (!isJsonObject(reply)) return undefined;
  const { value, error, place, causes } = reply;
  if (value !== undefined) return { value };
  if (typeof error !== 'string' || typeof place !== 'string' || typeof causes !== 'string') {
    return undefined;
  }
  return { error, place, causes };
}
