import type { IncomingHttpHeaders } from 'node:http';
import type { ChannelName, ChannelSettings } from '../../compiler/setup/channels.ts';
import type { Input } from '../../engine/scheduler/run-turn.ts';
import type { JsonObject } from '../../json/json.ts';

/** What is particular to one messaging service. To add one, write it and list it in `services.ts`. */
export interface Service {
  /** Its section of the config, its place in the webhook's path, and its name in the store. */
  name: ChannelName;
  /** Answers a GET by which the service tries the webhook out. */
  handshake?: (query: URLSearchParams, settings: ChannelSettings) => string;
  /** Throws a `Refusal` unless the service itself sent the request. */
  verify(request: Posted, settings: ChannelSettings): void;
  read(request: Posted, settings: ChannelSettings): Arrival[] | { challenge: string };
  /** The messages that carry a turn's replies. The same replies must give the same parts. */
  partsOf(replies: Reply[]): JsonObject[];
  /** Rejects with an `Unsent`. */
  send(part: JsonObject, address: JsonObject, settings: ChannelSettings): Promise<void>;
}

export interface Posted {
  headers: IncomingHttpHeaders;
  body: Buffer;
}

/** One thing that a user did. */
export interface Arrival {
  /** Names the user and the place, among the service's conversations. */
  conversation: string;
  address: JsonObject;
  /** The same whenever the service repeats it. */
  id: string;
  input: Input | { kind: 'button'; value: string };
  /** It was not said to the bot, so it counts only in a conversation that has begun. */
  isOverheard?: boolean;
}

export interface Reply {
  text: string;
  /** Otherwise every character is to be shown as it stands. */
  isMarkdown: boolean;
  sources: string[];
  buttons: Button[];
}

export interface Button {
  title: string;
  /** Comes back when it is pressed. */
  value: string;
}
