import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { relayFrames } from '../../src/server/http/socket.ts';
import { WRITE_TIMEOUT_MS } from '../../src/server/http/sse.ts';

test('a socket whose client has stopped reading is dropped', async () => {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const address = server.address();
  const sockets = new WebSocketServer({ server });
  const client = new WebSocket(`ws://127.0.0.1:${typeof address === 'object' && address?.port}`);
  onTestFinished(() => {
    vi.useRealTimers();
    client.terminate();
    server.close();
  });
  const [[socket]] = await Promise.all([once(sockets, 'connection'), once(client, 'open')]);
  client.pause();

  async function* moreThanTheNetworkHolds() {
    yield await Promise.resolve('x'.repeat(32 * 1024 * 1024));
  }
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const talk = relayFrames(socket, moreThanTheNetworkHolds(), () => Promise.resolve(undefined));
  await vi.advanceTimersByTimeAsync(WRITE_TIMEOUT_MS);
  await talk;
  expect(socket.readyState).not.toBe(WebSocket.OPEN);
});
