import type { IncomingHttpHeaders } from 'node:http';
import type { Input } from '../../engine/turn.ts';
import type { JsonObject } from '../../json/json.ts';
import type { Words } from '../../markdown/literal.ts';
import type { ChannelName, ChannelSettings } from '../../program/channels.ts';

/** What is particular to one messaging service. To add one, write it and list it in `channels.ts`. */
export interface Channel {
  /** Used in the config, in the webhook's path and in the store. */
  name: ChannelName;
  /** Answers the GET with which the service verifies the webhook. */
  handshake?: (query: URLSearchParams, settings: ChannelSettings) => string;
  /** Throws a `Refusal` unless the service itself sent the request. */
  verify(request: WebhookRequest, settings: ChannelSettings): void;
  /** With `isPrivate`, each message's `address` must be one that only its user can read. */
  parse(
    request: WebhookRequest,
    settings: ChannelSettings,
    isPrivate: boolean,
  ): InboundMessage[] | { challenge: string };
  /** The messages that carry a turn's replies. The same replies must give the same parts. */
  format(replies: ChannelReply[]): JsonObject[];
  /**
   * For a service that limits when a user may be written to: the fields that must go with each part.
   * Undefined if it is too late.
   */
  envelope?: (occasion: Occasion, settings: ChannelSettings) => JsonObject | undefined;
  /** Rejects with a `SendError`. */
  send(
    part: JsonObject,
    address: JsonObject,
    settings: ChannelSettings,
    envelope: JsonObject,
  ): Promise<void>;
}

/** Why a turn's messages are sent, and how long after the user's last message. */
export interface Occasion {
  kind: 'answer' | 'person' | 'update';
  delayMs: number;
}

export interface WebhookRequest {
  headers: IncomingHttpHeaders;
  body: Buffer;
}

/** A user's message or button press. */
export interface InboundMessage {
  /** Identifies the user and the thread. It is unique within the channel. */
  conversation: string;
  /** The service's id of whoever sent it. */
  user: string;
  address: JsonObject;
  /** The same whenever the service repeats it. */
  id: string;
  input: Input | { kind: 'button'; value: string };
  /** It does not mention the bot, so it can continue a conversation but not start one. */
  isUnaddressed?: boolean;
}

export interface ChannelReply extends Words {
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
