import { setTimeout as delay } from 'node:timers/promises';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Limits } from '../../program/settings.ts';
import type { McpAddress } from '../../program/tool.ts';
import { sendRequest } from '../../system/http.ts';
import { overLimit } from '../breach.ts';
import { mostMessageBytes, type Link } from './link.ts';

const LONGEST_FAREWELL_MS = 1000;
const BODILESS_STATUSES = [204, 205, 304];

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
    const { status, headers, body } = await sendRequest(target, {
      ...init,
      // A redirect would take the headers, and their secrets, to an address that no one named.
      redirect: 'error',
      maxBytes: mostMessageBytes(limits),
      // Without this, the SDK waits out the time limit for an answer whose stream has broken.
      onBodyError: ({ kind, message }) =>
        lose(
          kind === 'too-large' ? overLimit('output', limits) : `broke off its answer (${message})`,
        ),
    });
    if (status === 401 || status === 403) {
      lose(`refused the bot (HTTP ${status}). Check its "headers".`);
    }
    return new Response(BODILESS_STATUSES.includes(status) ? null : body, { status, headers });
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
