import { expect } from 'vitest';
import { troupe } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { zipOf } from '../support/zip.ts';
import { clientOf } from './native/client.ts';

const ADMIN = 'admin-7c1f0e9b42d8a653';
export const env = { TROUPE_ADMIN_TOKEN: ADMIN, TROUPE_SECRET_KEY: 'k'.repeat(32) };
const ASK_PIN = '{ ask: pin, text: Your PIN?, until: pin == 4321 }';
const PIN = 'pin: { type: integer, sensitive: true }';

interface Changes {
  /** In the tools' results, so that a reply shows whose code ran. */
  tag?: string;
  pinIn?: 'tasks' | 'opening';
  more?: string;
}

export function bank({ tag = 'one', pinIn, more = '' }: Changes = {}) {
  const [pin, ask] = pinIn === 'tasks' ? [`, ${PIN}`, `${ASK_PIN}, `] : ['', ''];
  return {
    'config.yml': 'bot_name: bank\n',
    'agents.yml': `${more}
desk: { type: ensemble agent, steps: [call: welcome], contains: [transfer, balance, complaint] }
welcome:
  type: flow agent
  ${pinIn === 'opening' ? `args: [${PIN}]` : ''}
  steps: [${pinIn === 'opening' ? `${ASK_PIN}, ` : ''}bot: Welcome.]
transfer:
  type: flow agent
  examples: [Send money]
  args: [amount: number, payee${pin}]
  steps: [${ask}{ ask: amount, text: How much? }, { ask: payee, text: To whom? }, call: send, bot: "\${send.result}",
    { schedule: receipt, after: 1h }, bot: Any note?, user, bot: Noted.]
balance:
  type: flow agent
  examples: [My balance]
  args: [unused${pin}]
  steps: [${ask}call: look_up, bot: "\${look_up.result}"]
complaint:
  type: flow agent
  examples: [I have a complaint]
  steps: [escalate: support, bot: Back on ${tag}.]
events:
  receipt: { steps: [bot: Receipt by ${tag}.] }
`,
    'tools.ts': `import { TAG } from './tag.ts';
/** @once */
export function send(amount: number, payee: string) { return \`Sent \${amount} to \${payee} by \${TAG}.\`; }
export function look_up() { return \`Balance by \${TAG}.\`; }
export function screen(text: string) { return !text.includes('Mallory'); }
`,
    'tag.ts': `export const TAG = '${tag}';\n`,
  };
}

export function operate(url: string, name = 'bank') {
  const { call } = clientOf(url, ADMIN);
  const B = `/v1/bots/${name}/conversations`;
  const run = (...args: string[]) => troupe([...args, '--server', url], { cwd: folderWith(), env });
  const exported = async (id: string) => (await call('GET', `${B}/${id}/export`)).body;
  return {
    call,
    B,
    run,
    exported,
    /** Gives the new version. */
    async deploy(files: Record<string, string>, query = ''): Promise<string> {
      const body = new FormData();
      body.set('file', new Blob([zipOf(files)]), `${name}.zip`);
      const headers = { authorization: `Bearer ${ADMIN}` };
      const response = await fetch(`${url}/v1/deploy${query}`, { method: 'POST', headers, body });
      const answer = await response.text();
      expect(response.status, answer).toBe(200);
      return JSON.parse(answer).version;
    },
    /** Gives what the bot says to the last of them. */
    async say(id: string, ...texts: string[]) {
      await call('POST', B, { id, start: true });
      let said = '';
      for (const text of texts) {
        const { body } = await call('POST', `${B}/${id}/messages`, { text });
        said = body.messages.map((message: { text: string }) => message.text).join(' ');
      }
      return said;
    },
    lastVersion: async (id: string) => (await exported(id)).turns.at(-1).events.at(-1).version,
    versions: async () => (await call('GET', `/v1/bots/${name}/versions`)).body.versions,
  };
}
