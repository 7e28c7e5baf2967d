import { expect, test } from 'vitest';
import { folderWith } from '../support/folder.ts';
import { serve } from '../support/serve.ts';
import { clientOf } from './native/client.ts';

const FILES = {
  'agents.yml': `tools: [tools.ts, more.py]
main:
  steps: [bot: Hello]
help: { type: kb agent, sources: [docs] }
`,
  'tools.ts': "import { rate } from './lib/rate.js';\nexport function fee() { return rate; }\n",
  'lib/rate.ts': 'export const rate = 1;\n',
  'more.py': 'from lib import tax\n\ndef total():\n    return tax.RATE\n',
  'lib/tax.py': 'RATE = 1\n',
  'docs/hours.md': 'We open at nine.\n',
};

test("each turn has the version of the bot's content, wherever that lies", async () => {
  const crlf = Object.entries(FILES).map(([name, text]) => [name, text.replaceAll('\n', '\r\n')]);
  const changes = {
    first: {},
    same: { ...Object.fromEntries(crlf), '.env': 'KEY=1', 'orders.json': '[]' },
    yaml: { 'agents.yml': FILES['agents.yml'].replace('Hello', 'Hi') },
    module: { 'lib/rate.ts': 'export const rate = 2;\n' },
    python: { 'lib/tax.py': 'RATE = 2\n' },
    document: { 'docs/hours.md': 'We open at ten.\n' },
  };
  const folders = Object.entries(changes).map(([name, change]) => {
    const files = Object.entries({ ...FILES, ...change });
    return `${folderWith(Object.fromEntries(files.map(([path, it]) => [`${name}/${path}`, it])))}/${name}`;
  });
  const { url, logs } = await serve(folders);
  const { call } = clientOf(url);

  const versions = [];
  for (const bot of Object.keys(changes)) {
    const B = `/v1/bots/${bot}/conversations`;
    const { id } = (await call('POST', B, {})).body;
    await call('POST', `${B}/${id}/messages`, { text: 'hi' });
    const { turns } = (await call('GET', `${B}/${id}/export`)).body;
    const { version } = turns[0].events.at(-1);
    expect(version).toMatch(/^[\da-f]{8}$/);
    await expect.poll(() => logs).toContainEqual(expect.objectContaining({ bot, version }));
    versions.push(version);
  }
  expect(versions[1]).toBe(versions[0]);
  expect(new Set(versions).size).toBe(5);
}, 60_000);
