import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { openPage } from '../support/browser.ts';
import { troupe } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { startProvider } from '../support/provider.ts';
import { serve } from '../support/serve.ts';
import { zipOf } from '../support/zip.ts';
import { button, siteWith } from '../web/visitor.ts';

const BAKERY = resolve('bots/examples/languages');
const [ENGLISH, SPANISH] = ['Which flavour would you like?', '¿De qué sabor la quieres?'];

test('a conversation over HTTP takes its language from the body, or else from the browser', async () => {
  const { url } = await serve(BAKERY);
  const post = (path: string, body: object, headers = {}) =>
    fetch(`${url}/v1/bots/languages/conversations${path}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: JSON.stringify(body),
    });
  async function reply(body: object, accepted: string, text = '/click: Order a cake') {
    const created = await post('', { start: true, ...body }, { 'accept-language': accepted });
    const { id } = await created.json();
    return (await post(`/${id}/messages`, { text })).text();
  }

  expect(await reply({ language: 'es' }, 'en', 'I want to buy a cake')).toContain(SPANISH);
  expect(await reply({}, 'ca-ES,es;q=0.9,en;q=0.8')).toContain(SPANISH);
  expect(await reply({}, 'es', 'I want to buy a cake')).toContain(ENGLISH);
  expect(await reply({}, 'ja, *;q=0.1')).toContain(ENGLISH);
  expect(await reply({ language: 'ja', visitor: true }, '*')).toContain(ENGLISH);

  const refused = await post('', { language: 'ja' });
  expect(refused.status).toBe(400);
  expect(await refused.text()).toContain('It has en and es.');
});

test('--language sets it for run and chat, and a stored chat keeps it', async () => {
  const cwd = folderWith();
  const run = await troupe(['run', BAKERY, 'Order a cake', '--language=es'], { cwd });
  expect(run.stdout).toContain(SPANISH);

  const chat = (input: string, ...flags: string[]) =>
    troupe(['chat', BAKERY, '--conversation=a', '--store=a.db', ...flags], { cwd, input });
  expect((await chat('', '--language=es')).stdout).toContain('pastelería');
  expect((await chat('Order a cake\n')).stdout).toContain(SPANISH);
  expect((await chat('', '--language=en')).stderr).toContain('The conversation "a" is in es.');
  expect((await chat('', '--language=fr')).stderr).toContain('no language "fr"');
});

test('a deployed bot has its locale files, and the server apologises in the language', async () => {
  const model = await startProvider();
  const token = 'admin-7c1f0e9b42d8a653';
  const { url } = await serve([], { env: { TROUPE_ADMIN_TOKEN: token, ...model.env.openai } });
  const files = {
    'agents.yml': 'languages: [en, es, fr]\nmain: { type: llm agent, prompt: Help. }',
    'locales/es.yml': "Your message didn't go through.: No llegó.",
  };
  const body = new FormData();
  body.set('file', new Blob([zipOf(files)]), 'help.zip');
  const headers = { authorization: `Bearer ${token}` };
  expect((await fetch(`${url}/v1/deploy`, { method: 'POST', headers, body })).status).toBe(200);

  const post = (path: string, json: object) =>
    fetch(`${url}/v1/bots/help/conversations${path}`, {
      method: 'POST',
      headers: { ...headers, 'content-type': 'application/json' },
      body: JSON.stringify(json),
    });
  await post('', { id: 'a', language: 'es' });
  model.script({ status: 400 });
  const reply = await (await post('/a/messages', { text: 'Hola' })).json();
  expect(reply.notTaken.text).toBe('No llegó.');
});

test("the chat page starts in the browser's language, and the widget in its page's", async (t) => {
  let widget = '';
  const site = await siteWith(() => widget);
  const { url } = await serve(BAKERY, { args: [`--allow-origin=${site}`] });
  const page = await openPage(t, { locale: 'es-AR' });
  await page.goto(`${url}/chat/languages`);
  await button(page, 'Pedir una tarta').click();
  await expect.poll(() => button(page, 'Limón').count(), { timeout: 30_000 }).toBe(1);

  widget = `<script src="${url}/widget.js" data-bot="languages"></script>`;
  await page.goto(site);
  await button(page, 'Chat with languages').click();
  await expect.poll(() => button(page, 'Order a cake').count(), { timeout: 30_000 }).toBe(1);
});
