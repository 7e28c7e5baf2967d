import type { WebSocket } from '@fastify/websocket';
import type { FastifyRequest } from 'fastify';
import { isJsonObject, parseJson, type Json } from '../spec/json.ts';
import type { Context } from './context.ts';
import { refusalFor } from './refusals.ts';
import { KEEP_ALIVE_MS, SLOWEST_READER_MS } from './sse.ts';
import type { RefusedFrame } from './wire.ts';

const CLOSE = { normal: 1000, goingAway: 1001 };

interface Sides {
  /** The socket closes when they end. */
  events: AsyncIterable<object>;
  /** Gets each frame in order, undefined if it is not JSON. What it throws is told to the client. */
  receive: (frame: Json | undefined) => Promise<void>;
}

/** Holds a conversation over a WebSocket, in frames of JSON. */
export async function converse(
  socket: WebSocket,
  request: FastifyRequest,
  context: Context,
  { events, receive }: Sides,
): Promise<void> {
  async function take(frame: Json | undefined): Promise<void> {
    try {
      context.count(request);
      await receive(frame);
    } catch (error) {
      const { code, message, retryAfter } = refusalFor(error, request);
      const id = isJsonObject(frame) && typeof frame.id === 'string' ? frame.id : undefined;
      const refused: RefusedFrame = { type: 'refused', id, error: { code, message }, retryAfter };
      await send(socket, refused);
    }
  }

  let taken = Promise.resolve();
  socket.on('message', (data: Buffer) => {
    // Frames that wait do so in the network, not in this process's memory.
    socket.pause();
    const mine = taken.then(async () => {
      await take(parseJson(data.toString()));
      if (taken === mine) socket.resume();
    });
    taken = mine;
  });
  keepAlive(socket);
  for await (const event of events) await send(socket, event);
  socket.close(context.isDraining ? CLOSE.goingAway : CLOSE.normal);
}

function send(socket: WebSocket, frame: object): Promise<void> {
  return new Promise((resolve) => {
    const tooSlow = setTimeout(() => socket.terminate(), SLOWEST_READER_MS);
    socket.send(JSON.stringify(frame), () => {
      clearTimeout(tooSlow);
      resolve();
    });
  });
}

/** A peer that has vanished would otherwise hold its place among the streams for ever. */
function keepAlive(socket: WebSocket): void {
  let hasAnswered = true;
  socket.on('pong', () => (hasAnswered = true));
  const timer = setInterval(() => {
    if (hasAnswered) socket.ping();
    else socket.terminate();
    hasAnswered = false;
  }, 2 * KEEP_ALIVE_MS);
  socket.once('close', () => clearInterval(timer));
}
