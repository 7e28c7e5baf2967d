import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { expect, test, vi } from 'vitest';
import { accessibilityFaults, openPage } from '../support/browser.ts';
import { folderWith } from '../support/folder.ts';
import { startProvider } from '../support/provider.ts';
import { serve } from '../support/serve.ts';
import { bots, button, eventually, field, logOf, say } from './visitor.ts';

const pendingOf = (page: Page) => eventually(() => page.locator('.pending').allTextContents());
const noticeOf = (page: Page) => eventually(() => page.getByRole('status').textContent());

async function tabAt(url: string, beside: Page) {
  const tab = await beside.context().newPage();
  await tab.goto(url);
  return tab;
}

test('a slow answer shows in a new tab on another server, which can stop it', async (t) => {
  const page = await openPage(t);
  const provider = await startProvider();
  provider.script({ fault: 'silence' }, { text: 'It will', stop: 'length' });
  const oracle = bots('oracle');
  const env = { ...provider.env.openai, TROUPE_STORE: join(folderWith(), 'kept.db') };
  const options = { env, args: ['--drain=0'] };
  const [one, other] = await Promise.all([serve(oracle, options), serve(oracle, options)]);
  await page.clock.install();
  await page.goto(one.url);
  await logOf(page).toEqual(['oracle: Hello.']);
  await say(page, 'Will it rain?');
  await vi.waitUntil(() => provider.requests.length === 1, { timeout: 20_000 });

  // The other server has another origin, so the tab is handed what a shared one would hold.
  const saved = await page.evaluate('JSON.stringify(localStorage)');
  const tab = await page.context().newPage();
  await tab.addInitScript(`Object.assign(localStorage, ${String(saved)})`);
  await tab.goto(other.url);
  await pendingOf(tab).toEqual(['Will it rain?']);
  await tab.getByRole('img', { name: 'oracle is answering' }).waitFor();

  await eventually(async () => {
    await tab.clock.fastForward(10_000);
    return tab.locator('[aria-live=polite] > p').allTextContents();
  }).toEqual(['This is taking longer than usual.']);
  expect(await accessibilityFaults(tab)).toEqual([]);
  await button(tab, 'Stop').click();
  const stopped = [
    'oracle: Hello.',
    'You: Will it rain?',
    "Your message didn't go through.Send again",
    'Stopped',
  ];
  for (const each of [tab, page]) {
    await logOf(each).toEqual(stopped);
    expect(await each.locator('.pending, .typing, .slow *').count()).toBe(0);
  }

  await button(page, 'Send again').click();
  await logOf(tab).toEqual(
    expect.arrayContaining([
      'oracle: It will',
      'oracle: My answer was cut off at its length limit.',
    ]),
  );
});

test('"Start again" holds in every tab, whether it is open, comes back or is new', async (t) => {
  const page = await openPage(t);
  const { url } = await serve(bots('parrot'));
  await page.goto(url);
  await say(page, 'old');
  const old = ['parrot: Hello.', 'You: old', 'parrot: old'];
  await logOf(page).toEqual(old);
  const [open, away] = [await tabAt(url, page), await tabAt(url, page)];
  await logOf(away).toEqual(old);
  await away.goto(`${url}/healthz`);
  await open.route('**/messages?wait=false', (route) => route.abort());
  await logOf(open).toEqual(old);
  await say(open, 'yes');

  await button(page, 'New conversation').click();
  await button(page, 'Start again').click();
  await say(page, 'new');
  await away.goto(url);
  const fresh = ['parrot: Hello.', 'You: new', 'parrot: new'];
  for (const tab of [page, open, away, await tabAt(url, page)]) await logOf(tab).toEqual(fresh);
  await noticeOf(open).toContain('You started again in another tab');
  expect(await field(open).inputValue()).toBe('yes');
});

test('the rate limit is told for as long as it holds, and in a new tab', async (t) => {
  const page = await openPage(t);
  // The stream uses it up.
  const { url } = await serve(bots('parrot'), { args: ['--rate=1'] });
  await page.goto(url);
  await logOf(page).toEqual(['parrot: Hello.']);
  await say(page, 'one');
  await noticeOf(page).toContain('will be sent within a minute');
  await say(page, 'two');
  await pendingOf(page).toEqual(['one', 'two']);
  expect(await page.getByRole('status').textContent()).toContain('within a minute');
  expect(await page.locator('.typing').count()).toBe(0);

  await noticeOf(await tabAt(url, page)).toContain('Too many requests');
});
