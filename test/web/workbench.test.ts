import { appendFileSync, cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Page } from 'playwright-core';
import { expect, test, type TestContext } from 'vitest';
import { accessibilityFaults, openPage } from '../support/browser.ts';
import { folderWith } from '../support/folder.ts';
import { startProvider } from '../support/provider.ts';
import { serve } from '../support/serve.ts';

const GREETER = `main:
  type: flow agent
  args:
    - age: { type: integer }
  steps:
    - ask: age
      text: How old are you?
    - bot: You are \${age}.
    - user
    - bot: Goodbye.
`;

async function openWorkbench(context: TestContext, folder: string, env = {}) {
  const page = await openPage(context, { viewport: { width: 1440, height: 900 } });
  const complaints: string[] = [];
  page.on('pageerror', (error) => complaints.push(error.message));
  page.on('console', (line) => line.type() === 'error' && complaints.push(line.text()));
  const { url } = await serve(join(folder, 'bot'), { args: ['--dev'], env });
  await page.goto(`${url}/dev/bot`);
  return { page, complaints };
}

async function say(page: Page, text: string) {
  await page.locator('.chat textarea').fill(text);
  await page.keyboard.press('Enter');
}

function pane(page: Page, name: string) {
  return page.getByRole('region', { name, exact: true });
}

function lit(page: Page, name: string, text: string) {
  return pane(page, name).locator('[aria-current=step]', { hasText: text }).waitFor();
}

test('the current step is lit in the graph and the YAML, and an earlier turn can be chosen', async (context) => {
  const folder = folderWith();
  cpSync(resolve('bots/bank'), join(folder, 'bot'), { recursive: true });
  const { page, complaints } = await openWorkbench(context, folder);
  await say(page, 'Add a payee');
  await lit(page, 'Files', '- ask: pin');
  await page.locator('.chat input[type=password]').fill('2468');
  await page.keyboard.press('Enter');
  await lit(page, 'Files', '- ask: name');
  await say(page, 'Ada');
  await lit(page, 'Files', '- ask: number');
  await lit(page, 'Graph', 'number:');
  await page.getByRole('table', { name: 'Changed in turn 4' }).getByText('"Ada"').waitFor();
  await page.getByRole('table', { name: 'Now' }).getByText('"Ada"').waitFor();

  await pane(page, 'Turns').getByRole('button', { name: '3 [pin]' }).press('Enter');
  await lit(page, 'Files', '- ask: name');
  expect(await pane(page, 'Turns').locator('header').innerText()).toContain('new_payee');

  await page.getByRole('button', { name: 'Whole bot' }).press('Enter');
  await lit(page, 'Graph', 'new_payee');
  await pane(page, 'Graph')
    .getByRole('button', { name: /flow agent\s*balance/ })
    .press('Space');
  await lit(page, 'Files', 'balance:');
  await pane(page, 'Graph')
    .getByRole('button', { name: /get_balance$/ })
    .press('Enter');
  await lit(page, 'Files', '- call: get_balance');

  expect(await accessibilityFaults(page)).toEqual([]);
  expect(complaints).toEqual([]);
});

test('a turn shows its prompts, replies, tool calls and tokens, and markup stays text', async (context) => {
  const markup = '<img src=x onerror=alert(1)>';
  const provider = await startProvider();
  provider.script(
    { calls: [{ name: 'weather', args: { city: markup } }], usage: { input: 120, output: 9 } },
    { text: 'It is sunny.', usage: { input: 150, output: 5 } },
  );
  const folder = folderWith({
    'bot/agents.yml': `main:
  type: llm agent
  prompt: Tell the weather. ${markup}
  uses: [weather]
  steps:
    - bot: Hello ${markup}
    - user
`,
    'bot/tools.ts': `/** The weather in a city. */
export function weather(city: string) { return 'Sun in ' + city; }`,
  });
  const { page, complaints } = await openWorkbench(context, folder, provider.env.openai);
  await say(page, markup);
  const turns = pane(page, 'Turns');
  await turns.getByText('2 model calls · 270 tokens in, 14 out').waitFor();
  for (const row of await turns.locator('summary.row').all()) await row.press('Enter');

  const shown = await turns.innerText();
  expect(shown).toContain(`Tell the weather. ${markup}`);
  expect(shown).toContain('The weather in a city.');
  expect(shown).toContain(`"city": "${markup}"`);
  expect(shown).toContain(`"Sun in ${markup}"`);
  expect(shown).toMatch(/reply\s+It is sunny\./);
  await pane(page, 'Graph').getByText('<img src=x').waitFor();
  expect(await page.locator('img').count()).toBe(0);

  for (const colorScheme of ['light', 'dark'] as const) {
    await page.emulateMedia({ colorScheme });
    expect(await accessibilityFaults(page)).toEqual([]);
  }
  expect(complaints).toEqual([]);
});

test('an edit reaches the live conversation, and a broken one leaves the last good bot running', async (context) => {
  const folder = folderWith({ 'bot/agents.yml': GREETER });
  const file = join(folder, 'bot/agents.yml');
  const { page } = await openWorkbench(context, folder, {
    TROUPE_TOKEN: 'an-operator-token-for-tests',
  });
  await page.getByLabel('Token').fill('an-operator-token-for-tests');
  await page.keyboard.press('Enter');
  await lit(page, 'Files', '- ask: age');

  writeFileSync(
    file,
    `# A new first line\n${readFileSync(file, 'utf8').replace('You are', 'So you are')}`,
  );
  await page.getByText('Reloaded at').waitFor();
  await lit(page, 'Files', '- ask: age');
  await say(page, '41');
  await page.locator('.chat .log').getByText('So you are 41.').waitFor();

  appendFileSync(file, '    - call: nobody\n');
  await page.getByText('Not reloaded: the last good bot is running.').waitFor();
  const line = pane(page, 'Files').locator('[data-line="12"]');
  expect(await line.innerText()).toMatch(/error\[unknown-callee\] "nobody"/);
  expect(await line.locator('.remedy').innerText()).not.toBe('');
  expect(await pane(page, 'Files').locator('[aria-current]').count()).toBe(0);
  expect(await accessibilityFaults(page)).toEqual([]);
  await say(page, 'Thanks');
  await page.locator('.chat .log').getByText('Goodbye.').waitFor();

  writeFileSync(file, GREETER);
  await page.getByText('Reloaded at').waitFor();
  expect(await page.getByRole('list', { name: 'Problems' }).count()).toBe(0);
});

test('after an edit, an earlier turn shows only the steps that it ran', async (context) => {
  const steps = (...lines: string[]) =>
    `main:\n  steps:\n${lines.map((line) => `    - ${line}\n`).join('')}`;
  const branch = '{ if: 1 == 1, then: [bot: Welcome.], else: [bot: Go away.] }';
  const folder = folderWith({
    'bot/agents.yml': steps('bot: Hello.', branch, 'bot: Your name?', 'user'),
  });
  const { page } = await openWorkbench(context, folder);
  const rows = () =>
    expect.poll(() => page.locator('.happenings .step .brief').allTextContents(), {
      timeout: 30_000,
    });
  await rows().toEqual(['Hello.', '1 == 1', 'Welcome.', 'Your name?', '']);

  const edited = steps('bot: Your PIN?', 'user', 'bot: Hi.', 'bot: Your name?', 'user');
  writeFileSync(join(folder, 'bot/agents.yml'), edited);
  const gone = 'A step that has been edited since';
  await rows().toEqual([gone, gone, gone, 'Your name?', '']);
  expect(await pane(page, 'Files').locator('[aria-current=step]').getAttribute('data-line')).toBe(
    '7',
  );
  expect(await accessibilityFaults(page)).toEqual([]);
});

test('keys are starred on the page, and a step and a diagnostic keep their lines', async (context) => {
  const config = 'llm:\n  server: http://127.0.0.1:9/v1?code=swordfish # or swordfish\n';
  const folder = folderWith({
    'bot/agents.yml': `allow: { env: [SHOP] }
model:
  name: custom/llama3
  server: http://127.0.0.1:9/v1?code=swordfish
  api_key: >
    swordfish

# Looks an order up
main:
  steps:
    - call: look
    - bot: The shop barracuda is closed.
    - user
`,
    'bot/config.yml': config,
    'bot/.env': 'SHOP=barracuda\n',
    'bot/tools.ts': 'export function look() { throw new Error(`401 for ${process.env.SHOP}`); }',
  });
  const { page, complaints } = await openWorkbench(context, folder);
  await lit(page, 'Files', '- call: look');
  await pane(page, 'Turns').getByText('401 for *********').first().waitFor();
  await pane(page, 'Graph').getByText('*********').waitFor();
  expect(await page.content()).not.toMatch(/swordfish|barracuda/);

  writeFileSync(
    join(folder, 'bot/config.yml'),
    `${config}  headers: swordfish\nazure:\n  code: swordfish\n`,
  );
  const line = pane(page, 'Files').locator('[data-line="3"]', { hasText: 'must be a mapping' });
  expect(await line.locator('.under-error').innerText()).toBe('*********');
  expect(await page.content()).not.toMatch(/swordfish|barracuda/);
  expect(complaints).toEqual([]);
});

test('a turn shows its refusals, verdicts and changes to the session', async (context) => {
  const bot = `
session: { is_known: { type: boolean, default: false } }
guardrails: { input: [is_polite] }
staff: { type: flow agent, requires: not session.is_known, otherwise: Guests only., steps: [bot: Hi.] }
main:
  steps:
    - user
    - set: { session.is_known: true }
    - call: staff
`;
  const tools = '/** Judges. */\nexport function is_polite(text: string): boolean { return true; }';
  const folder = folderWith({ 'bot/agents.yml': bot, 'bot/tools.ts': tools });
  const { page } = await openWorkbench(context, folder);
  await say(page, 'Hello');
  for (const row of ['is_polite passed the input', 'is_known = true', 'staff: Guests only.'])
    await pane(page, 'Turns').getByText(row, { exact: true }).waitFor();
  await page
    .getByRole('table', { name: /^Changed in/ })
    .getByText('session.is_known')
    .waitFor();
});
