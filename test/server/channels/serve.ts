import { createHmac } from 'node:crypto';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { folderWith } from '../../support/folder.ts';
import { serve } from '../../support/serve.ts';
import { BOT_TOKEN, HOOK, PAGE_TOKEN, startServices } from './stand-in.ts';

export const OPERATOR_TOKEN = 'token-of-the-operator-that-no-service-has';
export const SECRET = 'secret-of-the-app';

export const CONFIG = `
slack: { signing_secret: "\${env.APP_SECRET}", bot_token: "\${env.BOT_TOKEN}" }
facebook: { secret: "\${env.APP_SECRET}", verify_token: 1234, page_access_token: "\${env.PAGE_TOKEN}" }`;

export const PARROT = `
main:
  steps:
    - label: again
    - user
    - bot: \${_user_input}
    - next: again`;

/** Serves each bot under its name, with both services stood in for. */
export async function serveInChannels(
  bots: Record<string, Record<string, string>>,
  args: string[] = [],
  env: Record<string, string> = {},
) {
  const services = await startServices();
  const root = folderWith(
    Object.fromEntries(
      Object.entries(bots).flatMap(([bot, files]) =>
        Object.entries({ 'config.yml': CONFIG, ...files }).map(([name, text]) => [
          `${bot}/${name}`,
          text,
        ]),
      ),
    ),
  );
  const server = await serve(
    Object.keys(bots).map((bot) => join(root, bot)),
    {
      args: ['--store', join(root, 'store.db'), ...args],
      env: {
        TROUPE_SLACK_URL: services.url,
        TROUPE_FACEBOOK_URL: services.url,
        TROUPE_TOKEN: OPERATOR_TOKEN,
        APP_SECRET: SECRET,
        HOOK: services.url + HOOK,
        BOT_TOKEN,
        PAGE_TOKEN,
        ...env,
      },
    },
  );

  const sign = (signed: string, secret = SECRET) =>
    createHmac('sha256', secret).update(signed).digest('hex');
  const post = (path: string, body: string, headers: Record<string, string>) =>
    fetch(`${server.url}/v1/${path}`, {
      method: 'POST',
      body,
      headers: { 'content-type': 'application/json', ...headers },
    });
  let seen = 0;
  return {
    ...services,
    server,
    root,
    slack(bot: string, payload: object, { age = 0, secret = SECRET } = {}) {
      const isForm = 'actions' in payload;
      // Spaced, so that a signature over JSON that was written again would differ.
      const json = JSON.stringify(payload, null, 1);
      const body = isForm ? String(new URLSearchParams({ payload: json })) : json;
      const time = String(Math.floor(Date.now() / 1000) - age);
      return post(`slack/webhook/${bot}`, body, {
        'x-slack-request-timestamp': time,
        'x-slack-signature': `v0=${sign(`v0:${time}:${body}`, secret)}`,
        ...(isForm && { 'content-type': 'application/x-www-form-urlencoded' }),
      });
    },
    messenger(bot: string, messaging: unknown[], secret = SECRET) {
      const body = JSON.stringify({ object: 'page', entry: [{ id: 'P1', messaging }] }, null, 1);
      return post(`facebook/webhook/${bot}`, body, {
        'x-hub-signature-256': `sha256=${sign(body, secret)}`,
      });
    },
    /** Waits for so many more messages, and gives all that have come since it was last asked. */
    async next(count = 1) {
      await vi.waitFor(
        () => expect(services.sent.length).toBeGreaterThanOrEqual(seen + count),
        30_000,
      );
      return services.sent.slice(seen, (seen = services.sent.length));
    },
  };
}

let clock = 0;

export function slackEvent(text: string, more: object = {}) {
  const event = { type: 'message', user: 'U1', channel: 'D1', ts: `1.${++clock}`, text, ...more };
  return { type: 'event_callback', authorizations: [{ user_id: 'UBOT' }], event };
}

export function slackPress(value: string, user = 'U1') {
  return {
    type: 'block_actions',
    user: { id: user },
    channel: { id: 'D1' },
    message: { ts: '1.0' },
    actions: [{ type: 'button', value, action_ts: `2.${++clock}` }],
  };
}

export function messengerEvent(text: string, more: object = {}) {
  return { sender: { id: '7' }, timestamp: ++clock, message: { mid: `m${clock}`, text, ...more } };
}

export const textsOf = (sent: { text: string }[]) => sent.map(({ text }) => text);
