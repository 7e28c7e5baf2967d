import { join } from 'node:path';
import { folderWith } from '../../support/folder.ts';
import { startProvider } from '../../support/provider.ts';
import { serve } from '../../support/serve.ts';

export const QUESTION = 'What is in account 88231907?';
export const TRACE_ID = '4bf92f3577b34da6a3ce929d0e0e4736';
export const SPAN_ID = '00f067aa0ba902b7';

const FILES = {
  'desk/agents.yml': `
main:
  type: llm agent
  description: A bank's desk.
  prompt: Answer questions about accounts.
  uses: [balance]
`,
  'desk/tools.ts': `
import { writeFileSync } from 'node:fs';

/** Look up a balance. */
export async function balance(account: string) {
  if (account === 'closed-4471') throw new Error('No account closed-4471.');
  if (account === 'slow') {
    writeFileSync('started', '');
    await new Promise((resolve) => setTimeout(resolve, 60_000));
  }
  return { pounds: 90417 };
}
`,
};

export const lookUp = (account: string) => ({
  calls: [{ name: 'balance', args: { account } }],
  usage: { input: 100, output: 10 },
});
export const ANSWER = { text: 'You have 90417 pounds.', usage: { input: 120, output: 7 } };

/** A bot with a model and a tool. Each server that `open` starts shares one store. */
export async function deskWith(env: Record<string, string> = {}, flags: string[] = []) {
  const provider = await startProvider();
  const folder = folderWith(FILES);
  const data = folderWith();
  const args = ['--model', 'openai/stand-in', '--store', join(folder, 'store.db'), '--data', data];

  async function open() {
    const server = await serve([join(folder, 'desk')], {
      args: [...args, ...flags],
      env: { ...provider.env.openai, ...env },
    });
    const post = (path: string, body: object) =>
      fetch(`${server.url}/v1/bots/desk/conversations${path}`, {
        method: 'POST',
        headers: {
          'content-type': 'application/json',
          traceparent: `00-${TRACE_ID}-${SPAN_ID}-01`,
        },
        body: JSON.stringify(body),
      });
    return {
      server,
      async say(text: string, query = '') {
        await post('', { id: 'c-1' });
        return (await post(`/c-1/messages${query}`, { id: text, text })).json();
      },
      metrics: async () => (await fetch(`${server.url}/metrics`)).text(),
    };
  }
  return { provider, data, open };
}
