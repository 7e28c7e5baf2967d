import { once } from 'node:events';
import { createServer, request, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { clientOf, TOKEN } from '../../server/native/client.ts';
import { openPage } from '../../support/browser.ts';
import { needs } from '../../support/needs.ts';
import { INITDB, startPostgres } from '../../support/postgres.ts';
import { serve } from '../../support/serve.ts';
import { button, eventually, logOf, siteWith } from '../visitor.ts';
import { B, deskBot, messagesOf, openInbox, reply, rowsOf } from './operator.ts';

type Server = Awaited<ReturnType<typeof serve>>;

/** A load balancer that sends all to one server, and answers 502 while that is dead. */
async function startBalancer() {
  const balancer = {
    url: '',
    server: undefined as Server | undefined,
    /** The server is killed once it has accepted a request to this route, and its answer is lost. */
    fatalRoute: undefined as string | undefined,
  };
  const proxy = createServer((incoming, response) => {
    const { method, headers, url = '' } = incoming;
    const server = balancer.server!;
    const isFatal =
      method === 'POST' && new URL(url, server.url).pathname.endsWith(`/${balancer.fatalRoute}`);
    const forward = (answer: IncomingMessage) => {
      if (isFatal) {
        balancer.fatalRoute = undefined;
        server.process.kill('SIGKILL');
        return void answer.destroy(new Error('Killed'));
      }
      response.writeHead(answer.statusCode!, answer.headers).flushHeaders();
      answer.on('error', fail).pipe(response);
    };
    const fail = () => (response.headersSent ? response.destroy() : response.writeHead(502).end());
    const outgoing = request(server.url + url, { method, headers, agent: false }, forward);
    incoming.pipe(outgoing.on('error', fail));
    response.on('close', () => outgoing.destroy());
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close().closeAllConnections());
  balancer.url = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  return balancer;
}

test('an escalation on two servers outlives the death of each, and nothing is lost or doubled', async (t) => {
  needs(t, INITDB);
  const postgres = await startPostgres();
  onTestFinished(() => postgres.stop());
  const [front, back] = await Promise.all([startBalancer(), startBalancer()]);
  const site = await siteWith(
    () => `<script src="${front.url}/widget.js" data-bot="desk"></script>`,
  );
  const bot = deskBot();
  const env = {
    TROUPE_STORE: postgres.url,
    TROUPE_TOKEN: TOKEN,
    TROUPE_SECRET_KEY: 'ab'.repeat(32),
  };
  const start = () => serve(bot, { args: ['--public', `--allow-origin=${site}`], env });
  [front.server, back.server] = await Promise.all([start(), start()]);
  const killed = [front.server, back.server];

  const operator = await openInbox(t, back.url, 'Maya');
  await operator.getByText('No one is waiting').waitFor();
  const customer = await openPage(t);
  await customer.goto(site);
  await button(customer, 'Chat with desk').click();
  async function answer(question: string, text: string) {
    await customer.getByRole('log').getByText(question).waitFor();
    await customer.keyboard.type(`${text}\n`);
  }
  await answer('Hello.', 'I want a refund');
  await answer('Which order?', '1001');
  await answer('Your PIN?', '7391');

  await rowsOf(operator).toEqual([expect.stringMatching(/^Visitor/)]);
  await operator.keyboard.press('j');
  await operator
    .getByRole('region', { name: 'Details' })
    .getByText('1001', { exact: true })
    .waitFor();
  await operator.keyboard.press('t');
  await operator.getByRole('log').getByText('Maya took over').waitFor();

  // The operator's server stores a reply and dies. A second reply and a draft are written meanwhile.
  back.fatalRoute = 'replies';
  await operator.keyboard.type('I am looking at it.\n');
  await answer('I am looking at it.', 'Thank you');
  await operator.keyboard.type('Card or voucher?\nIt is on its');
  await operator.getByText('Connection lost').waitFor();
  back.server = await start();
  await operator.reload();
  expect(await reply(operator).inputValue()).toBe('It is on its');

  // The customer's server accepts a message and dies.
  front.fatalRoute = 'messages';
  await answer('Card or voucher?', 'Card, please');
  await eventually(() => front.server!.process.signalCode).toBe('SIGKILL');
  front.server = back.server;
  await operator.getByRole('log').getByText('Card, please').waitFor();
  await operator.keyboard.press('r');
  await operator.keyboard.press('End');
  await operator.keyboard.type(' way.\n');
  await operator.keyboard.press('Escape');
  await operator.keyboard.press('b');

  const said = [
    'Bot: Hello.',
    'Customer: I want a refund',
    'Bot: Which order?',
    'Customer: 1001',
    'Bot: Your PIN?',
    'Customer: [pin]',
    'Bot: A colleague will check it.',
    'Maya: I am looking at it.',
    'Customer: Thank you',
    'Maya: Card or voucher?',
    'Customer: Card, please',
    'Maya: It is on its way.',
    'Bot: Maya has settled order 1001.',
  ];
  await messagesOf(operator).toEqual(said);
  const seen = said.map((line) =>
    line
      .replace(/^Bot/, 'desk')
      .replace(/^Customer/, 'You')
      .replace(/^Maya/, '$&, a person'),
  );
  await logOf(customer).toEqual([
    ...seen.slice(0, 7),
    'Waiting for a person to join',
    'Maya joined the conversation',
    ...seen.slice(7, -1),
    'Maya left the conversation',
    seen.at(-1),
  ]);
  await eventually(() => operator.locator('.pending > *').count()).toBe(0);
  expect(killed.map(({ process }) => process.signalCode)).toEqual(['SIGKILL', 'SIGKILL']);

  const { call } = clientOf(back.server.url, TOKEN);
  const [{ id, status }] = (await call('GET', B)).body.conversations;
  const { messages } = (await call('GET', `${B}/${id}`)).body;
  expect(status).toBe('waiting');
  expect(messages.map(({ text }: { text: string }) => text)).toEqual(
    said.map((line) => line.replace(/^\w+: /, '')),
  );
}, 120_000);
