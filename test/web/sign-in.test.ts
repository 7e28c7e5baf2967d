import type { Page } from 'playwright-core';
import { expect, test, type TestContext } from 'vitest';
import { clientOf, TOKEN } from '../server/native/client.ts';
import { inSeconds, JWT_SECRET, jwtFor, PIN, vault } from '../server/vault-bot.ts';
import { accessibilityFaults, openPage } from '../support/browser.ts';
import { serve } from '../support/serve.ts';
import { button, eventually, field, logOf, say, siteWith } from './visitor.ts';

const B = '/v1/bots/vault/conversations';
const HELLO = 'vault: Hello.';
const PAUSED = 'Your sign-in has expired or changed.';

/** A site whose pages are rendered with `site.jwt`. */
async function bankSite(context: TestContext) {
  const site: { jwt?: string; body?: string } = {};
  const page = await openPage(context);
  const origin = await siteWith(() => {
    const jwt = site.jwt === undefined ? '' : `data-jwt="${site.jwt}"`;
    return (
      site.body ??
      `<main><h1>Bank</h1></main><script src="${url}/widget.js" data-bot="vault" ${jwt}></script>`
    );
  });
  const { url } = await serve(vault(), {
    args: ['--public', `--allow-origin=${origin}`],
    env: { TROUPE_TOKEN: TOKEN, TROUPE_JWT_SECRET: JWT_SECRET },
  });
  async function open(tab = page) {
    await tab.goto(origin);
    await button(tab, 'Chat with vault').click();
    return tab;
  }
  const operator = clientOf(url, TOKEN);
  const ids = async () =>
    (await operator.call('GET', B)).body.conversations.map(({ id }: { id: string }) => id);
  return { site, page, open, url, origin, operator, ids };
}

const signIn = (page: Page, jwt: string) => page.evaluate(`Troupe.vault.signIn("${jwt}")`);
const storageOf = (page: Page) =>
  page.evaluate<string>('JSON.stringify([localStorage, sessionStorage])');

test('a guest signs in, is refreshed, and gives way to another customer in every tab', async (t) => {
  const { site, page, open, ids } = await bankSite(t);
  await open();
  await say(page, 'balance');
  await logOf(page).toContain('vault: Please sign in.');
  await signIn(page, (site.jwt = jwtFor('id-ana')));
  const anas = [
    HELLO,
    'You: balance',
    'vault: Please sign in.',
    'vault: The balance of id-ana is 5.',
  ];
  await logOf(page).toEqual(anas);
  await field(page).fill('half a thought');
  await signIn(page, jwtFor('id-ana'));
  const [first] = await ids();

  const other = await open(await page.context().newPage());
  await logOf(other).toEqual(anas);
  await field(other).fill('another thought');
  expect(await field(page).inputValue()).toBe('half a thought');
  expect(await storageOf(page)).not.toMatch(/eyJ|id-ana/);

  await signIn(page, jwtFor('id-bob'));
  await logOf(page).toEqual([HELLO]);
  await other.getByText(PAUSED).waitFor();
  await logOf(other).toEqual([]);
  expect((await storageOf(page)) + (await storageOf(other))).not.toContain('thought');
  await say(page, 'who');
  await logOf(page).toContain('vault: You are id-bob, basic.');
  await eventually(ids).not.toContain(first);

  await page.evaluate('Troupe.vault.signOut()');
  await logOf(page).toEqual([HELLO]);
  await say(page, 'who');
  await logOf(page).toContain('vault: You are , basic.');
});

test("a page with no JWT, or another customer's, gets nothing of the last one", async (t) => {
  const { site, page, open, ids } = await bankSite(t);
  for (const next of [undefined, jwtFor('id-bob')]) {
    site.jwt = jwtFor('id-ana');
    await open();
    await say(page, 'balance');
    await logOf(page).toContain('vault: The balance of id-ana is 5.');
    await field(page).fill('half a thought');
    const [anas] = await ids();

    site.jwt = next;
    await open();
    await logOf(page).toEqual([HELLO]);
    expect(await field(page).inputValue()).toBe('');
    await eventually(ids).not.toContain(anas);
  }
});

test('at expiry the chat fetches a new JWT if it can, and otherwise hides the conversation', async (t) => {
  const { site, page, open } = await bankSite(t);
  site.jwt = jwtFor('id-ana');
  await open();
  await say(page, 'who');
  const said = [HELLO, 'You: who', 'vault: You are id-ana, basic.'];
  await logOf(page).toEqual(said);

  await signIn(page, jwtFor('id-ana', { exp: inSeconds(1) }));
  await page.getByText(PAUSED).waitFor();
  await logOf(page).toEqual([]);

  const jwts = JSON.stringify([jwtFor('id-ana', { exp: inSeconds(2) }), site.jwt]);
  await page.evaluate(`window.jwts = ${jwts}; Troupe.vault.signIn(async () => jwts.shift())`);
  await eventually(() => page.evaluate('jwts.length')).toBe(0);
  await say(page, 'balance');
  await logOf(page).toEqual([...said, 'You: balance', 'vault: The balance of id-ana is 5.']);
});

test("an operator's change of customer clears the page", async (t) => {
  const { page, open, operator, ids } = await bankSite(t);
  await open();
  await logOf(page).toEqual([HELLO]);
  const C = `${B}/${(await ids())[0]}`;
  await operator.call('PATCH', C, { session: { customer_id: 'id-ana' } });
  await say(page, 'balance');
  await logOf(page).toContain('vault: The balance of id-ana is 5.');
  await field(page).fill('half a thought');

  await operator.call('PATCH', C, { session: null });
  await logOf(page).toEqual([]);
  expect(await storageOf(page)).not.toContain('thought');
  await say(page, 'who');
  await logOf(page).toContain('vault: You are , basic.');
  await field(page).fill('mine');
  await open();
  await logOf(page).toContain('vault: You are , basic.');
  expect(await field(page).inputValue()).toBe('mine');
});

test('a sensitive answer is typed hidden, also after a reload, and is never stored', async (t) => {
  const { page, open } = await bankSite(t);
  const hidden = page.getByLabel('Hidden answer');
  await open();
  await say(page, 'unlock');
  await hidden.waitFor();
  await page.keyboard.type(PIN);
  expect(await hidden.inputValue()).toBe(PIN);
  expect(await storageOf(page)).not.toContain(PIN);

  await open();
  expect(await hidden.inputValue()).toBe('');
  expect([await hidden.getAttribute('type'), await hidden.getAttribute('autocomplete')]).toEqual([
    'password',
    'off',
  ]);
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.route('**/messages*', (route) => route.abort());
  await page.keyboard.type(`${PIN}\n`);
  await page.getByText('••••').waitFor();
  expect(await storageOf(page)).not.toContain(PIN);
  await page.unrouteAll();

  await logOf(page).toEqual([
    HELLO,
    'You: unlock',
    'vault: Your PIN?',
    'You: [pin]',
    'vault: Unlocked.',
  ]);
  await page.keyboard.type('who');
  expect(await field(page).inputValue()).toBe('who');
});

test('an allowed site frames the chat page, and says who the customer is', async (t) => {
  const { site, page, url, origin } = await bankSite(t);
  const post = (message: object) => `frames[0].postMessage(${JSON.stringify(message)}, "${url}")`;
  const onLoad = post({ troupe: 'signIn', jwt: jwtFor('id-ana') });
  site.body = `<iframe src="${url}/chat/vault?embed" height="600" onload='${onLoad}'></iframe>`;
  await page.goto(origin);
  const frame = page.frameLocator('iframe');
  await frame.getByLabel('Message', { exact: true }).fill('who');
  await page.keyboard.press('Enter');
  await frame.getByRole('log').getByText('You are id-ana, basic.').waitFor();
  await page.evaluate(post({ troupe: 'signOut' }));
  await eventually(() => frame.getByRole('log').textContent()).toBe(HELLO);

  const policyOf = async (path: string) =>
    (await fetch(url + path)).headers.get('content-security-policy');
  expect(await policyOf('/chat/vault')).toContain("frame-ancestors 'none'");
  expect(await policyOf('/chat/vault?embed')).toMatch(new RegExp(`frame-ancestors ${origin}$`));
});

test('the notice of a message that was put off goes, though a new JWT has come meanwhile', async (t) => {
  const { site, page, open } = await bankSite(t);
  site.jwt = jwtFor('id-ana');
  await open();
  await logOf(page).toEqual([HELLO]);
  const refusal = {
    status: 429,
    headers: {
      'retry-after': '60',
      'access-control-allow-origin': '*',
      'access-control-expose-headers': '*',
    },
  };
  await page.route(/\/messages/, (route) => route.fulfill(refusal), { times: 1 });
  await say(page, 'who');
  await page.getByText('a little quick').waitFor();
  await signIn(page, jwtFor('id-ana', { exp: inSeconds(500) }));
  await logOf(page).toContain('vault: You are id-ana, basic.');
  expect(await page.getByText('a little quick').count()).toBe(0);
});
