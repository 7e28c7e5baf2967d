import { createHmac } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith } from '../support/folder.ts';

export const JWT_SECRET = 'shared-with-the-site-9f27c1d04be85a36';
export const PIN = '73915286';

/** Says who it takes the customer for, guards a balance, asks for a PIN, and can sign out. */
export const VAULT_FILES = {
  'agents.yml': `
session:
  customer_id: string
  channel_user: string
  tier: { enum: [basic, gold], default: basic }

policies:
  withdraw: { requires: session.tier == "gold", otherwise: Gold only. }

guardrails: { input: [polite] }

who:
  type: flow agent
  examples: [who]
  steps:
    - bot: You are \${session.customer_id}\${session.channel_user}, \${session.tier}.

balance:
  type: flow agent
  examples: [balance]
  requires: session.customer_id != None
  otherwise: wait_for_sign_in
  steps:
    - bot: The balance of \${session.customer_id} is 5.

wait_for_sign_in:
  type: flow agent
  steps:
    - bot: Please sign in.
    - user

cash:
  type: flow agent
  examples: [cash]
  steps:
    - call: withdraw

unlock:
  type: flow agent
  examples: [unlock]
  args:
    - pin: { type: string, pattern: '^\\d{8}$', sensitive: true }
  steps:
    - ask: pin
      text: Your PIN?
    - call: check
    - bot: \${check.result}

leave:
  type: flow agent
  examples: [leave]
  steps:
    - bot: Bye, \${session.customer_id}.
    - set: { session.customer_id: None }
    - bot: Signed out.

main:
  type: ensemble agent
  contains: [who, balance, cash, unlock, leave]
  steps:
    - bot: Hello.
`,
  'tools.js': `
export function check(pin) { return Number(pin) % 9973 === ${Number(PIN) % 9973} ? 'Unlocked.' : 'Wrong.'; }
export function withdraw() {}
export function polite(text) { return !text.includes('rude'); }
`,
};

export function vault() {
  const files = Object.entries(VAULT_FILES).map(([name, text]) => [`vault/${name}`, text]);
  return join(folderWith(Object.fromEntries(files)), 'vault');
}

export const inSeconds = (seconds: number) => Date.now() / 1000 + seconds;

/** Made by hand, as a site in another language would. */
export function jwtFor(
  customer: string,
  claims: object = {},
  alg = 'HS256',
  sign = (text: string) => createHmac('sha256', JWT_SECRET).update(text).digest(),
) {
  const payload = { sub: customer, customer_id: customer, aud: 'vault', exp: inSeconds(600) };
  const text = [{ alg }, { ...payload, ...claims }]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  return `${text}.${sign(text).toString('base64url')}`;
}

/** A SQLite store with its log. */
export function bytesOfStore(folder: string) {
  const files = readdirSync(folder).filter((name) => name.startsWith('store.db'));
  return files.map((name) => readFileSync(join(folder, name), 'latin1')).join();
}
