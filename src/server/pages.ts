import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import type { FastifyReply, onSendHookHandler } from 'fastify';
import { packagePath } from '../system/package.ts';
import type { Routes } from './context.ts';
import { Refusal } from './refusals.ts';

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "connect-src 'self'",
  'img-src data:',
  "base-uri 'none'",
  "form-action 'none'",
  "require-trusted-types-for 'script'",
].join('; ');

interface Asset {
  plain: Buffer;
  zipped: Buffer;
  etag: string;
}

interface ChatRoute {
  Params: { bot: string };
  Querystring: { embed?: string };
}

interface Page {
  entry: string;
  title: string;
  /** The origins that may put it in a frame. */
  framedBy?: string[];
}

const assets = new Map<string, Asset>();

/** The chat page, the widget, the inbox and their files. None holds anything private. */
export const pages: Routes = (app, context) => {
  const open = { config: { access: 'anyone' }, schema: { hide: true } } as const;

  app.get('/', open, (_request, reply) => {
    const names = [...context.bots.keys()];
    const [only, ...others] = names;
    if (only !== undefined && others.length === 0) return reply.redirect(chatPath(only));
    const links = names.map(
      (name) => `<li><a href="${escape(chatPath(name))}">${escape(name)}</a></li>`,
    );
    // A browser sends no token for a page, so the list is only for where none is needed.
    const mayKnow = !context.options.token;
    return sendNote(
      reply,
      'Troupe',
      mayKnow ? `<ul>${links.join('')}</ul>` : '<p>A bot’s page is at <code>/chat/NAME</code>.</p>',
    );
  });

  // Any name gets the page, so that it tells a stranger nothing. The API then says yes or no.
  app.get<ChatRoute>('/chat/:bot', open, ({ params: { bot }, query }, reply) => {
    // A site that frames the page says who the customer is, so it must be allowed by name.
    const named = context.options.allowOrigin?.filter((origin) => origin !== '*');
    const framedBy = query.embed === undefined ? [] : named;
    return sendPage(reply, { entry: 'chat', title: bot, bot, framedBy });
  });

  // People type a page's address with a slash at its end, too.
  for (const path of ['/chat/:bot/', '/inbox/', ...(context.options.dev ? ['/dev/:bot/'] : [])]) {
    app.get(path, open, ({ url }, reply) => reply.redirect(url.replace(/\/(?=\?|$)/, '')));
  }

  // Its data comes from the operator's routes, so the page itself is open to anyone.
  app.get('/inbox', open, (_request, reply) => {
    const data = { token: context.options.token ? 'needed' : 'none' };
    return sendApp(reply, { entry: 'inbox', title: 'Inbox' }, data);
  });

  // Any page may read this route's refusal, which is how a widget learns that its site is not allowed.
  const onSend: onSendHookHandler = (_request, reply, _payload, done) => {
    reply.header('access-control-allow-origin', '*');
    done();
  };
  app.get('/widget.js', { ...open, onSend }, (_request, reply) => sendAsset(reply, 'widget.js'));

  app.get<{ Params: { file: string } }>('/assets/:file', open, ({ params }, reply) =>
    sendAsset(reply, params.file),
  );
};

/** A page that runs an entry of scripts/build/web.js, which finds `<div id="root" data-bot>`. */
export function sendPage(
  reply: FastifyReply,
  { bot, ...page }: Page & { bot: string },
): FastifyReply {
  return sendApp(reply, page, { bot });
}

function sendApp(reply: FastifyReply, page: Page, data: Record<string, string>): FastifyReply {
  const attributes = Object.entries(data).map(([name, value]) => `data-${name}="${escape(value)}"`);
  const body = `<div id="root" ${attributes.join(' ')}></div>
<noscript>This page needs JavaScript.</noscript>
<script src="/assets/${page.entry}.js"></script>`;
  return sendHtml(reply, page, body);
}

function sendNote(reply: FastifyReply, title: string, html: string): FastifyReply {
  return sendHtml(
    reply,
    { entry: 'chat', title },
    `<main class="note"><h1>${escape(title)}</h1>${html}</main>`,
  );
}

function sendHtml(
  reply: FastifyReply,
  { entry, title, framedBy = [] }: Page,
  body: string,
): FastifyReply {
  return reply.type('text/html; charset=utf-8').headers({
    'content-security-policy': `${POLICY}; frame-ancestors ${framedBy.join(' ') || "'none'"}`,
    'referrer-policy': 'same-origin',
    'x-content-type-options': 'nosniff',
    'cache-control': 'no-store',
  }).send(`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1, interactive-widget=resizes-content">
<title>${escape(title)}</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="/assets/${entry}.css">
${body}
`);
}

async function sendAsset(reply: FastifyReply, file: string): Promise<FastifyReply> {
  const { plain, zipped, etag } = assets.get(file) ?? (await loadAsset(file));
  const { headers } = reply.request;
  reply.type(`text/${file.endsWith('.css') ? 'css' : 'javascript'}; charset=utf-8`).headers({
    etag,
    vary: 'accept-encoding',
    'cache-control': 'no-cache',
    'x-content-type-options': 'nosniff',
    'cross-origin-resource-policy': 'cross-origin',
  });
  if (headers['if-none-match'] === etag) return reply.code(304).send();
  if (!headers['accept-encoding']?.includes('gzip')) return reply.send(plain);
  return reply.header('content-encoding', 'gzip').send(zipped);
}

async function loadAsset(file: string): Promise<Asset> {
  const plain = /^[a-z]+\.(js|css)$/.test(file)
    ? await readFile(packagePath('dist/web', file)).catch(() => undefined)
    : undefined;
  if (!plain) throw new Refusal(404, 'unknown_file', 'There is no such file.');
  const etag = `W/"${createHash('sha256').update(plain).digest('base64url')}"`;
  const asset = { plain, zipped: await promisify(gzip)(plain), etag };
  assets.set(file, asset);
  return asset;
}

function chatPath(bot: string): string {
  return `/chat/${encodeURIComponent(bot)}`;
}

function escape(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
