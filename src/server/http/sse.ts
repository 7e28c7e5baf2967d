import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import type { FastifyReply } from 'fastify';
import { withAnySignal } from '../../runtime/signals.ts';
import { refusalFor } from '../refusals.ts';

/** Proxies close a connection that has been silent for a minute or so. */
export const KEEP_ALIVE_MS = 15_000;
/** A client that reads nothing for this long is disconnected. It can resume. */
export const WRITE_TIMEOUT_MS = 10_000;

export interface ServerEvent {
  id?: string;
  /** One line. */
  data: string;
}

/** Answers with server-sent events, until they end or the signal aborts. */
export async function sendEvents(
  reply: FastifyReply,
  events: AsyncIterable<ServerEvent>,
  signal: AbortSignal,
): Promise<void> {
  const response = reply.hijack().raw;
  for (const [name, value] of Object.entries(reply.getHeaders())) {
    if (value !== undefined) response.setHeader(name, value);
  }
  response.writeHead(200, {
    'content-type': 'text/event-stream; charset=utf-8',
    'x-accel-buffering': 'no',
  });
  response.write(': open\n\n');
  const keepAlive = setInterval(() => response.write(':\n\n'), KEEP_ALIVE_MS);
  try {
    for await (const { id, data: whole } of events) {
      const data = reply.request.filter?.(whole) ?? whole;
      const hasRoom = response.write(`${id === undefined ? '' : `id: ${id}\n`}data: ${data}\n\n`);
      if (!hasRoom && !(await drainsInTime(response, signal))) return void response.destroy();
    }
    response.end();
  } catch (error) {
    refusalFor(error, reply.request);
    response.destroy();
  } finally {
    clearInterval(keepAlive);
  }
}

function drainsInTime(response: ServerResponse, ended: AbortSignal): Promise<boolean> {
  return withAnySignal([AbortSignal.timeout(WRITE_TIMEOUT_MS), ended], (signal) =>
    once(response, 'drain', { signal }).then(
      () => true,
      () => false,
    ),
  );
}
