import { randomUUID } from 'node:crypto';
import type { WebSocket } from '@fastify/websocket';
import type { FastifyRequest } from 'fastify';
import pLimit from 'p-limit';
import { inputFor } from '../../runtime/input.ts';
import type { Key } from '../../store/store.ts';
import type { Context } from '../context.ts';
import { refusalFor } from '../refusals.ts';
import { failureIn, isSpoken } from '../spoken.ts';
import { KEEP_ALIVE_MS } from '../sse.ts';

const GOING_AWAY = 1001;

/** Each frame is one message, as plain text. So a refusal or a failure is told in words too. */
export async function chatOver(
  socket: WebSocket,
  key: Key,
  request: FastifyRequest,
  context: Context,
): Promise<void> {
  const send = (text: string): Promise<unknown> =>
    new Promise((resolve) => socket.send(text, resolve));
  const inTurn = pLimit(1);
  const opened = inTurn(() => context.open(key));

  async function take(text: string): Promise<void> {
    try {
      await context.accept(key, { id: randomUUID(), input: inputFor(text) }, request);
    } catch (error) {
      await send(refusalFor(error, request).message);
    }
    if (inTurn.pendingCount === 0) socket.resume();
  }
  socket.on('message', (data: Buffer) => {
    socket.pause();
    void inTurn(take, data.toString());
  });
  // A ping to a peer that has vanished fails in the end, and closes the socket.
  const pings = setInterval(() => socket.ping(), 2 * KEEP_ALIVE_MS);
  socket.once('close', () => clearInterval(pings));

  await opened;
  for await (const update of context.host.follow(key, 0, context.signalOf(request))) {
    if (update.kind !== 'answered') continue;
    for (const { text } of update.events.filter(isSpoken)) await send(text);
    const failure = failureIn(update.events);
    if (failure) await send(failure.message);
  }
  socket.close(GOING_AWAY);
}
