import type { FastifyRequest } from 'fastify';
import { newState } from '../../engine/state.ts';
import { inputFor } from '../../runtime/input.ts';
import type { ConversationKey } from '../../store/store.ts';
import type { ServerContext } from '../context.ts';
import { Refusal } from '../refusals.ts';
import { follow, nameOf, newPlace, type Asking, type Place } from './bookmarks.ts';
import { digest, erase, read, write } from './records.ts';
import { transcriptOf } from './request.ts';

const RECEIPT_SECONDS = { keyed: 24 * 60 * 60, unkeyed: 15 * 60 };

export interface Hints {
  'x-conversation-id'?: string;
  'idempotency-key'?: string;
  'x-stainless-retry-count'?: string;
}

export interface Begun {
  key: ConversationKey;
  turn: number;
  place: Place;
  /** Lets the request be made afresh, for a turn that has done nothing. */
  release(): Promise<void>;
}

/** Finds or opens the request's conversation, and queues its turn, unless it has been queued. */
export async function begin(
  asking: Asking,
  request: FastifyRequest<{ Headers: Hints }>,
  context: ServerContext,
): Promise<Begun> {
  const { runtime, name, served, past, next, system } = asking;
  const input = inputFor(next.text, next.images);
  // The history's images are held to the same rule.
  for (const { images } of past) if (images.length > 0) inputFor('', images);

  const { place, receipt } = await placeFor(asking, request.headers);
  const key = { bot: name, id: place.conversation };
  const release = async (): Promise<void> => {
    for (const record of [receipt, place.reservation]) if (record) await erase(runtime, record);
  };
  try {
    const state = place.copy ?? {
      ...newState(''),
      transcript: transcriptOf(past, served.bot.start),
    };
    if (!place.reservation) await context.open(key, { state });
    const message = { id: place.message, input, ...(system !== '' && { system }) };
    return { key, turn: await context.accept(key, message, request), place, release };
  } catch (error) {
    if (error instanceof Refusal && error.status < 500 && place.isFirst) await release();
    throw error;
  }
}

/** A receipt leads a retry to its first attempt's turn. It takes some sign of who is asking. */
async function placeFor(asking: Asking, hints: Hints): Promise<{ place: Place; receipt?: string }> {
  const { runtime, past, next, user } = asking;
  const { 'x-conversation-id': named, 'idempotency-key': given } = hints;
  const place: Place =
    named === undefined
      ? ((await follow(asking)) ?? newPlace())
      : { ...newPlace(), conversation: named, isNamed: true };
  if (place.reservation || (given ?? named ?? user) === undefined) return { place };

  const receipt = digest('receipt', given, named, nameOf(asking, [...past, next]));
  const isRetry = Number(hints['x-stainless-retry-count']) > 0;
  if (given === undefined && !isRetry) await erase(runtime, receipt);
  const { conversation, message, learnt } = place;
  const seconds = given === undefined ? RECEIPT_SECONDS.unkeyed : RECEIPT_SECONDS.keyed;
  if (await write(runtime, receipt, { conversation, message, learnt }, { idleSeconds: seconds })) {
    return { place, receipt };
  }
  return { place: { ...place, isFirst: false, ...(await read(runtime, receipt)) }, receipt };
}
