import type { WebSocket } from '@fastify/websocket';
import pLimit from 'p-limit';
import { KEEP_ALIVE_MS, WRITE_TIMEOUT_MS } from './sse.ts';

export const CLOSE = { normal: 1000, goingAway: 1001, policy: 1008 };

/**
 * Sends `frames` over a WebSocket until they end. `receive` gets the client's frames one
 * at a time. It never rejects, and may give a frame to answer with.
 */
export async function relayFrames(
  socket: WebSocket,
  frames: AsyncIterable<string>,
  receive: (frame: string) => Promise<string | undefined>,
): Promise<void> {
  const oneAtATime = pLimit(1);
  socket.on('message', (data: Buffer) => {
    // Backpressure: later frames wait in the network, not in this process's memory.
    socket.pause();
    void oneAtATime(async () => {
      const answer = await receive(data.toString());
      if (answer !== undefined) await send(socket, answer);
      if (oneAtATime.pendingCount === 0) socket.resume();
    });
  });
  keepAlive(socket);
  for await (const frame of frames) await send(socket, frame);
}

function send(socket: WebSocket, frame: string): Promise<void> {
  return new Promise((resolve) => {
    const tooSlow = setTimeout(() => socket.terminate(), WRITE_TIMEOUT_MS);
    socket.send(frame, () => {
      clearTimeout(tooSlow);
      resolve();
    });
  });
}

/** A peer that has vanished would otherwise count against the limit on streams for ever. */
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
