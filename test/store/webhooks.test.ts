import { describe, expect, test } from 'vitest';
import type { TurnEvent } from '../../src/engine/events.ts';
import type { State } from '../../src/engine/state.ts';
import type { Store, Webhook } from '../../src/store/store.ts';
import {
  answer,
  begin,
  channel,
  emptyPlace,
  ENGINES,
  eventually,
  key,
  leaseNew,
  open,
  select,
  work,
} from './stores.ts';

const escalation = { queue: 'support', since: 0, summary: 'her words', tasks: [] };

/** Commits a turn that completes these tasks. */
async function complete(store: Store, ids: string[], at = key, changes: Partial<State> = {}) {
  const lease = await leaseNew(store, `her words ${ids.join()}`, at);
  const end: TurnEvent = {
    type: 'end',
    status: 'waiting',
    tasks: ids.map((id) => ({ id, agent: 'pay', outcome: 'completed' })),
    modelCalls: 0,
    tokens: { input: 0, output: 0, cached: 0 },
    ms: 0,
  };
  const state = { ...lease.conversation.state, transcript: [], ...changes };
  await store.commit(lease, { state, events: [end] });
}

const nameOf = ({ notice }: Webhook) => (notice.kind === 'task' ? notice.task.id : notice.kind);
const down = () => Promise.reject(new Error('The endpoint is down.'));

describe.each(ENGINES)('%s', (engine) => {
  test('nothing is queued until a process sends webhooks', async (context) => {
    const place = await emptyPlace(engine, context);
    const store = await open(place);
    await begin(store);
    await complete(store, ['a']);
    expect(await select(place, 'SELECT * FROM troupe_webhooks')).toEqual([]);
    expect(await select(place, 'SELECT * FROM troupe_jobs')).toEqual([]);
  });

  test("two senders deliver a third process's webhooks once and in order", async (context) => {
    const place = await emptyPlace(engine, context);
    const [store, ...senders] = [await open(place), await open(place), await open(place)];
    const sent: Webhook[] = [];
    let refused: Webhook | undefined;
    for (const sender of senders) {
      await sender.startWebhooks((webhook) => {
        if (nameOf(webhook) === '3' && !refused) return ((refused = webhook), down());
        return Promise.resolve(void sent.push(webhook));
      });
    }
    await begin(store);
    const ids = Array.from({ length: 20 }, (_, at) => String(at));
    await complete(store, ids.slice(0, 12));
    await eventually(() => refused).toBeDefined();
    for (const id of ids.slice(12)) await complete(store, [id]);
    await eventually(() => select(place, 'SELECT * FROM troupe_jobs')).toEqual([]);
    expect(sent.map(nameOf)).toEqual(ids);
    expect(sent[3]).toEqual(refused);
    expect(new Set(sent.map(({ id }) => id)).size).toBe(ids.length);
  });

  test('an endpoint that hangs holds up no reply or timer', async (context) => {
    const store = await open(await emptyPlace(engine, context));
    const hanging: (() => void)[] = [];
    await store.startWebhooks(() => new Promise((resolve) => hanging.push(resolve)));
    for (let count = 0; count < 16; count++) {
      const other = { ...key, id: String(count) };
      await begin(store, {}, other);
      await complete(store, ['a'], other);
    }
    await eventually(() => hanging.length).toBe(16);
    const done: string[] = [];
    await work(store, {
      timer: () => Promise.resolve(void done.push('timer')),
      deliver: () => Promise.resolve(void done.push('reply')),
    });
    await begin(store, { channel });
    await complete(store, ['a'], key, { timer: { at: 1, fired: 0 } });
    await eventually(() => done.toSorted()).toEqual(['reply', 'timer']);
    await store.delete(key);
    for (const answerIt of hanging) answerIt();
  });

  test("the queue holds no one's words, and goes with its conversation", async (context) => {
    const place = await emptyPlace(engine, context);
    const store = await open(place);
    let last: Webhook | undefined;
    await store.startWebhooks((webhook) => ((last = webhook), down()));
    await begin(store);
    await answer(store, await leaseNew(store, 'first'), { escalation });
    await complete(store, ['a']);
    await eventually(() => JSON.stringify(last)).toContain('her words');
    const queued = await select(place, 'SELECT webhook, job FROM troupe_webhooks, troupe_jobs');
    expect(queued).toHaveLength(2);
    expect(JSON.stringify(queued)).not.toContain('her words');

    await complete(store, ['b'], key, { epoch: 1 });
    await eventually(() => JSON.stringify(last)).not.toContain('her words');
    await store.delete(key);
    expect(await select(place, 'SELECT * FROM troupe_webhooks')).toEqual([]);
  });
});
