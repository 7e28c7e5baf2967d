// Webhooks that the server sends, as standardwebhooks.com specifies them.
import { createHmac } from 'node:crypto';
import { isOperatorInput } from '../engine/turn.ts';
import { UsageError } from '../runtime/errors.ts';
import { RetryLater } from '../store/errors.ts';
import type { AnsweredTurn, SendWebhook, Webhook } from '../store/store.ts';
import { faultOf, retryAfterMs, sendRequest } from '../system/http.ts';
import type { ServerContext } from './context.ts';
import { shownText } from './native/events.ts';
import type { ServeOptions } from './options.ts';

const PAYLOAD_VERSION = 1;
const TIMEOUT_MS = 15_000;
const GIVE_UP_MS = 3 * 24 * 60 * 60_000;
const KEY_BYTES = { least: 24, most: 64 };
const SECRET_REMEDY = 'Make one with: echo whsec_$(openssl rand -base64 32)';

export interface WebhookEndpoint {
  url: string;
  /** Each signs every request, so that a secret can be replaced without a gap. */
  keys: Buffer[];
}

/** Throws a `UsageError` if the address or the secret is unfit. Neither is quoted. */
export function webhookEndpointOf({ webhook, env }: ServeOptions): WebhookEndpoint | undefined {
  if (webhook === undefined) return undefined;
  const url = URL.canParse(webhook) ? new URL(webhook) : undefined;
  if (!url || !['http:', 'https:'].includes(url.protocol) || url.username || url.password) {
    throw new UsageError(
      '--webhook needs an address such as https://desk.example.com/troupe, with no user or password.',
    );
  }
  const secrets = env.TROUPE_WEBHOOK_SECRET?.match(/\S+/g);
  if (!secrets) {
    throw new UsageError(`--webhook needs TROUPE_WEBHOOK_SECRET to sign with. ${SECRET_REMEDY}`);
  }
  return { url: url.href, keys: secrets.map(keyOf) };
}

function keyOf(secret: string): Buffer {
  const base64 = secret.replace(/^whsec_/, '');
  const key = Buffer.from(base64, 'base64');
  const { least, most } = KEY_BYTES;
  const isWellFormed = base64 !== secret && key.toString('base64') === base64;
  if (isWellFormed && key.length >= least && key.length <= most) return key;
  throw new UsageError(
    `TROUPE_WEBHOOK_SECRET must be "whsec_" and then ${least} to ${most} random bytes in base64. ${SECRET_REMEDY}`,
  );
}

export function createWebhookSender(
  { url, keys }: WebhookEndpoint,
  context: ServerContext,
): SendWebhook {
  return async (webhook) => {
    const content = contentOf(webhook);
    if (!content) return;
    const { key, turn, queuedAt } = webhook;
    const { type, data } = content;
    const id = `msg_${webhook.id}`;
    const about = { bot: key.bot, conversation: key.id, turn: turn?.turn };
    const logged = { ...about, webhook: id, type };
    const giveUp = (cause: string): void =>
      context.log.error({ ...logged, cause }, 'webhook not delivered');
    const retry = (cause: string, waitMs = 0): never => {
      context.log.warn({ ...logged, cause }, 'webhook failed');
      throw new RetryLater(cause, waitMs);
    };
    if (Date.now() - queuedAt > GIVE_UP_MS) {
      giveUp('It has waited for three days.');
      return;
    }

    const body = JSON.stringify({
      version: PAYLOAD_VERSION,
      type,
      timestamp: new Date(queuedAt).toISOString(),
      data: { ...about, ...data },
    });
    const response = await sendRequest(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...signedHeaders(id, body, keys) },
      body,
      redirect: 'manual',
      timeoutMs: TIMEOUT_MS,
      signal: context.signalOf(),
    }).catch((error: unknown) => retry(`The endpoint was not reached (${faultOf(error)}).`));
    await response.body.cancel().catch(() => undefined);
    if (response.ok) return;
    const cause = `The endpoint answered ${response.status}.`;
    if (response.status === 410) giveUp(cause);
    else retry(cause, retryAfterMs(response.headers));
  };
}

function signedHeaders(id: string, body: string, keys: Buffer[]): Record<string, string> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signatures = keys.map(
    (key) =>
      `v1,${createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64')}`,
  );
  return {
    'webhook-id': id,
    'webhook-timestamp': timestamp,
    'webhook-signature': signatures.join(' '),
  };
}

/** Undefined for a message that has been erased. Fields are named one by one, because the payload is a contract. */
function contentOf({ notice, turn }: Webhook): { type: string; data: object } | undefined {
  const event = 'event' in notice ? turn?.events[notice.event] : undefined;
  switch (notice.kind) {
    case 'escalation': {
      const { status, queue, author } = notice;
      const { summary, tasks } = event?.type === 'escalation' && 'summary' in event ? event : {};
      const data = { id: operatorsId(turn), queue, author, summary, tasks };
      return { type: `escalation.${status}`, data };
    }
    case 'customer': {
      if (turn?.message.input.kind !== 'message') return undefined;
      const { id, input } = turn.message;
      const data = { id, text: shownText(input.text), images: input.images };
      return { type: 'message.customer', data };
    }
    case 'person': {
      if (event?.type !== 'message') return undefined;
      const data = { id: operatorsId(turn), author: event.author, text: event.text };
      return { type: 'message.person', data };
    }
    case 'task': {
      const { id, agent, outcome, step } = notice.task;
      return { type: `task.${outcome}`, data: { task: id, agent, step } };
    }
  }
}

/** The id of the person's request that caused the turn. A customer's id must not pass for one. */
function operatorsId(turn: AnsweredTurn | undefined): string | undefined {
  const { id, input } = turn?.message ?? {};
  return input && isOperatorInput(input) && input.kind !== 'event' ? id : undefined;
}
