import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { createParser } from 'eventsource-parser';
import { onTestFinished } from 'vitest';
import { WebSocket, type ClientOptions } from 'ws';
import { folderWith } from '../../support/folder.ts';
import { startProvider } from '../../support/provider.ts';
import { serve, type ServeOptions } from '../../support/serve.ts';

export const TOKEN = 'operator-5f1c9a7e03d2b846';
export const B = '/v1/bots/cafe/conversations';

const TABLES = `
book_table:
  type: flow agent
  args: [name, tier]
  steps:
    - bot: Inside or on the terrace?
      buttons: [Inside, Terrace]
    - user
    - if: the user clicks "Terrace"
      then:
        - bot: Bring a coat.
    - bot: You're booked.
`;

const WAITER = `
head_waiter:
  type: llm agent
  prompt: Recommend the soup.
`;

export function cafe(files: Record<string, string> = {}) {
  return `${folderWith(
    Object.fromEntries(
      Object.entries({ 'agents.yml': TABLES, ...files }).map(([name, it]) => [`cafe/${name}`, it]),
    ),
  )}/cafe`;
}

export async function serveCafe(options?: ServeOptions, files?: Record<string, string>) {
  const server = await serve(cafe(files), options);
  return { ...server, ...clientOf(server.url, options?.env?.TROUPE_TOKEN) };
}

/** A cafe whose model answers once it is told to. */
export async function serveSlowCafe({ args, env }: ServeOptions = {}) {
  const provider = await startProvider();
  let answer: (text: string) => void = () => {};
  const answered = new Promise<string>((resolve) => (answer = resolve));
  provider.respond(() => answered);
  const options = { args, env: { ...provider.env.openai, ...env } };
  return { ...(await serveCafe(options, { 'agents.yml': WAITER })), provider, answer };
}

type Headers = Record<string, string>;

export function clientOf(url: string, token?: string) {
  const own: Headers = token ? { authorization: `Bearer ${token}` } : {};

  /** Not `fetch`, which won't send another Host. A string goes as it stands. */
  async function open(method: string, path: string, body?: unknown, headers?: Headers) {
    const type = body === undefined ? {} : { 'content-type': 'application/json' };
    const sent = request(url + path, { method, headers: { ...own, ...type, ...headers } });
    sent.end(typeof body === 'object' ? JSON.stringify(body) : body);
    const [response] = await once(sent, 'response');
    onTestFinished(() => void sent.destroy());
    return response;
  }

  async function call(...args: Parameters<typeof open>) {
    const response = await open(...args);
    const body = JSON.parse((await text(response)) || 'null');
    return { status: response.statusCode, headers: response.headers, body };
  }

  async function stream(...args: Parameters<typeof open>) {
    const response = await open(...args);
    const events: ReturnType<typeof JSON.parse>[] = [];
    const parser = createParser({
      onEvent: ({ id, data }) => events.push({ ...JSON.parse(data), lastEventId: id }),
    });
    response.setEncoding('utf8').on('data', (piece: string) => parser.feed(piece));
    response.on('error', () => {});
    const ended = new Promise((resolve) => response.once('end', resolve));
    return { events, ended, close: () => void response.destroy() };
  }

  /** Rejects with the status if the upgrade is refused. */
  async function socket(path: string, options?: ClientOptions) {
    const ws = new WebSocket(url + path, token ? [`bearer.${token}`] : [], options);
    const events: ReturnType<typeof JSON.parse>[] = [];
    ws.on('message', (data: Buffer) => events.push(JSON.parse(data.toString())));
    const closed = new Promise((resolve) => ws.once('close', resolve));
    await once(ws, 'open');
    onTestFinished(() => ws.terminate());
    return { ws, events, closed, send: (frame: object) => ws.send(JSON.stringify(frame)) };
  }

  return { call, stream, socket };
}

export function endsIn(events: { type: string }[]) {
  return events.filter(({ type }) => type === 'end').length;
}
