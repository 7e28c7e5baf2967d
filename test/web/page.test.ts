import { expect, test } from 'vitest';
import { accessibilityFaults, openPage } from '../support/browser.ts';
import { serve } from '../support/serve.ts';
import { bots, button, eventually, field, logOf, say } from './visitor.ts';

const TOKEN = 'an-operators-token-0123';

test('a visitor orders with buttons, confirms the exact words, starts again, and gets sources', async (t) => {
  const page = await openPage(t);
  const complaints: string[] = [];
  page.on('console', (message) => complaints.push(message.text()));
  const { url } = await serve(bots('cafe', 'library'));
  await page.goto(url);
  await page.getByRole('link', { name: 'cafe' }).click();

  await button(page, 'Tea').click();
  await page.getByText('**green** <b>tea</b>').waitFor();
  expect(await button(page, 'Coffee').count()).toBe(0);
  await page.reload();
  await eventually(() => button(page, 'Yes').isEnabled()).toBe(true);
  for (const colorScheme of ['light', 'dark'] as const) {
    await page.emulateMedia({ colorScheme });
    expect(await accessibilityFaults(page)).toEqual([]);
  }
  await button(page, 'Yes').press('Enter');
  await logOf(page).toEqual([
    'cafe: What would you like?',
    'You: Tea',
    expect.stringContaining('Place this order?'),
    'You: Yes',
    'cafe: Coming up.',
  ]);
  expect(await field(page).evaluate((element) => element.matches(':focus'))).toBe(true);

  await button(page, 'New conversation').click();
  await button(page, 'Start again').click();
  await logOf(page).toEqual(['cafe: What would you like?']);

  await page.goto(`${url}/chat/library/`);
  await say(page, 'What are the opening hours of the library?');
  const sources = page.getByRole('list', { name: 'Sources' });
  expect(await sources.textContent()).toBe('Opening hours');
  expect(await sources.getByRole('link').count()).toBe(0);
  expect(complaints).toEqual([]);
});

test('Markdown is shown, text stays text, and all of it fits a small phone', async (t) => {
  const page = await openPage(t, { viewport: { width: 320, height: 568 }, hasTouch: true });
  const { url } = await serve(bots('parrot'));
  const response = await page.goto(url);
  expect(response!.headers()['content-security-policy']).toContain("default-src 'none'");

  await say(
    page,
    [
      '**Bold**, `a < b` & [a page](https://example.com/a?b=1&c=2)',
      '<img src=x onerror="document.title=1">',
      '[a script](javascript:void(0)) ![a picture](https://example.com/p.png)',
      '3. three\n4. four',
      `| tea | price |\n| - | -: |\n| ${'long'.repeat(20)} | 3 |`,
      `\`\`\`\n<script>${'wide '.repeat(30)}</script>\n\`\`\``,
      'w'.repeat(200),
      'مرحبا بك',
    ].join('\n\n'),
  );
  const answer = page.locator('.log .prose').nth(1);
  expect(await answer.locator('strong').textContent()).toBe('Bold');
  expect(await answer.innerText()).toContain('a < b & a page');
  expect(await answer.innerText()).toContain('<img src=x onerror="document.title=1">');
  expect(await answer.locator('img, script').count()).toBe(0);
  expect(
    await answer.locator('a').evaluateAll((all) => all.map((a) => a.getAttribute('href'))),
  ).toEqual(['https://example.com/a?b=1&c=2', 'https://example.com/p.png']);
  expect(await answer.locator('ol').getAttribute('start')).toBe('3');
  expect(await answer.locator('p:dir(rtl)').allTextContents()).toEqual(['مرحبا بك']);

  expect(await page.locator('.scroller').evaluate((element) => element.scrollWidth)).toBe(320);
  for (const each of await page.getByRole('button').all()) {
    const { width, height } = (await each.boundingBox())!;
    expect(Math.min(width, height)).toBeGreaterThanOrEqual(44);
  }
  expect(await accessibilityFaults(page)).toEqual([]);

  // The keyboard comes up, and the last words stay in sight above it.
  await page.setViewportSize({ width: 320, height: 300 });
  await eventually(async () => (await answer.locator('p').last().boundingBox())!.y).toBeLessThan(
    230,
  );
});

test('Enter sends, but not with Shift or while an input method composes', async (t) => {
  const page = await openPage(t);
  const { url } = await serve(bots('parrot'));
  await page.goto(url);
  await logOf(page).toEqual(['parrot: Hello.']);

  await page.keyboard.press('Enter');
  await page.keyboard.type('one');
  await page.keyboard.press('Shift+Enter');
  await page.keyboard.insertText('にほん');
  await field(page).dispatchEvent('keydown', { key: 'Enter', isComposing: true });
  expect(await field(page).inputValue()).toBe('one\nにほん');
  await page.keyboard.press('Enter');
  await logOf(page).toEqual(['parrot: Hello.', 'You: one\nにほん', 'parrot: oneにほん']);
});

test('a private server lists no bots, asks for its token, and the page does not keep it', async (t) => {
  const page = await openPage(t);
  const { url } = await serve(bots('cafe', 'parrot'), { env: { TROUPE_TOKEN: TOKEN } });
  expect(await (await fetch(url)).text()).not.toContain('parrot');
  await page.goto(`${url}/chat/parrot`);

  await page.getByLabel('Token').fill('a guess');
  await page.keyboard.press('Enter');
  await page.getByText('That token was not accepted.').waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.getByLabel('Token').fill(TOKEN);
  await page.keyboard.press('Enter');
  await logOf(page).toEqual(['parrot: Hello.']);

  await page.reload();
  await logOf(page).toEqual(['parrot: Hello.']);
  expect(await page.evaluate('JSON.stringify([localStorage, sessionStorage])')).not.toContain(
    TOKEN,
  );

  await page.goto(`${url}/chat/${encodeURIComponent('"><b>x')}`);
  expect(await page.getByRole('heading').textContent()).toBe('"><b>x');
});
