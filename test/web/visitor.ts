import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { onTestFinished } from 'vitest';
import { expect } from 'vitest';
import { folderWith } from '../support/folder.ts';

const files = {
  // Greets, and takes an order with buttons and a confirmation.
  'cafe/agents.yml': `
tools: [tools.js]
main:
  type: flow agent
  steps:
    - bot: What would you like?
      buttons: [Tea, Coffee]
    - user
    - if: the user clicks "Tea"
      then:
        - call: order
          args: { item: "**green** <b>tea</b>" }
        - bot: Coming up.
    - user
`,
  'cafe/tools.js': `
/** @confirm Place this order? */
export function order(item) {}
`,
  // Says back what it is told, so that a test can put any text in the bot's mouth.
  'parrot/agents.yml': `
main:
  type: flow agent
  steps:
    - bot: Hello.
    - label: again
    - user
    - bot: \${markdown(_user_input)}
    - next: again
`,
  'library/agents.yml': `main: { type: kb agent, sources: [hours.md] }`,
  'library/hours.md': '# Opening hours\n\nThe library opens at nine and closes at six.\n',
  'oracle/agents.yml': `
main:
  type: llm agent
  prompt: Answer briefly.
  steps:
    - bot: Hello.
    - user
`,
};

export function bots(...names: ('cafe' | 'parrot' | 'library' | 'oracle')[]) {
  const folder = folderWith(files);
  return names.map((name) => join(folder, name));
}

export const field = (page: Page) => page.getByRole('textbox', { name: 'Message' });

export const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });

export async function say(page: Page, text: string) {
  await field(page).fill(text);
  await field(page).press('Enter');
}

export const eventually = <T>(read: () => T) => expect.poll(read, { timeout: 30_000 });

/** The log, as a screen reader has it. */
export const logOf = (page: Page) =>
  eventually(() => page.getByRole('log').locator('> *').allTextContents());

/** Someone else's site with this body, until the test ends. Resolves to its origin. */
export async function siteWith(body: () => string) {
  const site = createServer((_request, response) => {
    response.setHeader('content-type', 'text/html');
    response.end(`<!doctype html><html lang="en"><title>Shop</title>${body()}`);
  });
  await once(site.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void site.close());
  return `http://127.0.0.1:${(site.address() as AddressInfo).port}`;
}
