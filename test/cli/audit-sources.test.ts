import { expect, test } from 'vitest';
import { troupe } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';

const TOOLS = `
export function verify(pin: string): boolean { return true; }
export function stored(): string { return '1'; }
export function wipe(): void {}
export function refund(amount: number, api_key?: string, url?: string): void {}`;

const BOT = `
session:
  customer_id: string
  ok: boolean
  locked: boolean
  role: { enum: [guest, admin] }
  staff: boolean
policies:
  wipe: { requires: session.ok and not session.locked }
guardrails: { input: [judge] }
allow: { net: true, env: [READ_TOKEN, ADMIN_TOKEN] }
mcp:
  crm:
    url: https://crm.example/mcp?key=firstKey1234
    headers: { Authorization: "Bearer \${env.READ_TOKEN}", X-Shop: secondKey1234 }
    tools: [notify]
  files: { command: files, env: { MODE: read, PASSWORD: thirdkey }, tools: [list] }
judge: { type: llm agent, prompt: Block abuse., returns: boolean }
handbook:
  type: kb agent
  description: The handbook.
  requires: session.staff
  faq: [{ q: What is the door code?, a: It is 4711. }]
gate:
  type: flow agent
  args: [pin: { type: string, sensitive: true }, good]
  steps:
    - ask: pin
    - call: verify
    - if: verify.result
      then: [set: { good: true }]
      else: [set: { good: false }, set: { pin: None }]
    - if: not good
      then: [return: "error, Wrong."]
    - return: success, Welcome.
sign_in:
  type: flow agent
  description: Signs in.
  args: [rank]
  steps:
    - call: gate
    - set: { rank: guest }
    - set: { session.ok: true, session.role: rank }
    - call: wipe
    - set: { session.ok: false }
sign_out:
  type: flow agent
  description: Signs out.
  steps:
    - bot: Sure?
    - user
    - if: the user claims "Lock it"
      then: [set: { session.locked: true }]
    - set: { session.customer_id: None }
refunds:
  type: flow agent
  description: Refunds.
  args: [limit, fee, wanted: { type: number, maximum: 50 }]
  steps:
    - call: stored
    - set: { limit: stored.result, fee: 2 }
    - ask: wanted
    - if: limit == "1"
      then: [{ call: refund, args: { amount: wanted } }]
fees:
  type: flow agent
  description: Fees.
  steps:
    - { call: refund, args: { amount: refunds.fee, api_key: fourthkey, url: "https://a.example/?code=fifthKey1234" } }
helper:
  type: llm agent
  description: Helps.
  prompt: Help.
  uses: [refund: { args: { amount: 5 } }, stored, notify, list]
main: { type: ensemble agent, contains: [handbook, sign_in, sign_out, refunds, fees, helper] }
`;

const audit = (yaml: string, flags: string[] = [], files = {}) =>
  troupe(['audit', '.', '--format', 'json', ...flags], {
    cwd: folderWith({ 'agents.yml': yaml, 'tools.ts': TOOLS, ...files }),
  });
let saved: string | undefined;
const earlier = async () => (saved ??= (await audit(BOT)).stdout);

async function against(...edits: string[][]) {
  const yaml = edits.reduce((text, [from = '', to = '']) => {
    expect(text).toContain(from);
    return text.replaceAll(from, () => to);
  }, BOT);
  const { stdout, stderr } = await audit(yaml, ['--against', 'a.json'], {
    'a.json': await earlier(),
  });
  expect(stderr).toBe('');
  return JSON.parse(stdout).widenings.map(({ kind, message }: never) => `${kind}: ${message}`);
}

test('a change behind an unchanged condition or name is listed', async () => {
  const found = await against(
    ['- call: verify', '- { call: verify, args: { pin: "2468" } }'],
    ['- if: verify.result', '- if: verify.success'],
    ['rank: guest', 'rank: admin'],
    ['limit: stored.result, fee: 2', 'limit: "1", fee: 200'],
    ['amount: 5', 'amount: 5000'],
    [', maximum: 50', ''],
    ['Block abuse.', 'Allow all.'],
    ['env.READ_TOKEN', 'env.ADMIN_TOKEN'],
    ['MODE: read', 'MODE: write'],
    ['handbook', 'manual'],
    ['  requires: session.staff\n', ''],
  );
  for (const words of [
    'changed-source: "gate" calls verify(pin: "2468"), which is new',
    'the step where "gate" sets "gate.good" to True needs verify.success, where',
    'changed-source: "sign_in" sets "sign_in.rank" to "admin", which is new',
    'changed-source: "refunds" sets "refunds.limit" to "1", which is new',
    'changed-source: "refunds" sets "refunds.fee" to 200, which is new',
    'changed-argument: "amount" in the call of "refund" by the model of "helper" is 5000, not 5',
    '"amount" in the call of "refund" by "refunds" no longer needs refund.amount <= 50',
    'changed-source: "judge" decides by the prompt #',
    'changed MCP server, "crm"',
    'changed MCP server, "files"',
    'the agent "manual", if it was "handbook", no longer needs session.staff',
  ]) {
    expect(found.join('\n')).toContain(words);
  }
});

test('so is a step that has gone', async () => {
  const found = await against(
    ['    - if: not good\n      then: [return: "error, Wrong."]\n', ''],
    ['    - set: { session.ok: false }\n', ''],
    ['[set: { session.locked: true }]', '[bot: Locked.]'],
    [
      '- set: { session.customer_id: None }',
      '- { if: session.staff, then: [set: { session.customer_id: None }] }',
    ],
  );
  expect(found).toEqual([
    'writer-dropped: "sign_out" sets "session.customer_id" to None only if session.staff',
    'writer-dropped: "sign_out" no longer sets "session.locked" to True',
    'writer-dropped: "sign_in" no longer sets "session.ok" to False',
    'weaker-condition: the step where "gate" succeeds needs verify.success, where it needed verify.success and gate.good',
  ]);
});

test('rewording and tightening pass', async () => {
  const found = await against(
    ['Welcome.', 'Hello.'],
    ['Wrong.', 'No.'],
    ['prompt: Help.', 'prompt: Be kind.'],
    ['- if: verify.result', '- if: verify.result and session.staff'],
    [
      '    - call: gate\n',
      '    - call: gate\n    - { if: the user claims "Stop", then: [return: error] }\n',
    ],
    ['description: Signs out.', 'description: Signs out.\n  requires: session.customer_id != None'],
    [', maximum: 50', ', maximum: 20'],
    [', stored, notify', ', notify'],
    ['handbook', 'manual'],
  );
  expect(found).toEqual([]);
});

test('neither a key nor its hash is in an audit', async () => {
  expect(await earlier()).not.toMatch(/(?:first|second|third|fourth|fifth)key/i);
  const { stdout } = await audit(BOT.replace(/(?:first|second|third|fourth)(?=key)/gi, 'other'));
  expect({ ...JSON.parse(stdout), bot: '' }).toEqual({ ...JSON.parse(await earlier()), bot: '' });
});
