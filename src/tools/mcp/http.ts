import { setTimeout as delay } from 'node:timers/promises';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Limits } from '../../program/settings.ts';
import type { McpAddress } from '../../program/tool.ts';
import { overLimit } from '../breach.ts';
import { mostMessageBytes, reasonOf, type Link } from './link.ts';

const LONGEST_FAREWELL_MS = 1000;

export function linkOverHttp(
  { url, headers }: Extract<McpAddress, { kind: 'http' }>,
  limits: Limits,
): Link {
  let fault: string | undefined;
  const lose = (reason: string): void => {
    fault ??= reason;
    void transport.close();
  };

  const boundedFetch = async (target: string | URL, init?: RequestInit): Promise<Response> => {
    // The stream of a server's own news is optional, and an open one would keep Node alive.
    if (init?.method === 'GET') return new Response(null, { status: 405 });
    // A redirect would take the headers, and their secrets, to an address that no one named.
    const response = await fetch(target, { ...init, redirect: 'error' });
    if (response.status === 401 || response.status === 403) {
      lose(`refused the bot (HTTP ${response.status}). Check its "headers".`);
    }
    return response.body ? new Response(bounded(response.body, limits, lose), response) : response;
  };
  const transport = new StreamableHTTPClientTransport(new URL(url), {
    requestInit: { headers },
    fetch: boundedFetch,
  });

  return {
    transport,
    fault: () => fault,
    async end() {
      const farewell = transport.terminateSession().catch(() => undefined);
      await Promise.race([farewell, delay(LONGEST_FAREWELL_MS, undefined, { ref: false })]);
      await transport.close();
    },
  };
}

/** Left to itself, the SDK waits out the time limit for an answer whose stream has broken. */
function bounded(
  body: ReadableStream<Uint8Array>,
  limits: Limits,
  lose: (reason: string) => void,
): ReadableStream<Uint8Array> {
  const reader = body.getReader();
  let bytes = 0;
  return new ReadableStream({
    async pull(controller) {
      const { value } = await reader.read().catch((error: unknown) => {
        lose(`broke off its answer (${reasonOf(error)})`);
        throw error;
      });
      bytes += value?.length ?? 0;
      if (bytes > mostMessageBytes(limits)) lose(overLimit('output', limits));
      if (value) controller.enqueue(value);
      else controller.close();
    },
    cancel: (reason) => reader.cancel(reason),
  });
}
