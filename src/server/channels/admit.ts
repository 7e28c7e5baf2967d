import { createHash } from 'node:crypto';
import type { FastifyRequest } from 'fastify';
import { inputFor } from '../../runtime/input.ts';
import type { ConversationKey, StoredMessage } from '../../store/store.ts';
import type { ServerContext } from '../context.ts';
import { repliesOf, turnOfButton } from './replies.ts';
import type { Arrival, Service } from './service.ts';

/** How far back a button's turn is looked for, past turns in which nothing happened. */
const MOST_TURNS_SINCE = 100;

/** Stores what a user did as a turn of their conversation. It does not wait for the answer. */
export async function admit(
  context: ServerContext,
  { bot, service, request }: { bot: string; service: Service; request: FastifyRequest },
  { conversation, address, id, input, isOverheard }: Arrival,
): Promise<void> {
  const key = { bot, id: `${service.name}:${conversation}` };
  if (!(await context.runtime.store.get(key))) {
    if (isOverheard) return;
    await context.open(key, { channel: { name: service.name, address } });
  }
  const content = input.kind === 'button' ? await pressing(context, key, input.value) : { input };
  // A service's ids have no stated length, and the store's have.
  const digest = createHash('sha256').update(id).digest('base64url');
  await context.accept(key, { id: digest, ...content }, request);
}

/** A button answers only the last thing that the bot said. Any other runs no step. */
async function pressing(
  context: ServerContext,
  key: ConversationKey,
  value: string,
): Promise<Omit<StoredMessage, 'id'>> {
  const { store } = context.runtime;
  // Read first, so that any turn which the next read misses makes `asOf` fail.
  const conversation = await store.get(key);
  const turns = await store.answered(key, (turnOfButton(value) ?? 1) - 1, MOST_TURNS_SINCE);
  const last = turns?.findLast(({ events }) => events.length > 0);
  const isWhole = turns !== undefined && turns.length < MOST_TURNS_SINCE;
  const offered = last && isWhole ? repliesOf(last, context.botNamed(key.bot).bot) : [];
  const button = offered.flatMap(({ buttons }) => buttons).find((each) => each.value === value);
  return button && conversation
    ? { input: inputFor(`/click: ${button.title}`), asOf: conversation.state.turns }
    : { input: inputFor('/click: an old button'), asOf: -1 };
}
