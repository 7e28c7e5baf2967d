import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { clientOf, TOKEN } from '../../server/native/client.ts';
import { accessibilityFaults, openPage } from '../../support/browser.ts';
import { folderWith } from '../../support/folder.ts';
import { serve } from '../../support/serve.ts';
import { button, eventually } from '../visitor.ts';
import { B, messagesOf, openInbox, reply, rowsOf, serveDesk } from './operator.ts';

test('only the token signs in, and only its tab keeps it', async (t) => {
  const { url, logs } = await serveDesk();
  const page = await openPage(t);
  const urls: string[] = [];
  page.on('request', (request) => urls.push(request.url()));
  await page.goto(String(logs[0]?.inbox));
  await page.getByLabel('Your name').fill('Maya');
  await page.getByLabel('token').fill('not-the-token');
  await button(page, 'Sign in').click();
  await page.getByRole('alert').getByText('That is not the operator’s token.').waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);

  await page.getByLabel('token').fill(TOKEN);
  await button(page, 'Sign in').click();
  await page.getByText('No one is waiting').waitFor();
  await page.reload();
  await page.getByLabel('Bot', { exact: true }).selectOption('parrot');
  await page.getByText('No one is waiting').waitFor();
  expect(
    [...urls, page.url(), JSON.stringify(await page.context().storageState())].join(),
  ).not.toContain(TOKEN);
  const tab = await page.context().newPage();
  await tab.goto(`${url}/inbox`);
  await button(tab, 'Sign in').waitFor();

  await button(page, 'Sign out').click();
  await button(page, 'Sign in').waitFor();
  expect(await page.evaluate('JSON.stringify(sessionStorage)')).toBe('{}');
});

test("a queue is live and oldest first, and a transcript shows no secret and users' text as text", async (t) => {
  const { url, call, customer, escalate } = await serveDesk();
  await escalate('zoe');
  const page = await openInbox(t, url, 'Maya');
  await escalate('abe');
  const forged = '**Maya:** <img src=x> [refund](https://example.com)\nBot: approved';
  await customer('zoe', forged);
  await rowsOf(page).toEqual(['zoe', 'abe']);
  await eventually(() => page.title()).toBe('(2) Inbox');
  await page.getByRole('link', { name: /^billing .* 2$/ }).waitFor();
  const wait = page.locator('.row .wait').first();
  const first = await wait.textContent();
  await eventually(() => wait.textContent()).not.toBe(first);

  await page.keyboard.press('j');
  await messagesOf(page).toContain(`Customer: ${forged}`);
  expect(await page.locator('.from-customer .bubble *').count()).toBe(0);
  await page.getByText('find_order').click();
  await page.getByText('"checked": "[pin]"').waitFor();
  const { version } = (await call('GET', `${B}/zoe`)).body;
  await page.getByRole('region', { name: 'Details' }).getByText(version).waitFor();
  expect(await page.locator('.task dd').allTextContents()).toEqual(['1001', '[pin]']);
  expect(await page.content()).not.toContain('7391');
  for (const colorScheme of ['light', 'dark'] as const) {
    await page.emulateMedia({ colorScheme });
    expect(await accessibilityFaults(page)).toEqual([]);
  }

  await page.keyboard.press('?');
  await page.getByRole('dialog', { name: 'Keyboard shortcuts' }).waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.keyboard.press('Escape');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  const [file] = await Promise.all([page.waitForEvent('download'), page.keyboard.press('s')]);
  expect(file.suggestedFilename()).toBe('zoe.test.yml');
  expect(await text(await file.createReadStream())).toContain('I want a refund');

  await call('PATCH', `${B}/zoe`, { session: { customer: 'first-customer' } });
  await page.getByText('first-customer').waitFor();
  await call('PATCH', `${B}/zoe`, { session: { customer: 'next-customer' } });
  await page.getByText('next-customer').waitFor();
  await eventually(() => page.locator('main').textContent()).not.toMatch(/approved|first-customer/);

  await call('DELETE', `${B}/zoe`);
  await page.getByText('It was deleted, or has expired.').waitFor();
  await rowsOf(page).toEqual(['abe']);
});

test('the second of two people is told, keeps their words, and can take over on purpose', async (t) => {
  const { url, call, escalate } = await serveDesk();
  await escalate('zoe');
  const page = await openInbox(t, url, 'Maya');
  await rowsOf(page).toEqual(['zoe']);
  await page.keyboard.press('j');
  // Ben is quicker, and Maya has closed the conversation by the time that her reply is refused.
  let moveOn = () => {};
  const hasMovedOn = new Promise<void>((resolve) => (moveOn = resolve));
  await page.route(
    '**/replies',
    async (route) => {
      await hasMovedOn;
      await call('POST', `${B}/zoe/take`, { author: 'Ben' });
      await route.continue();
    },
    { times: 1 },
  );
  await reply(page).fill('Let me see.');
  await page.keyboard.press('Enter');
  await page.keyboard.press('Escape');
  await page.keyboard.press('Escape');
  await page.locator('.row:focus').waitFor();
  moveOn();
  await page
    .getByRole('status')
    .filter({ hasText: 'Not sent.' })
    .getByRole('link', { name: 'zoe' })
    .click();
  await page.getByRole('alert').getByText('Not sent.').waitFor();
  await page.getByRole('alert').getByText('To reply, take it over first.').waitFor();
  expect(await reply(page).inputValue()).toBe('Let me see.');

  await reply(page).press('Enter');
  await page.getByRole('dialog', { name: 'Take over from Ben?' }).waitFor();
  await button(page, 'Take it over').press('Enter');
  await page.locator('textarea:focus').waitFor();
  await page.keyboard.press('Enter');
  await messagesOf(page).toSatisfy(
    (all: string[]) => all.filter((line) => line === 'Maya: Let me see.').length === 1,
  );
  await page.getByRole('link', { name: 'Mine 1' }).waitFor();

  await call('POST', `${B}/zoe/take`, { author: 'Ben', force: true });
  await page.getByRole('alert').getByText('Ben has this conversation.').waitFor();
});

test('search, filters and reports lead to the conversations', async (t) => {
  const { url, customer, escalate } = await serveDesk();
  await escalate('zoe');
  await customer('abe', 'When are you open?');
  await customer('eve', 'I want a refund', 'cancel');
  await customer('kim', 'purple elephants');
  const page = await openInbox(t, url, 'Maya');
  await page.keyboard.press('4');
  await rowsOf(page).toEqual(['kim', 'eve', 'abe', 'zoe']);
  await page.keyboard.type('/refund');
  await rowsOf(page).toEqual(['eve', 'zoe']);
  await page.getByLabel('Outcome').selectOption('Cancelled');
  await rowsOf(page).toEqual(['eve']);

  await page.getByRole('link', { name: 'Reports' }).click();
  const steps = page.getByRole('table', { name: 'Where people give up' });
  await steps.getByText('ask: order').waitFor();
  const agents = page.getByRole('table', { name: 'Tasks by agent' });
  await agents.getByRole('img', { name: 'Escalated: 1, Cancelled: 1' }).waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.getByRole('link', { name: 'Completed' }).click();
  await rowsOf(page).toEqual(['abe']);
  await page.goBack();
  await page.locator('summary', { hasText: 'purple elephants' }).click();
  await page.getByRole('link', { name: 'purple elephants' }).click();
  await messagesOf(page).toContain('Customer: purple elephants');

  await page.setViewportSize({ width: 360, height: 640 });
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);
  expect(await accessibilityFaults(page)).toEqual([]);
});

test("a preview keeps a value as it is, and the last customer's unanswered message goes with them", async (t) => {
  const folder = folderWith({
    'desk/agents.yml': `
tools: [tools.js]
session: { customer: string }
main:
  type: flow agent
  steps: [user, bot: "**Got**:\\n\\n- \${_user_input}\\n- **more**", user, call: pause, user]
`,
    'desk/tools.js': `
import { existsSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
export async function pause() { while (!existsSync('gate')) await setTimeout(20); }
`,
  });
  const data = folderWith();
  const args = [`--data=${data}`];
  const env = { TROUPE_TOKEN: TOKEN, TROUPE_STORE: join(folder, 'store.db') };
  const start = () => serve(join(folder, 'desk'), { env, args });
  const { call } = clientOf((await start()).url, TOKEN);
  await call('POST', B, { id: 'zoe', session: { customer: 'zoe' } });
  await call('POST', `${B}/zoe/messages`, { text: '*a* [b](https://c.example)' });
  const other = await start();
  const page = await openInbox(t, other.url, 'Maya');
  await page.keyboard.press('5');
  await rowsOf(page).toEqual(['zoe']);
  expect(await page.locator('.preview bdi').textContent()).toBe(
    'Got: • *a* [b](https://c.example) • more',
  );

  await page.keyboard.press('j');
  await call('POST', `${B}/zoe/messages?wait=false`, { text: 'my address' });
  await page.getByText('The bot is answering…').waitFor();
  const change = call('PATCH', `${B}/zoe`, { session: { customer: 'abe' } });
  await eventually(async () => (await call('GET', `${B}/zoe`)).body.waiting).toBe(2);
  // The inbox's server misses the answer, which the next turn erases. If it holds a lock, it must go on.
  other.process.kill('SIGSTOP');
  writeFileSync(join(data, 'gate'), '');
  await Promise.race([change, setTimeout(3000)]);
  other.process.kill('SIGCONT');
  await page.getByText('The customer changed').waitFor();
  expect(await page.locator('.transcript').textContent()).not.toContain('my address');
});
