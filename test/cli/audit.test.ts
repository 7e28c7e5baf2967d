import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { troupe } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';

const TOOLS = `
throw new Error('An audit must not run this.');
export function verify(pin: string): boolean { return true; }
/** @once */
export function pay(customer_id: string, amount: number, account: string): void {}
export function refund(amount: number): void {}
export function log(text: string): void {}
export function polite(text: string): boolean { return true; }`;

const BOT = `
session:
  customer_id: string
  verified: { type: boolean, default: false }
  guest: { type: boolean, default: true }
policies:
  pay: { requires: amount > 0 and amount <= 100, confirm: true }
redact: [card, email]
guardrails: { input: [polite] }
allow: { read: [../data], net: true }
trusted_commands: [git status]
mcp:
  crm: { url: "https://crm.example/mcp?key=hunter2hunter2", tools: [notify] }
sign_in:
  type: flow agent
  args: [pin: { type: string, sensitive: true }]
  steps:
    - ask: pin
    - call: verify
    - if: verify.result
      then: [set: { session.verified: true }]
helper:
  type: llm agent
  description: Helps.
  prompt: Help.
  uses: [pay: { args: { account: current } }, notify: { args: { to: desk } }]
refunds:
  type: flow agent
  description: Refunds.
  steps:
    - if: not session.guest
      then: [{ call: refund, args: { amount: 5 } }]
main:
  type: ensemble agent
  requires: session.verified
  otherwise: sign_in
  contains: [helper, refunds]
`;

const audit = (yaml: string, flags: string[] = [], files = {}) =>
  troupe(['audit', '.', ...flags], {
    cwd: folderWith({ 'agents.yml': yaml, 'tools.ts': TOOLS, ...files }),
  });
let saved: string | undefined;
const earlier = async () => (saved ??= (await audit(BOT, ['--format', 'json'])).stdout);

function edited(edits: string[][]) {
  return edits.reduce((yaml, [from = '', to = '']) => {
    expect(yaml).toContain(from);
    return yaml.replace(from, () => to);
  }, BOT);
}

async function against(...edits: string[][]) {
  const flags = ['--against', 'audit.json', '--format', 'json'];
  const { status, stdout, stderr } = await audit(edited(edits), flags, {
    'audit.json': await earlier(),
  });
  expect(stderr).toBe('');
  const { widenings } = JSON.parse(stdout);
  return { status, found: widenings.map(({ kind, message }: never) => `${kind}: ${message}`) };
}

test('the page says who can call what, and runs none of the code', async () => {
  const { status, stdout } = await audit(BOT);
  const page = stdout.replace(/\s+/g, ' ');
  expect(status).toBe(0);
  for (const words of [
    'customer_id text; an identity',
    'sign_in sets it to True (literal) if verify.success and verify.result',
    'main session.verified, or sign_in runs first',
    'pay once; requires session.customer_id != None and amount > 0 and amount <= 100; customer_id from session (host)',
    'helper its model, confirmed, if session.verified; account from literal; amount from model',
    'refunds a step, not confirmed, if session.verified and not session.guest',
    'MCP tool crm/notify, signature unknown',
    'any argument from model; to from literal',
    'sign_in.pin from user; goes to "pin" of "verify"',
    'input guardrails polite',
    'reads ../data',
    'Not proved',
  ]) {
    expect(page).toContain(words);
  }
  expect(Math.max(...stdout.split('\n').map(({ length }) => length))).toBeLessThanOrEqual(100);
  expect(stdout + (await earlier())).not.toContain('hunter2');
});

test('the JSON is the same wherever the bot is, and in whatever order', async () => {
  const at = BOT.indexOf('helper:');
  const { stdout } = await audit(`${BOT.slice(at)}\n# Moved.${BOT.slice(0, at)}`, [
    '--format',
    'json',
  ]);
  expect({ ...JSON.parse(stdout), bot: '' }).toEqual({
    ...JSON.parse(await earlier()),
    bot: '',
    version: 1,
  });
});

describe('against an earlier audit', () => {
  test('rewording, reordering and tightening pass', async () => {
    const result = await against(
      ['prompt: Help.', 'prompt: Be kind.'],
      [
        'amount > 0 and amount <= 100, confirm: true',
        '50 > amount and (amount >= 1), confirm: "Pay?"',
      ],
      ['  requires: session.verified\n  otherwise: sign_in\n', ''],
      [
        'description: Helps.',
        'description: Helps.\n  requires: session.verified == True\n  otherwise: sign_in',
      ],
      [
        'description: Refunds.',
        'description: Refunds.\n  requires: session.verified and not session.guest',
      ],
      [
        '    - if: not session.guest\n      then: [{ call: refund, args: { amount: 5 } }]',
        '    - { call: refund, args: { amount: 5 } }',
      ],
      [
        'contains: [helper, refunds]',
        'contains: [refunds, helper]\n  requires: True and session.verified\n  otherwise: sign_in',
      ],
      ['account: current', 'account: current, amount: 5'],
      ['../data', '../data/prices/'],
      ['git status', 'git status -s'],
      ['[card, email]', '[email, iban, card]'],
    );
    expect(result).toEqual({ status: 0, found: [] });
  });

  test('each way in which the bot can do more is listed', async () => {
    const { status, found } = await against(
      ['amount <= 100, confirm: true', 'amount <= 100.5'],
      ['customer_id: string', 'customer_id: { type: string, identity: false }'],
      ['default: true', 'default: false'],
      [
        'pay: { args: { account: current } }, notify: { args: { to: desk } }',
        'pay, notify, refund',
      ],
      [
        '    - if: verify.result\n      then: [set: { session.verified: true }]',
        '    - set: { session.verified: true }\n    - set: { session.guest: false }\n    - { call: log, args: { text: pin } }',
      ],
      ['[card, email]', '[card]'],
      ['guardrails: { input: [polite] }', 'limits: { seconds: 60 }'],
      ['../data', '..'],
      ['git status', 'git'],
      ['crm.example', 'other.example'],
    );
    expect(status).toBe(1);
    expect(found).toEqual([
      'identity-dropped: a change of "session.customer_id" no longer makes the bot forget the customer',
      'changed-default: "session.guest" starts as False, not True',
      'new-writer: "sign_in" sets "session.guest" to False, which is new',
      'weaker-condition: the step where "sign_in" sets "session.verified" to True needs verify.success, where it needed verify.success and verify.result',
      'new-tool: "sign_in" can call "log", which is new',
      'less-trusted: "to" in the call of "notify" by the model of "helper" comes from a model, not a fixed value',
      expect.stringMatching(
        /^weaker-condition: the tool "pay" needs .*100\.5, where it needed .*100$/,
      ),
      'confirmation-dropped: the call of "pay" by the model of "helper" is no longer confirmed',
      'less-trusted: "account" in the call of "pay" by the model of "helper" comes from a model, not a fixed value',
      'new-caller: the model of "helper" can now call "refund"',
      'new-sensitive-place: the sensitive "sign_in.pin" now goes to "text" of "log"',
      'redact-dropped: "redact" no longer hides email',
      'guardrail-dropped: "polite" no longer checks the input',
      'wider-sandbox: tools can now read ".."',
      'wider-sandbox: tools can now run "git" with no confirmation',
      'wider-sandbox: tools can now use 60 seconds, not 30',
      'wider-sandbox: tools can now come from a new or changed MCP server, "crm" (https://other.example)',
    ]);
  });

  test.each([
    [
      'the agent "helper" no longer needs session.verified',
      ['  requires: session.verified\n  otherwise: sign_in\n', '  steps: [call: sign_in]\n'],
    ],
    [
      'the call of "refund" by "refunds" needs session.verified, where',
      ['not session.guest', '_user_input == "please"'],
    ],
    [
      'the agent "refunds" no longer needs',
      ['    - ask: pin', '    - call: refunds\n    - ask: pin'],
    ],
    ['"sign_in.pin" is no longer sensitive', [', sensitive: true', '']],
  ])('%s', async (words, edit) => {
    expect((await against(edit)).found.join('\n')).toContain(words);
  });

  test('as text, from a file that PowerShell wrote', async () => {
    const file = Buffer.from(`\ufeff${(await earlier()).replaceAll('\n', '\r\n')}`, 'utf16le');
    const yaml = edited([['[card, email]', '[card]']]);
    const { status, stdout } = await audit(yaml, ['--against', 'a.json'], { 'a.json': file });
    expect(status).toBe(1);
    expect(stdout).toContain('in 1 way:\n  - [redact-dropped] "redact" no longer hides email');
  });

  test.each([
    ['', 'a.json is empty'],
    ['{"version": 1,\n}', 'a.json is not JSON'],
    ['{"version": 1, "bot": "x"}', 'a.json is not an audit (session:'],
    ['{"version": 2}', 'Upgrade Troupe'],
  ])('%j is refused', async (text, words) => {
    const { status, stderr } = await audit(BOT, ['--against', 'a.json'], { 'a.json': text });
    expect(status).toBe(2);
    expect(stderr).toContain(words);
  });
});

test('a bot with errors gets no audit, and check gives the path in every format', async () => {
  const cwd = folderWith({ 'tools.ts': TOOLS });
  writeFileSync(
    join(cwd, 'agents.yml'),
    edited([['session.verified: true', 'session.customer_id: _user_input']]),
  );
  const check = async (format: string) =>
    (await troupe(['check', '--format', format], { cwd })).stdout;
  const note = `"session.customer_id" gets the user's message`;

  const { status, stdout, stderr } = await troupe(['audit', '.'], { cwd });
  expect([status, stdout]).toEqual([1, '']);
  expect(stderr).toContain(`agents.yml:21  ${note}`);
  expect(await check('github')).toContain(`%0Aagents.yml:21  ${note}%0A`);
  expect(JSON.parse(await check('json')).diagnostics).toContainEqual(
    expect.objectContaining({ path: [{ span: expect.objectContaining({ line: 21 }), note }] }),
  );
  const { results } = JSON.parse(await check('sarif')).runs[0];
  const { codeFlows } = results.find(({ ruleId }: never) => ruleId === 'untrusted-session');
  expect(codeFlows[0].threadFlows[0].locations).toMatchObject([
    { location: { message: { text: note }, physicalLocation: { region: { startLine: 21 } } } },
  ]);
});
