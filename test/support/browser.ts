import { spawnSync } from 'node:child_process';
import axe from 'axe-core';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { afterAll, type TestContext } from 'vitest';
import { needs } from './needs.ts';

const program = process.env.CHROMIUM ?? 'chromium';
let browser: Promise<Browser> | undefined;

afterAll(async () => (await browser)?.close(), 30_000);

/** A page in a new profile, closed with the test. A file's tests share one Chromium. */
export async function openPage(context: TestContext, options?: BrowserContextOptions) {
  needs(context, program);
  browser ??= chromium.launch({
    executablePath: spawnSync('sh', ['-c', 'command -v "$0"', program]).stdout.toString().trim(),
    args: ['--disable-gpu', '--disable-quic'],
  });
  const profile = await (await browser).newContext(options);
  profile.setDefaultTimeout(30_000);
  context.onTestFinished(() => profile.close());
  return profile.newPage();
}

/** What axe-core finds wrong, as "rule: element". */
export async function accessibilityFaults(page: Page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>('axe.run()');
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}
