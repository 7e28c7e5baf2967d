import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { accessibilityFaults, openPage } from '../support/browser.ts';
import { serve } from '../support/serve.ts';
import { bots, button, field, logOf } from './visitor.ts';

/** A shop's own site, with overbearing styles, a keyboard shortcut, and the widget's line. */
async function siteWithWidget(flags: string[], { isAllowed = true } = {}) {
  const site = createServer((_request, response) => {
    response.setHeader('content-security-policy', "style-src 'nonce-own'");
    response.setHeader('content-type', 'text/html');
    response.end(`<!doctype html><html lang="en"><title>Shop</title>
      <style nonce="own">
        html { font-size: 40px }
        * { color: maroon !important; letter-spacing: 9px !important }
        body > :not(main), button { display: none !important; transform: scale(0) !important }
      </style>
      <script>addEventListener('keydown', (event) => event.key === '/' && event.preventDefault())</script>
      <script src="${url}/widget.js" data-bot="parrot" data-title="Polly"></script>
      <main><h1 class="chat">Shop</h1></main>`);
  });
  await once(site.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void site.close());
  const origin = `http://127.0.0.1:${(site.address() as AddressInfo).port}`;
  const { url } = await serve(bots('parrot'), {
    args: isAllowed ? [`--allow-origin=${origin}`, ...flags] : flags,
    env: { TROUPE_TOKEN: 'an-operators-token-0123' },
  });
  return origin;
}

test('the widget waits to be opened, keeps to itself, and gives the focus back', async (t) => {
  const page = await openPage(t);
  const calls: string[] = [];
  page.on('request', (request) => request.url().includes('/v1/') && calls.push(request.url()));
  await page.goto(await siteWithWidget(['--public']));
  const launcher = button(page, 'Chat with Polly');
  await launcher.waitFor();
  expect(calls).toEqual([]);
  expect(await page.evaluate('getComputedStyle(document.querySelector("h1")).display')).toBe(
    'block',
  );

  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await logOf(page).toEqual(['Polly: Hello.']);
  await page.keyboard.type('and/or\n');
  const said = ['Polly: Hello.', 'You: and/or', 'Polly: and/or'];
  await logOf(page).toEqual(said);
  const look = await field(page).evaluate((element) => {
    const { fontSize, letterSpacing } = getComputedStyle(element);
    return { fontSize, letterSpacing };
  });
  expect(look).toEqual({ fontSize: '16px', letterSpacing: 'normal' });
  expect(await accessibilityFaults(page)).toEqual([]);

  await page.keyboard.press('Escape');
  await page.getByRole('dialog').waitFor({ state: 'hidden' });
  expect(await launcher.evaluate((element) => element.matches(':focus'))).toBe(true);

  await page.setViewportSize({ width: 320, height: 568 });
  await page.emulateMedia({ reducedMotion: 'reduce' });
  await page.reload();
  await launcher.click();
  await logOf(page).toEqual(said);
  const panel = page.locator('dialog:modal');
  expect(await panel.boundingBox()).toEqual({ x: 0, y: 0, width: 320, height: 568 });
  await button(page, 'Close').click();
  await panel.waitFor({ state: 'detached' });
});

test("the widget never asks for a token on someone else's page", async (t) => {
  const page = await openPage(t);
  await page.goto(await siteWithWidget([]));
  await button(page, 'Chat with Polly').click();
  await page.getByText('This chat is not available right now.').waitFor();
  expect(await page.locator('input, textarea').count()).toBe(0);
});

test('a site that is not allowed is told what to add', async (t) => {
  const page = await openPage(t);
  const complaints: string[] = [];
  page.on('console', (line) => complaints.push(line.text()));
  const site = await siteWithWidget(['--public'], { isAllowed: false });
  await page.goto(site);
  await button(page, 'Chat with Polly').click();
  await page.getByText('This chat is not available right now.').waitFor();
  expect(complaints).toContain(`Troupe: start the server with --allow-origin ${site}`);
});
