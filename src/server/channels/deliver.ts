import { setTimeout as sleep } from 'node:timers/promises';
import { messageOfError } from '../../diagnostics/thrown.ts';
import { retryWhileUnavailable } from '../../runtime/durable/retry.ts';
import type { ConversationKey, Delivery, JobHandlers } from '../../store/store.ts';
import type { ServerContext } from '../context.ts';
import { Unsent } from './post.ts';
import { repliesOf } from './replies.ts';
import { SERVICES, settingsOf } from './services.ts';

const LONGEST_WAIT_MS = 60_000;

/** Sends each answered turn to its conversation's channel. It rejects in order to be run again. */
export function deliverWith(context: ServerContext): JobHandlers['deliver'] {
  const { store } = context.runtime;
  const giveUp = async (key: ConversationKey, turn: number, cause: string): Promise<void> => {
    context.log.error({ bot: key.bot, conversation: key.id, turn, cause }, 'reply not delivered');
    await store.delivered(key, turn, 'all');
  };

  return async (key, turn, { isLast }) => {
    let delivery = await store.undelivered(key);
    for (; delivery && delivery.turn < turn; delivery = await store.undelivered(key)) {
      if (!isLast) throw new Error(`Turn ${delivery.turn} is to be sent first.`);
      await giveUp(key, delivery.turn, 'It has held up a later turn for too long.');
    }
    if (delivery?.turn !== turn) return;
    try {
      await send(context, key, delivery);
    } catch (error) {
      if (isLast || (error instanceof Unsent && !error.isPassing)) {
        return giveUp(key, turn, messageOfError(error));
      }
      // The job's own backoff knows nothing of Retry-After.
      const waitMs = error instanceof Unsent ? Math.min(error.waitMs, LONGEST_WAIT_MS) : 0;
      await sleep(waitMs, undefined, { signal: context.signalOf() });
      throw error;
    }
  };
}

async function send(
  context: ServerContext,
  key: ConversationKey,
  delivery: Delivery,
): Promise<void> {
  const { turn, channel } = delivery;
  const served = context.bots.get(key.bot);
  const service = SERVICES.find(({ name }) => name === channel.name);
  // Another process may have them.
  if (!served || !service) throw new Error(`This server lacks the bot, or ${channel.name}.`);

  // To forget that a part has gone out is to send it twice.
  const record = (parts: number | 'all'): Promise<void> =>
    retryWhileUnavailable(
      () => context.runtime.store.delivered(key, turn, parts),
      context.signalOf(),
    );
  const parts = service.partsOf(repliesOf(delivery, served.bot));
  for (const [at, part] of parts.entries()) {
    if (at < delivery.parts) continue;
    await service.send(part, channel.address, settingsOf(service, served));
    if (at < parts.length - 1) await record(at + 1);
  }
  await record('all');
}
