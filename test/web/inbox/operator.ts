import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { expect, type TestContext } from 'vitest';
import { clientOf, TOKEN } from '../../server/native/client.ts';
import { openPage } from '../../support/browser.ts';
import { folderWith } from '../../support/folder.ts';
import { serve } from '../../support/serve.ts';
import { bots, eventually } from '../visitor.ts';

export const B = '/v1/bots/desk/conversations';

const files = {
  'desk/agents.yml': `
tools: [tools.js]
session: { customer: string }
refund:
  type: flow agent
  description: Get a refund.
  examples: [I want a refund]
  args:
    - order: integer
    - pin: { pattern: '^\\d{4}$', sensitive: true }
  steps:
    - ask: order
      text: Which order?
    - ask: pin
      text: Your PIN?
    - call: find_order
    - bot: A colleague will check it.
    - escalate: billing
    - bot: \${escalate.author} has settled order \${order}.
hours:
  type: flow agent
  description: Opening hours.
  examples: [When are you open?]
  steps:
    - bot: From nine to six.
desk:
  type: ensemble agent
  contains: [refund, hours]
  steps:
    - bot: Hello.
main:
  steps:
    - call: desk
`,
  'desk/tools.js': 'export const find_order = (order, pin) => ({ total: 42, checked: pin });',
};

export const deskBot = () => join(folderWith(files), 'desk');

export async function serveDesk() {
  const server = await serve([deskBot(), ...bots('parrot')], { env: { TROUPE_TOKEN: TOKEN } });
  const { call } = clientOf(server.url, TOKEN);
  /** The customer of this id says each text, in a conversation that starts if it must. */
  async function customer(id: string, ...texts: string[]) {
    await call('POST', B, { id, start: true });
    for (const text of texts) await call('POST', `${B}/${id}/messages`, { text });
  }
  const escalate = (id: string) => customer(id, 'I want a refund', '1001', '7391');
  return { ...server, call, customer, escalate };
}

/** A page that is signed in, by keyboard alone. It fails the test on any error or breach of its policy. */
export async function openInbox(context: TestContext, url: string, name: string) {
  const page = await openPage(context, { viewport: { width: 1400, height: 900 } });
  const faults: string[] = [];
  page.on('pageerror', ({ message }) => faults.push(message));
  page.on(
    'console',
    (line) => /Content Security|Trusted/.test(line.text()) && faults.push(line.text()),
  );
  context.onTestFinished(() => expect(faults).toEqual([]));
  await page.goto(`${url}/inbox`);
  await page.locator('#name:focus').waitFor();
  await page.keyboard.type(name);
  await page.keyboard.press('Tab');
  await page.keyboard.type(`${TOKEN}\n`);
  await page.getByRole('heading', { name: 'Waiting' }).waitFor();
  return page;
}

export const reply = (page: Page) => page.getByRole('textbox', { name: 'Reply' });

export const rowsOf = (page: Page) =>
  eventually(() => page.locator('.row .name').allTextContents());

/** The stored messages, each after its speaker's name. */
export const messagesOf = (page: Page) =>
  eventually(() =>
    page
      .getByRole('log')
      .locator('.message')
      .evaluateAll((messages) =>
        messages.map((each) =>
          ['.by bdi', '.bubble'].map((part) => each.querySelector(part)?.textContent).join(': '),
        ),
      ),
  );
