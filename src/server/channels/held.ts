// A service may refuse a message that comes too long after the user's last. It is held for their next.
import type { Input } from '../../engine/turn.ts';
import type { JsonObject } from '../../json/json.ts';
import type { ChannelSettings } from '../../program/channels.ts';
import {
  isUsersTurn,
  meanwhileBefore,
  questionAfter,
  withoutBlindConsent,
  type Meanwhile,
} from '../../runtime/durable/meanwhile.ts';
import type { AnsweredTurn } from '../../store/store.ts';
import type { Channel, ChannelReply } from './channel.ts';
import { repliesFor, type ChannelConversation } from './replies.ts';

export interface ChannelPlace extends ChannelConversation {
  channel: Channel;
  settings: ChannelSettings;
}

/** What to send now for this turn. Undefined if it is held. */
export async function dueFor(
  answered: AnsweredTurn,
  place: ChannelPlace,
): Promise<{ replies: ChannelReply[]; envelope: JsonObject } | undefined> {
  const replies = await repliesFor(answered, place);
  const isAnswer = isUsersTurn(answered);
  if (!place.channel.envelope || (!isAnswer && replies.length === 0))
    return { replies, envelope: {} };
  const { last, since } = await heldBefore(answered.turn, place);
  const envelope = envelopeOf(answered, last, place);
  if (!envelope || !isAnswer) return envelope && { replies, envelope };

  const late: ChannelReply[] = [];
  for (const held of since) {
    const isOpen = questionAfter(held.events) === questionAfter(answered.events);
    const said = await repliesFor(held, place);
    late.push(...said.map((reply) => (isOpen ? reply : { ...reply, buttons: [] })));
  }
  return { replies: [...late, ...replies], envelope };
}

/** The input for a message that comes after this many answered turns. */
export async function inputAfter(
  answered: number,
  input: Input,
  place: ChannelPlace,
): Promise<Input> {
  if (!place.channel.envelope) return input;
  return withoutBlindConsent(input, await heldBefore(answered + 1, place));
}

/** It follows from the turns' times, so nothing more need be stored. */
async function heldBefore(turn: number, place: ChannelPlace): Promise<Meanwhile> {
  const { last, since } = await meanwhileBefore(place.store, place.key, turn);
  return { last, since: since.filter((each) => !envelopeOf(each, last, place)) };
}

function envelopeOf(
  answered: AnsweredTurn,
  last: AnsweredTurn | undefined,
  { channel, settings }: ChannelPlace,
): JsonObject | undefined {
  if (isUsersTurn(answered)) return channel.envelope?.({ kind: 'answer', delayMs: 0 }, settings);
  const kind = answered.message.input.kind === 'reply' ? 'person' : 'update';
  const delayMs = last ? answered.acceptedAt - last.acceptedAt : 0;
  return channel.envelope?.({ kind, delayMs }, settings);
}
