import { randomUUID } from 'node:crypto';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { UsageError, type Bot, type JsonObject, type State } from '../../index.ts';
import { isJsonObject } from '../../json/json.ts';
import { coerce, validationError } from '../../json/validate.ts';
import { printableLine } from '../../terminal/printable.ts';
import { awaitsYes, exchange, type AskUser, type Exchange } from './exchange.ts';
import type { Offer } from './offers.ts';

const MOST_CONVERSATIONS = 200;

/** Answers a client's calls, and keeps the conversations that were used last. */
export class Desk {
  readonly #bot: Bot;
  /** Oldest first. One that is being answered is not here, so no call can come between. */
  readonly #kept = new Map<string, { offer: Offer; state: State }>();

  constructor(bot: Bot) {
    this.#bot = bot;
  }

  /** Rejects with a `UsageError` on a call that can't be taken. */
  async answer(
    offer: Offer,
    given: JsonObject,
    caller: { askUser: AskUser; signal: AbortSignal },
  ): Promise<CallToolResult> {
    const { message, earlier, args } = readCall(offer, given);
    const kept = earlier === undefined ? undefined : this.#kept.get(earlier);
    if (earlier !== undefined && kept?.offer !== offer) {
      throw new UsageError(
        `${offer.name} has no such conversation, or is still answering in it. Leave out "conversation" to start anew.`,
      );
    }
    const id = earlier ?? randomUUID();
    const agent = offer.isWholeBot ? undefined : offer.agent;
    const conversation = this.#bot.conversation({ state: kept?.state, agent, args });
    this.#kept.delete(id);
    try {
      const done = await exchange(conversation, message, { ...caller, opens: offer.isWholeBot });
      // The caller's next message would answer an open confirmation.
      if (awaitsYes(conversation)) {
        throw new UsageError('A confirmation was left unanswered, so the conversation has ended.');
      }
      return resultOf(offer, id, done);
    } finally {
      conversation.close();
      if (!awaitsYes(conversation)) this.#kept.set(id, { offer, state: conversation.state });
      const [oldest = ''] = this.#kept.keys();
      if (this.#kept.size > MOST_CONVERSATIONS) this.#kept.delete(oldest);
    }
  }
}

function readCall(
  offer: Offer,
  given: JsonObject,
): { message: string; earlier: string | undefined; args: JsonObject } {
  const values = coerce(given, offer.inputSchema);
  const complaint = validationError(values, offer.inputSchema);
  const { message, conversation, ...rest } = isJsonObject(values) ? values : given;
  if (complaint !== undefined || typeof message !== 'string' || message.trim() === '') {
    throw new UsageError(`Wrong arguments for ${offer.name}: ${complaint ?? '"message" is empty'}`);
  }
  const args = Object.entries(rest).map(
    ([key, value]) => [offer.args.get(key) ?? key, value] as const,
  );
  const earlier = typeof conversation === 'string' && conversation ? conversation : undefined;
  return { message, earlier, args: Object.fromEntries(args) };
}

function resultOf({ agent }: Offer, id: string, { replies, unasked }: Exchange): CallToolResult {
  const events = replies.flatMap((reply) => reply.events);
  for (const event of events) {
    if (event.type === 'warning') process.stderr.write(`warning: ${printableLine(event.text)}\n`);
  }
  const messages = events.filter((event) => event.type === 'message');
  const endings = events.filter((event) => event.type === 'finish');
  const { status, error } = replies.at(-1) ?? {};
  const answer = {
    reply: messages.map(({ text }) => text).join('\n'),
    conversation: id,
    status,
    error,
    result: endings.findLast((event) => event.agent === agent)?.result,
    buttons: messages.at(-1)?.buttons,
    ...(unasked.length > 0 && {
      declined: `Only the user can confirm, and this client could not ask them, so this was declined: ${unasked.join('; ')}`,
    }),
  };
  return {
    content: [{ type: 'text', text: JSON.stringify(answer) }],
    structuredContent: answer,
    isError: status === 'failed',
  };
}
