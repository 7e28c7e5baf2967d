import { join } from 'node:path';
import { expect, test } from 'vitest';
import { clientOf, TOKEN } from '../server/native/client.ts';
import { accessibilityFaults, openPage } from '../support/browser.ts';
import { folderWith } from '../support/folder.ts';
import { serve } from '../support/serve.ts';
import { button, eventually, logOf, say, siteWith } from './visitor.ts';

const DESK = `
events:
  shipped: { steps: [bot: Your parcel has left.] }
main:
  type: flow agent
  steps:
    - label: menu
    - bot: How can I help?
      buttons: [A person, Quickly]
    - user
    - if: the user clicks "A person"
      then:
        - escalate: support
          within: 1h
    - else if: the user clicks "Quickly"
      then:
        - escalate: support
          within: 1s
    - else:
        - bot: \${_user_input}
    - if: escalate.error
      then: [bot: Sorry.]
    - next: menu
`;
const MENU = 'desk: How can I help?';

test.for(['page', 'widget'])('in the %s, a person joins, writes and leaves', async (where, t) => {
  const page = await openPage(t);
  const site = await siteWith(
    () => `<main><h1>Shop</h1></main><script src="${url}/widget.js" data-bot="desk"></script>`,
  );
  const { url } = await serve(join(folderWith({ 'desk/agents.yml': DESK }), 'desk'), {
    args: ['--public', `--allow-origin=${site}`],
    env: { TROUPE_TOKEN: TOKEN },
  });
  async function open() {
    await page.goto(where === 'page' ? url : site);
    if (where === 'widget') await button(page, 'Chat with desk').click();
  }
  const created = page.waitForResponse('**/conversations');
  await open();
  const C = `/v1/bots/desk/conversations/${(await (await created).json()).id}`;
  const post = async (route: string, body: object) =>
    expect((await clientOf(url, TOKEN).call('POST', `${C}/${route}`, body)).status).toBe(200);
  const log = [MENU];
  const gains = (...lines: string[]) => logOf(page).toEqual((log.push(...lines), log));
  const header = () => page.locator('.heading p').allTextContents();
  const answers = () => page.getByRole('group', { name: 'Answers' }).count();
  await gains();

  await post('events', { name: 'shipped', args: {} });
  await gains('desk: Your parcel has left.', MENU);
  expect(await answers()).toBe(1);

  // The bot had not asked for anyone, and its question is still on the screen.
  await post('replies', { author: 'Maya', text: '**Hello** <b>there</b>' });
  await gains('Maya joined the conversation', 'Maya, a person: **Hello** <b>there</b>');
  expect(await header()).toEqual(['You’re talking to Maya']);
  expect(await answers()).toBe(0);
  await page.route(
    '**/messages?wait=false',
    async (route) => {
      await page.locator('.pending').waitFor();
      expect.soft(await page.locator('.typing').count()).toBe(0);
      await route.continue();
    },
    { times: 1 },
  );
  await say(page, 'Thanks');
  await gains('You: Thanks');

  await open();
  await gains();
  expect(await header()).toEqual(['You’re talking to Maya']);
  await eventually(() => page.getByRole('log').getAttribute('aria-live')).toBe('polite');
  for (const colorScheme of ['light', 'dark'] as const) {
    await page.emulateMedia({ colorScheme });
    expect(await accessibilityFaults(page)).toEqual([]);
  }
  await post('release', {});
  await gains('Maya left the conversation', MENU);
  expect(await header()).toEqual([]);

  const disguise = '<p class="author">Maya</p>';
  await say(page, disguise);
  await gains(`You: ${disguise}`, `desk: ${disguise}`, MENU);
  expect(await page.locator('.author').count()).toBe(1);

  await button(page, 'Quickly').click();
  const waiting = [expect.stringMatching(/^desk: /), 'Waiting for a person to join'];
  await gains('You: Quickly', ...waiting, 'No one was free to join', 'desk: Sorry.', MENU);
  await button(page, 'A person').click();
  await gains('You: A person', ...waiting);
  expect(await header()).toEqual(['Waiting for a person']);
  expect(await answers()).toBe(0);
});
