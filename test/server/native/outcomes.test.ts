import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { loadBot, openStore, type ConversationFilter } from '../../../src/index.ts';
import { emptyPlace, ENGINES, eventually } from '../../store/stores.ts';
import { eventsOf, troupe } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';
import { serve } from '../../support/serve.ts';
import { clientOf, TOKEN } from './client.ts';

const B = '/v1/bots/shop/conversations';
const REPORT = '/v1/bots/shop/report';
const ESCAPES = 'zork \x1b[2J\x1b]0;owned\x07 \u202e**frob**';

const FILES = {
  'shop/agents.yml': `
main: { steps: [call: desk] }
desk: { type: ensemble agent, contains: [pay, crash, person, hurry] }
pay:
  type: flow agent
  description: Pay a bill.
  examples: [pay]
  args: [amount: number]
  steps: [{ ask: amount, tries: 2 }, bot: Paid.]
crash: { type: flow agent, description: Crash., examples: [crash], steps: [call: boom] }
person: { type: flow agent, description: A person., examples: [person], steps: [escalate: support] }
hurry:
  type: flow agent
  description: Hurry.
  examples: [hurry]
  steps: [{ escalate: night, within: 1s }, { if: escalate.error, then: [bot: No one is in.] }]
`,
  'shop/tools.js': 'export function boom() { throw new Error("down"); }',
};

async function serveShop(store: string, args: string[] = []) {
  const bot = join(folderWith(FILES), 'shop');
  const server = await serve(bot, { args, env: { TROUPE_STORE: store, TROUPE_TOKEN: TOKEN } });
  const client = clientOf(server.url, TOKEN);
  const get = async (path: string) => (await client.call('GET', path)).body;
  async function talk(id: string, ...texts: string[]) {
    await client.call('POST', B, { id });
    const answers = [];
    for (const text of texts)
      answers.push((await client.call('POST', `${B}/${id}/messages`, { text })).body);
    return answers;
  }
  const ids = async (query: string) =>
    (await get(`${B}?${query}`)).conversations.map(({ id }: { id: string }) => id);
  return { ...server, ...client, get, talk, ids };
}

test.for(ENGINES)('outcomes are logged, listed and reported, on %s', async (engine, context) => {
  const store = await emptyPlace(engine, context);
  const { url, call, get, talk, ids, logs } = await serveShop(store);
  await talk('late', 'hurry');
  await talk('paid', 'pay', '5');
  const [crashed] = await talk('broken', 'crash');
  await talk('muddled', 'pay', 'blorp', 'zzgh');
  await talk('lost', 'Do you sell gift cards?', ESCAPES, 'gift cards, do you have any');
  await talk('queued', 'person');
  await talk('helped', 'person');
  await eventually(() => ids('status=escalated')).toEqual(['helped', 'queued']);
  await call('POST', `${B}/helped/replies`, { author: 'Ana', text: 'Hello,\nI am here.' });

  expect(crashed.status).toBe('waiting');
  const failed = { agent: 'crash', outcome: 'failed', step: 'call: boom' };
  expect(logs.find((line) => line.conversation === 'broken' && line.msg === 'turn')).toMatchObject({
    status: 'failed',
    outcomes: [failed],
  });
  const headers = { authorization: `Bearer ${TOKEN}` };
  const metrics = await (await fetch(`${url}/metrics`, { headers })).text();
  expect(metrics).toContain('troupe_turns_total{bot="shop",status="failed"} 1');
  expect(metrics).toContain('troupe_tasks_total{bot="shop",agent="pay",outcome="gave_up"} 1');

  const { version, updatedAt, ...helped } = await get(`${B}/helped`);
  expect(helped).toMatchObject({
    status: 'escalated',
    preview: 'Hello, I am here.',
    previewBy: 'person',
    escalation: { queue: 'support', person: 'Ana', tasks: [{ agent: 'person' }] },
  });
  for (const [query, expected] of Object.entries({
    'status=failed': ['broken'],
    'outcome=failed': ['broken'],
    'agent=pay': ['muddled', 'paid'],
    [`agent=pay&outcome=completed&version=${version}&since=1h`]: ['paid'],
    'agent=crash&outcome=completed': [],
    'version=other': [],
    'queue=support&order=recent': ['helped', 'queued'],
    'person=Ana': ['helped'],
    [`since=${updatedAt}`]: ['helped'],
    [`until=${updatedAt}&queue=support`]: ['queued'],
    'search=GIFT+card': ['lost'],
    'search=i+am+here': ['helped'],
    'search=udd': ['muddled'],
  }))
    expect(await ids(query), query).toEqual(expected);
  const { next } = await get(`${B}?order=recent&limit=3`);
  expect(await ids(`order=recent&after=${next}`)).toEqual((await ids('order=recent')).slice(3));

  const report = await get(REPORT);
  const tasks = { completed: 1, cancelled: 0, failed: 1, gave_up: 1, escalated: 3, abandoned: 0 };
  expect(report).toMatchObject({
    interval: 'day',
    tasks,
    versions: [{ version, tasks }],
    steps: [{ agent: 'pay', step: 'ask: amount', gave_up: 1 }],
    escalations: [
      { queue: 'support', total: 2, taken: 1, waiting: 1, averageWaitMs: expect.any(Number) },
      { queue: 'night', total: 1, expired: 1 },
    ],
  });
  expect(report.periods).toHaveLength(30);
  expect(report.misunderstood.groups[0]).toMatchObject({
    count: 2,
    examples: [{ id: 'lost' }, { id: 'lost' }],
  });
  expect((await get(`${REPORT}?agent=pay&since=1970-01-01`)).agents).toMatchObject([
    { agent: 'pay', tasks: { completed: 1, gave_up: 1, failed: 0 } },
  ]);
  expect((await get(`${REPORT}?until=1h`)).agents).toEqual([]);

  const run = (...args: string[]) => troupe([...args, '--store', store], { cwd: folderWith() });
  const [text, json, listed] = await Promise.all([
    run('report'),
    run('report', 'shop', '--json', '--bot-version', version),
    run('conversations', 'list', '--outcome=escalated', '--order=recent', '--agent=person'),
  ]);
  expect(text.stdout).toMatch(/^ {2}escalated +3 +50% +█{20}$/m);
  expect(text.stdout).toMatch(/"zork +\*\*frob\*\*"/);
  expect(eventsOf(json.stdout)).toMatchObject([{ tasks }]);
  expect(listed.stdout).toMatch(/^shop\thelped\t.*\tescalated\nshop\tqueued\t/);

  await call('DELETE', `${B}/lost`);
  expect(JSON.stringify(await get(REPORT))).not.toContain('gift');
  await talk('broken', 'pay');
  expect([await ids('status=failed'), await ids('outcome=failed')]).toEqual([[], ['broken']]);
});

test('an unknown filter or value is refused, with a suggestion', async () => {
  const store = join(folderWith(), 'troupe.db');
  const { url, call, talk } = await serveShop(store);
  await talk('paid', 'pay', '5');
  for (const [path, remedy] of Object.entries({
    [`${B}?staus=failed`]: 'no filter "staus". Did you mean "status"?',
    [`${B}?status=faild`]: 'Did you mean "failed"?',
    [`${B}?outcome=gave-up`]: 'Did you mean "gave_up"?',
    [`${B}?order=best`]: 'Use one of: id, recent.',
    [`${B}?agent=crsh`]: 'Did you mean "crash"?',
    [`${B}?status=failed&status=ended`]: 'must be one text',
    [`${B}?since=2026-02-30`]: 'must be a time',
    [`${B}?since=1h&until=2h`]: 'must be earlier',
    [`${B}?order=recent&after=paid`]: 'the "next" of a page',
    [`${REPORT}?status=failed`]: 'Use one of: since, until, agent, version.',
    [`${REPORT}?agent=pai`]: 'Did you mean "pay"?',
  })) {
    const { status, body } = await call('GET', path);
    expect([status, body.error.message], path).toEqual([400, expect.stringContaining(remedy)]);
  }
  for (const path of [REPORT, '/v1/inbox/events', `${B}/paid/test`])
    expect((await clientOf(url).call('GET', path)).status, path).toBe(401);

  const refused = await troupe(['report', 'shpo', '--store', store], { cwd: folderWith() });
  expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining('mean "shop"?') });
  const admin = await openStore(store);
  onTestFinished(() => admin.close());
  const first = (filter: ConversationFilter) => admin.list(filter)[Symbol.asyncIterator]().next();
  await expect(first({ agnt: 'pay' } as object)).rejects.toThrow('Did you mean "agent"?');
  expect((await first({ outcome: 'completed', since: new Date(0) })).value.id).toBe('paid');
});

test('a silent user abandons a task, and the inbox hears of every process', async () => {
  const store = join(folderWith(), 'troupe.db');
  const { stream, call, get, talk, ids, logs } = await serveShop(store, ['--abandon-after=1s']);
  const { events } = await stream('GET', '/v1/inbox/events');
  await talk('slow', 'pay');
  await eventually(() => logs.map(({ msg }) => msg)).toContain('task abandoned');
  expect((await get(REPORT)).steps).toMatchObject([{ step: 'ask: amount', abandoned: 1 }]);
  await talk('slow', '5');
  expect([await ids('outcome=abandoned'), await ids('outcome=completed')]).toEqual([[], ['slow']]);

  const bot = await loadBot(join(folderWith(FILES), 'shop'), { env: {} });
  const other = await openStore(store, { bots: [bot] });
  onTestFinished(() => other.close().then(() => bot.close()));
  await (await other.conversation({ bot: 'shop', id: 'far' })).send('pay');
  const heard = () => new Set(events.splice(0).map(({ id }) => id));
  await eventually(() => events.at(-1)).toMatchObject({ bot: 'shop', id: 'far' });
  expect(heard()).toEqual(new Set([undefined, 'slow', 'far']));
  await call('DELETE', `${B}/slow`);
  await eventually(heard).toContain('slow');
});
