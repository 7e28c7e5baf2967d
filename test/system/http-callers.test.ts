// The rules that each user of the HTTP client keeps. Those of model calls are in models/failures.
import { describe, expect, test } from 'vitest';
import { modelFiles } from '../../src/models/local/hub.ts';
import { post } from '../../src/server/channels/post.ts';
import { readAll } from '../knowledge/sources/samples.ts';
import { quiet } from '../models/hub.ts';
import { folderWith } from '../support/folder.ts';
import { talkTo } from '../support/talk.ts';
import { serve } from '../tools/web-stand-ins.ts';

const redirectTo = (origin: string) =>
  serve(({ url }, response) => response.writeHead(307, { location: origin + url.pathname }).end());
const cutShort = (_, response) =>
  response.writeHead(200, { 'content-length': 99 }).write('half', () => response.destroy());

describe('a channel', () => {
  test('follows no redirect', async () => {
    const other = await serve((_, response) => response.end());
    const { origin } = await redirectTo(other.origin);
    expect(await post(origin, {}, 'token')).toEqual({ status: 307, text: '' });
    expect(other.requests).toEqual([]);
  });

  test.each([
    ['hangs up', (_, response) => response.destroy()],
    ['breaks off', cutShort],
  ])('tries again if the service %s, and does not name the address', async (_, answer) => {
    const { origin } = await serve(answer);
    await expect(post(`${origin}/secret`, {})).rejects.toMatchObject({
      message: 'The service was not reached (UND_ERR_SOCKET).',
    });
  });

  test('gives up on an answer that never ends', { timeout: 60_000 }, async () => {
    const { origin } = await serve((_, response) => response.write('.'));
    await expect(post(origin, {})).rejects.toThrow('The service was not reached (TimeoutError).');
  });
});

describe('a download of a model', () => {
  const download = (origin: string) =>
    modelFiles('a/b', { HF_ENDPOINT: origin, HF_TOKEN: 'key', TROUPE_HOME: folderWith() }, quiet);

  test('follows a redirect, and leaves the token behind', async () => {
    const files = await serve(({ url }, response) =>
      response.writeHead(url.pathname.includes('_data') ? 404 : 200).end('{}'),
    );
    const hub = await redirectTo(files.origin);
    expect(await download(hub.origin)).toMatchObject({ dtype: 'q8' });
    expect(hub.requests[0]!.headers.authorization).toBe('Bearer key');
    expect(files.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
  });

  test('is not tried again when the hub fails', async () => {
    const hub = await serve((_, response) => response.writeHead(503).end());
    await expect(download(hub.origin)).rejects.toThrow(`${hub.origin} failed (503). Try again.`);
    expect(hub.requests).toHaveLength(1);
  });
});

describe('an MCP server', () => {
  const warningFrom = async (url: string) => {
    const yaml = `
      allow: { net: true }
      mcp: { own: { url: "${url}", tools: [act] } }
      main: { steps: [call: act] }`;
    return (await talkTo(yaml)).bot.warnings[0]!.message;
  };

  test('may not redirect', async () => {
    const other = await serve((_, response) => response.end());
    const { origin } = await redirectTo(other.origin);
    expect(await warningFrom(origin)).toContain("can't be reached (unexpected redirect)");
    expect(other.requests).toEqual([]);
  });

  test('may not send a message without end', async () => {
    const { origin } = await serve((_, response) =>
      response.writeHead(200, { 'content-type': 'application/json' }).write(' '.repeat(9e6)),
    );
    expect(await warningFrom(origin)).toContain('output limit');
  });
});

test.each([
  ['stalls', (_, response) => response.write('.'), 'no answer for 4 seconds'],
  ['breaks off', cutShort, 'other side closed'],
  ['gives a status of its own', (_, response) => response.writeHead(999).end(), 'HTTP 999'],
])('a crawl names the cause when a site %s', { timeout: 30_000 }, async (_, answer, cause) => {
  const { origin } = await serve(answer);
  const options = { crawl: { depth: 0, pages: 1 }, cacheFolder: folderWith() };
  const { warnings } = await readAll({ kind: 'url', url: origin }, options);
  expect(warnings).toEqual([expect.stringContaining(`is out of reach (${cause})`)]);
});
