import { describe, expect, onTestFinished, test } from 'vitest';
import type { EndEvent, TaskReport, TurnEvent } from '../../src/engine/events.ts';
import type { State, TranscriptEntry } from '../../src/engine/state.ts';
import type { Input } from '../../src/engine/turn.ts';
import { MIGRATIONS } from '../../src/store/migrations.ts';
import { recordTables } from '../../src/store/record-tables.ts';
import type { ListQuery } from '../../src/store/records.ts';
import type { Store, Webhook } from '../../src/store/store.ts';
import { begin, emptyPlace, ENGINES, eventually, execute, open, select, work } from './stores.ts';

const AWKWARD = 'a\0b \ud800 🎭 "\'\\u0000 ? $1 %';
const EVER = { bot: 'bank', since: 0, until: Number.MAX_SAFE_INTEGER };
const tokens = { input: 0, output: 0, cached: 0 };
const user = (text: string): TranscriptEntry => ({ kind: 'user', text });
const paying: TaskReport = { id: '1', agent: 'pay', step: 'ask: amount' };

interface Turn extends Partial<EndEvent> {
  input?: Input;
  state?: Partial<State>;
  events?: TurnEvent[];
}

/** Commits a turn that has these results, in a conversation that is created if need be. */
async function turn(store: Store, id: string, { input, state, events = [], ...end }: Turn = {}) {
  const key = { bot: 'bank', id };
  if (!(await store.get(key))) await begin(store, {}, key);
  const message = input ?? { kind: 'message', text: 'hi', images: [] };
  await store.accept(key, { id: crypto.randomUUID(), input: message });
  const lease = (await store.acquire(key))!;
  await store.commit(lease, {
    state: { ...lease.conversation.state, transcript: [], ...state },
    events: [...events, { type: 'end', status: 'waiting', modelCalls: 0, tokens, ms: 1, ...end }],
  });
}

async function ids(store: Store, query: Partial<ListQuery>) {
  return (await store.list({ bot: 'bank', limit: 99, ...query })).map(({ id }) => id);
}

describe.each(ENGINES)('%s', (engine) => {
  test('any text is recorded and found as text, until the customer changes', async (context) => {
    const place = await emptyPlace(engine, context);
    const store = await open(place);
    const escalation = { queue: AWKWARD, person: AWKWARD, since: 1, summary: '', tasks: [] };
    await turn(store, 'plain', { state: { transcript: [user('ÜBER 100 or\nmore')] } });
    await turn(store, 'Odd', {
      state: { transcript: [user(AWKWARD)], escalation },
      events: [
        { type: 'usage', agent: AWKWARD, model: 'm', tokens: { ...tokens, input: 7 }, ms: 1 },
      ],
      tasks: [{ id: AWKWARD, agent: AWKWARD, step: AWKWARD }],
      misunderstood: AWKWARD,
      version: AWKWARD,
    });
    for (const name of ['search', 'queue', 'person', 'agent', 'version'])
      expect(await ids(store, { [name]: AWKWARD }), name).toEqual(['Odd']);
    for (const search of ['%', '\\', 'oDD']) expect(await ids(store, { search })).toEqual(['Odd']);
    for (const search of ['_', '1.0', 'kind']) expect(await ids(store, { search })).toEqual([]);
    expect(await ids(store, { search: 'über 100 OR more' })).toEqual(['plain']);
    expect(await store.tally({ ...EVER, agent: AWKWARD })).toMatchObject({
      tasks: [{ agent: AWKWARD, version: AWKWARD, step: AWKWARD, outcome: 'open', count: 1 }],
      tokens: { input: 7 },
      misunderstood: 1,
    });
    expect(await store.misunderstood(EVER, 9)).toEqual([{ id: 'Odd', text: AWKWARD }]);
    expect(await store.botNames()).toEqual(['bank']);

    await turn(store, 'Odd', {
      state: { epoch: 1, transcript: [user('Next')], escalation: undefined },
    });
    expect(await select(place, 'SELECT words, misunderstood FROM troupe_words ORDER BY 1')).toEqual(
      ['next', 'über 100 or more'].map((words) => ({ words, misunderstood: null })),
    );
    expect(await ids(store, { outcome: 'abandoned' })).toEqual(['Odd']);
  });

  test('silence abandons a task once, and only the user takes it up again', async (context) => {
    const place = await emptyPlace(engine, context);
    const [hasty, patient] = [await open(place, { abandonAfter: 0 }), await open(place)];
    const escalation = { queue: 'help', since: 1, summary: '', tasks: [] };
    const sent: Webhook[] = [];
    await patient.startWebhooks((webhook) => Promise.resolve(void sent.push(webhook)));
    await turn(hasty, 'left', { tasks: [paying] });
    await turn(hasty, 'awaiting', { tasks: [{ ...paying, awaitsEvent: true }] });
    await turn(hasty, 'queued', { tasks: [paying], state: { escalation } });
    await turn(patient, 'thinking', { tasks: [paying] });
    await turn(patient, 'left', { tasks: [paying], input: { kind: 'timer' } });
    const abandoned = () => ids(patient, { outcome: 'abandoned' });
    expect(await abandoned()).toEqual(['left']);

    await Promise.all([work(hasty), work(patient)]);
    const notice = { kind: 'task', task: { ...paying, outcome: 'abandoned' } };
    await eventually(() => sent).toMatchObject([{ key: { id: 'left' }, notice }]);
    await turn(patient, 'left', { tasks: [paying], input: { kind: 'timer' } });
    expect(await abandoned()).toEqual(['left']);
    await turn(patient, 'left', { tasks: [paying] });
    expect(await abandoned()).toEqual([]);
    await turn(patient, 'left', { tasks: [{ ...paying, outcome: 'completed' }] });
    expect(await ids(patient, { outcome: 'completed' })).toEqual(['left']);
    await eventually(() => sent).toMatchObject([
      { notice },
      { notice: { task: { outcome: 'completed' } } },
    ]);
  });

  test('a filter with thousands of matches pages through each of them once', async (context) => {
    const place = await emptyPlace(engine, context);
    const store = await open(place);
    await turn(store, 'first', { status: 'ended' });
    const common = "state_id, bot, 1, 'v1', 'pay'";
    await execute(
      place,
      `WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 4400)
      INSERT INTO troupe_conversations (state_id, bot, id, entries, created_at, updated_at, state, status)
        SELECT 's' || n, bot, 'c' || n, 0, 1, n / 7, state, CASE n % 2 WHEN 0 THEN 'failed' ELSE 'waiting' END
        FROM numbers, troupe_conversations;
      INSERT INTO troupe_tasks SELECT ${common}, '1', 'failed', '', 1, NULL
        FROM troupe_conversations WHERE status = 'failed';
      INSERT INTO troupe_words SELECT ${common}, 1, 'a refund', NULL
        FROM troupe_conversations WHERE status = 'failed'`,
    );
    const even = Array.from({ length: 2200 }, (_, index) => `c${2 * index + 2}`).sort();
    const filters = [{ status: 'failed' }, { outcome: 'failed' }, { search: 'Refund' }] as const;
    for (const [index, filter] of filters.entries()) {
      const query = { ...filter, bot: 'bank', order: index ? 'recent' : 'id' } as const;
      const first = await store.list({ ...query, limit: 1001 });
      const rest = await store.list({ ...query, after: first.at(-1), limit: 9999 });
      expect([...first, ...rest].map(({ id }) => id).sort()).toEqual(even);
    }
  });

  test('an earlier store gets its statuses, previews and words', async (context) => {
    const place = await emptyPlace(engine, context);
    const later = MIGRATIONS[engine].splice(MIGRATIONS[engine].indexOf(recordTables(engine)));
    const restore = () => void MIGRATIONS[engine].push(...later.splice(0));
    onTestFinished(restore);
    const before = await open(place);
    const transcript = [user(AWKWARD), user('Über my\nParcel')];
    const state = await begin(before, {}, { bot: 'bank', id: 'over' });
    await before.create({ bot: 'bank', id: 'said' }, { state: { ...state, id: 's', transcript } });
    const events = JSON.stringify([{ text: AWKWARD }, { type: 'end', status: 'ended' }]);
    await execute(
      place,
      `INSERT INTO troupe_turns VALUES ('${state.id}', 1, 'a', 1, '{}', '${events.replaceAll("'", "''")}'),
        ('${state.id}', 2, 'b', 1, '{}', '[]'),
        ('s', 1, 'a', 1, '{}', '${'['.repeat(1500)}${']'.repeat(1500)}')`,
    );
    await before.close();
    restore();

    const store = await open(place);
    expect(await store.list({ limit: 9 })).toMatchObject([
      { id: 'over', standing: { status: 'ended' } },
      { id: 'said', standing: { status: 'waiting', preview: 'Über my Parcel' } },
    ]);
    expect(await ids(store, { search: 'Über MY parcel' })).toEqual(['said']);
  });
});
