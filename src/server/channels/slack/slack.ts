import { parseJson, type JsonObject } from '../../../json/json.ts';
import { Refusal } from '../../refusals.ts';
import { textAt, valueAt } from '../payload.ts';
import { baseUrl, post, Unsent } from '../post.ts';
import type { Service } from '../service.ts';
import { hmac, isSameSecret } from '../signature.ts';
import { partsOf } from './parts.ts';
import { read } from './read.ts';

const OLDEST_SECONDS = 5 * 60;
const PASSING_ERRORS = [
  'ratelimited',
  'rate_limited',
  'internal_error',
  'fatal_error',
  'service_unavailable',
  'request_timeout',
];

export const slack: Service = {
  name: 'slack',
  read,
  partsOf,

  verify({ headers, body }, { signing_secret: secret }) {
    const timestamp = String(headers['x-slack-request-timestamp']);
    const signed = Buffer.concat([Buffer.from(`v0:${timestamp}:`), body]);
    if (!secret || !isSameSecret(headers['x-slack-signature'], `v0=${hmac(secret, signed)}`)) {
      const message = 'X-Slack-Signature is missing or wrong. Check "slack.signing_secret".';
      throw new Refusal(401, 'bad_signature', message);
    }
    if (!(Math.abs(Date.now() / 1000 - Number(timestamp)) <= OLDEST_SECONDS)) {
      const message = "The request's time is over five minutes off. Check the server's clock.";
      throw new Refusal(401, 'old_signature', message);
    }
  },

  send(part, address, { bot_token: token, incoming_webhook: webhook }) {
    // Slack fetches a link to preview it, and a model can be talked into putting secrets in one.
    const message = { ...part, unfurl_links: false, unfurl_media: false };
    if (token && 'channel' in address) return postMessage({ ...message, ...address }, token);
    return postToWebhook(message, webhook ?? '');
  },
};

function apiUrl(): string {
  return baseUrl('TROUPE_SLACK_URL', 'https://slack.com');
}

async function postMessage(message: JsonObject, token: string): Promise<void> {
  const { status, text } = await post(`${apiUrl()}/api/chat.postMessage`, message, token);
  const answer = parseJson(text);
  if (valueAt(answer, 'ok') === true) return;
  const error = textAt(answer, 'error') ?? String(status);
  throw new Unsent(`Slack answered ${error}.`, { isPassing: PASSING_ERRORS.includes(error) });
}

async function postToWebhook(message: JsonObject, url: string): Promise<void> {
  // A bot's config must not be able to aim the server at any other address.
  const base = baseUrl('TROUPE_SLACK_URL', 'https://hooks.slack.com');
  if (!url.startsWith(`${base}/`)) {
    throw new Unsent(`Set "slack.bot_token", or a "slack.incoming_webhook" under ${base}/.`);
  }
  const { status, text } = await post(url, message);
  if (status !== 200)
    throw new Unsent(`Slack answered ${/^\w{1,80}$/.test(text) ? text : status}.`);
}
