import { randomUUID } from 'node:crypto';
import type { WebSocket } from '@fastify/websocket';
import type { FastifyRequest } from 'fastify';
import { inputFor } from '../../runtime/input.ts';
import type { ConversationKey } from '../../store/store.ts';
import type { ServerContext } from '../context.ts';
import { CLOSE, relayFrames } from '../http/socket.ts';
import { refusalFor } from '../refusals.ts';
import { failureIn, isSpoken } from '../spoken.ts';

/** Each frame is one message, as plain text. So a refusal or a failure is told in words too. */
export async function chatOver(
  socket: WebSocket,
  key: ConversationKey,
  request: FastifyRequest,
  context: ServerContext,
): Promise<void> {
  const opened = context.open(key);

  async function* frames(): AsyncGenerator<string> {
    await opened;
    for await (const update of context.runtime.follow(key, 0, context.signalOf(request))) {
      if (update.kind !== 'answered') continue;
      for (const { text } of update.events.filter(isSpoken)) yield text;
      const failure = failureIn(update.events);
      if (failure) yield failure.message;
    }
  }

  await relayFrames(socket, frames(), async (text) => {
    try {
      await opened;
      await context.accept(key, { id: randomUUID(), input: inputFor(text) }, request);
      return undefined;
    } catch (error) {
      return refusalFor(error, request).message;
    }
  });
  socket.close(CLOSE.goingAway);
}
