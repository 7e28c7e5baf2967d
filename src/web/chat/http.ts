import { createParser } from 'eventsource-parser';

/** A line that carries nothing for this long, not even a heartbeat, is taken for dead. */
const SILENCE_MS = 60_000;

/** The server answered, and said no. */
export class Refused extends Error {
  readonly status: number;
  /** Missing if the answer is not Troupe's own, but a proxy's that can't reach it. */
  readonly code: string | undefined;
  /** In seconds, or 0 if the server didn't say. */
  readonly retryAfter: number;

  constructor({ status, headers }: Response, body: unknown) {
    super(`The server answered ${status}`);
    this.status = status;
    const error = body instanceof Object && 'error' in body ? body.error : undefined;
    this.code = error instanceof Object && 'code' in error ? String(error.code) : undefined;
    this.retryAfter = Number(headers.get('retry-after')) || 0;
  }

  /** Whether asking again would be of no use. */
  get isFinal(): boolean {
    if (this.status >= 500 || this.status === 429) return false;
    return this.code !== undefined || this.status === 413;
  }
}

interface Call {
  token: string | undefined;
  signal: AbortSignal;
}

export async function post(url: string, body: object, call: Call): Promise<unknown> {
  const line = watchLine(call.signal);
  try {
    const response = await fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...bearer(call.token) },
      body: JSON.stringify(body),
      signal: line.signal,
    });
    if (!response.ok) throw await refusalIn(response);
    return await response.json();
  } finally {
    line.close();
  }
}

/**
 * Reads server-sent events, since `EventSource` can't send a token. It reads only while the tab is
 * shown: over HTTP/1.1, all tabs together get six connections to a server.
 */
export async function listen(
  url: string,
  call: Call & { onOpen: () => void; onData: (data: unknown) => void },
): Promise<void> {
  while (document.hidden) {
    await new Promise((resolve) => addEventListener('visibilitychange', resolve, { once: true }));
  }
  const line = watchLine(call.signal);
  addEventListener('visibilitychange', line.close, { signal: line.signal });
  try {
    const response = await fetch(url, {
      headers: { accept: 'text/event-stream', ...bearer(call.token) },
      cache: 'no-store',
      signal: line.signal,
    });
    if (!response.ok || !response.body) throw await refusalIn(response);
    call.onOpen();
    const parser = createParser({ onEvent: ({ data }) => call.onData(JSON.parse(data)) });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      call.signal.throwIfAborted();
      line.heard();
      parser.feed(read.value);
    }
  } finally {
    line.close();
  }
}

/** To a page, a call that is refused for its origin looks like a server that is down. */
export async function isOriginRefused(server: string, signal: AbortSignal): Promise<boolean> {
  const line = watchLine(signal);
  try {
    const response = await fetch(`${server}/widget.js`, { signal: line.signal });
    return !response.ok && (await refusalIn(response)).code === 'origin_not_allowed';
  } catch {
    return false;
  } finally {
    line.close();
  }
}

/** Waits longer after each failure, and no longer once the network is back. */
export function backOff(failures: number): Promise<void> {
  const ms = Math.min(250 * 2 ** failures, 8000) * (0.5 + Math.random() / 2);
  return new Promise((resolve) => {
    const done = (): void => {
      removeEventListener('online', done);
      resolve();
    };
    addEventListener('online', done);
    setTimeout(done, ms);
  });
}

async function refusalIn(response: Response): Promise<Refused> {
  return new Refused(response, await response.json().catch(() => undefined));
}

function bearer(token: string | undefined): Record<string, string> {
  return token ? { authorization: `Bearer ${token}` } : {};
}

function watchLine(outer: AbortSignal): {
  signal: AbortSignal;
  heard: () => void;
  close: () => void;
} {
  outer.throwIfAborted();
  const line = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;
  const close = (): void => {
    clearTimeout(timer);
    outer.removeEventListener('abort', close);
    line.abort();
  };
  const heard = (): void => {
    clearTimeout(timer);
    timer = setTimeout(close, SILENCE_MS);
  };
  outer.addEventListener('abort', close);
  heard();
  return { signal: line.signal, heard, close };
}
