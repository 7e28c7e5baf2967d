import { getEventListeners } from 'node:events';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { sendRequest } from '../../src/system/http.ts';
import { serve } from '../tools/web-stand-ins.ts';

/** Its listeners, and the signals that Node keeps for `AbortSignal.any`. */
function heldBy(signal: AbortSignal): unknown[] {
  const fields = Reflect.ownKeys(signal).map((key) => Reflect.get(signal, key));
  const sets = fields.filter((field) => field?.[Symbol.toStringTag] === 'Set');
  return [...getEventListeners(signal, 'abort'), ...sets.flatMap((set) => [...set])];
}

test('a long-lived signal keeps nothing of a request, however that ends', async () => {
  const { origin } = await serve(({ url }, response) =>
    url.pathname === '/drop' ? response.destroy() : response.end('hello'),
  );
  const { signal } = new AbortController();
  const send = (path: string, maxBytes?: number) =>
    sendRequest(origin + path, { redirect: 'error', signal, maxBytes });

  expect(await text((await send('/')).body)).toBe('hello');
  await (await send('/')).body.cancel();
  await expect(text((await send('/', 1)).body)).rejects.toMatchObject({ kind: 'too-large' });
  await expect(send('/drop')).rejects.toMatchObject({ kind: 'unreachable' });
  expect(heldBy(signal)).toEqual([]);
});

test('a request fails with the reason of its signal, before it starts or in its body', async () => {
  const { origin } = await serve((_, response) => response.write('.'));
  const stop = new AbortController();
  const send = () => sendRequest(origin, { redirect: 'error', signal: stop.signal });
  const { body } = await send();
  stop.abort(new Error('Enough.'));
  await expect(text(body)).rejects.toThrow('Enough.');
  await expect(send()).rejects.toThrow('Enough.');
});
