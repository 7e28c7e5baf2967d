import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { describe, expect, test } from 'vitest';
import { accessibilityFaults, openPage } from '../support/browser.ts';
import { folderWith } from '../support/folder.ts';
import { startProvider } from '../support/provider.ts';
import {
  NOT_TAKEN,
  NUTS,
  OLD_BUTTON,
  ORDER_THEN_OUTAGE,
  OUTAGE,
  PAYER,
  under,
  WAITER,
  WENT_THROUGH,
} from '../support/questions.ts';
import { serve } from '../support/serve.ts';
import { button, eventually, field, logOf, say, siteWith } from './visitor.ts';

const ANN = 'bot: Please confirmSend $5 to Ann?';
const BOB = 'bot: Please confirmSend $90 to Bob?';

describe.each(['page', 'widget'])('in the %s', (kind) => {
  /** Serves the bot, and returns a function that opens its chat in a page. */
  async function serveChat(files: Record<string, string>, env = {}) {
    const site = await siteWith(() => `<script src="${url}/widget.js" data-bot="bot"></script>`);
    const args = ['--public', `--allow-origin=${site}`];
    const { url } = await serve(join(folderWith(under('bot', files)), 'bot'), { args, env });
    return async (page: Page) => {
      await page.goto(kind === 'page' ? url : site);
      if (kind === 'widget') await button(page, 'Chat with bot').click();
    };
  }

  test('a yes in a stale tab, clicked or typed, runs nothing', async (t) => {
    const page = await openPage(t);
    const open = await serveChat(PAYER);
    await open(page);
    await button(page, 'debit').click();
    await button(page, 'Yes').waitFor();

    // These tabs get the events so far, and then no more.
    const stale = [await page.context().newPage(), await page.context().newPage()];
    for (const tab of stale) {
      await tab.addInitScript(`{
        const parse = JSON.parse;
        JSON.parse = (text) => { const value = parse(text); return value?.turn > 2 ? null : value; };
      }`);
      await open(tab);
      await tab.getByText('Send $5 to Ann?').waitFor();
    }
    await button(page, 'No').click();
    await page.getByText('Send $90 to Bob?').waitFor();

    await button(stale[0]!, 'Yes').click();
    await page.getByText(OLD_BUTTON).waitFor();
    await say(stale[1]!, 'yes');
    await logOf(page).toEqual([
      ...['bot: Which card?', 'You: debit', ANN, 'You: No', BOB],
      ...['You: Yes', `bot: ${OLD_BUTTON}`, BOB, 'You: yes', `bot: ${OLD_BUTTON}`, BOB],
    ]);
    await button(page, 'Yes').click();
    await page.getByText('Paid Bob.').waitFor();
  });

  test('the rest of a double click, a double tap or a held Enter answers nothing', async (t) => {
    const page = await openPage(t, { hasTouch: true });
    await page.clock.install();
    await (
      await serveChat(PAYER)
    )(page);
    const sent: string[] = [];
    await page.route('**/messages?wait=false', (route) => {
      sent.push(route.request().postDataJSON().text);
      return route.continue();
    });
    await eventually(() => button(page, 'debit').isEnabled()).toBe(true);
    // The page's time stands still, so each gesture is a quick one on any machine.
    await page.clock.pauseAt(Date.now() + 10_000);

    await field(page).fill('yes');
    await button(page, 'debit').focus();
    await page.keyboard.down('Enter');
    await page.getByText('Send $5 to Ann?').waitFor();
    const { x, y } = (await button(page, 'Yes').boundingBox())!;
    await page.mouse.click(x + 20, y + 20);
    await page.clock.runFor(400);
    await page.touchscreen.tap(x + 20, y + 20);
    await page.clock.runFor(400);
    await page.touchscreen.tap(x + 20, y + 20);

    // The buttons are ready by now, but these still belong to gestures that began earlier.
    await page.clock.runFor(600);
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    for (const focused of [field(page), button(page, 'Yes')]) {
      await focused.focus();
      await page.keyboard.down('Enter');
    }
    await page.keyboard.up('Enter');

    const no = (await button(page, 'No').boundingBox())!;
    await page.touchscreen.tap(no.x + 20, no.y + 20);
    await page.getByText('Send $90 to Bob?').waitFor();
    expect(sent).toEqual(['/click: debit', '/click: No']);
  });

  test('a dropped message is marked, also after a reload, and can be sent again', async (t) => {
    const page = await openPage(t);
    const model = await startProvider();
    model.script(OUTAGE, ...ORDER_THEN_OUTAGE);
    const open = await serveChat(WAITER, model.env.openai);
    await open(page);
    await say(page, NUTS);
    const dropped = ['bot: Cake or soup?', `You: ${NUTS}`];
    await logOf(page).toEqual([...dropped, `${NOT_TAKEN}Send again`]);
    await open(page);
    await logOf(page).toEqual([...dropped, `${NOT_TAKEN}Send again`]);
    await eventually(() => button(page, 'Soup').isEnabled()).toBe(true);
    if (kind === 'page') expect(await accessibilityFaults(page)).toEqual([]);

    await button(page, 'Send again').click();
    await logOf(page).toEqual([...dropped, NOT_TAKEN, `You: ${NUTS}`, `bot: ${WENT_THROUGH}`]);
    expect(await button(page, 'Soup').count()).toBe(0);
  });
});
