import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { queryPostgres, type Postgres } from '../support/postgres.ts';
import type { Answer } from '../support/provider.ts';
import { comparable, runTroupe } from './releases.ts';
import { CONVERSATIONS, until, type Call, type Server } from './server.ts';

/** What a server does with a restored store. */
export interface Plan {
  /** How many turns each conversation has once the pending work is done. */
  turns: Record<string, number>;
  /** How many messages each Messenger user gets meanwhile. */
  deliveries: Record<string, number>;
  /** Made after that, in order. */
  calls: (Call & { model?: Answer[]; prompted?: string })[];
}

/** Gives the `--store` of a copy of a release's store: on PostgreSQL if one is given. */
export async function restore(folder: string, scratch: string, postgres?: Postgres) {
  if (postgres) {
    const url = await postgres.database();
    await queryPostgres(url, readFileSync(join(folder, 'postgres/dump.sql'), 'utf8'));
    return url;
  }
  const path = join(scratch, 'restored.db');
  copyFileSync(join(folder, 'sqlite/troupe.db'), path);
  return path;
}

export function exportOf(build: string, store: string) {
  return runTroupe(build, ['conversations', 'export', 'clerk', `--store=${store}`]);
}

/** Waits for the pending work, makes the plan's calls, and gives all that a client can see. */
export async function carryOn({ call, provider, messenger }: Server, plan: Plan) {
  const exported = async (id: string) =>
    (await call({ path: `${CONVERSATIONS}/${id}/export` })).body;
  for (const [id, count] of Object.entries(plan.turns)) {
    await until(`turn ${count} of ${id}`, async () => (await exported(id)).turns?.length >= count);
  }
  for (const [user, count] of Object.entries(plan.deliveries)) {
    await until(`the replies to ${user}`, () => messenger.sent[user]?.length >= count);
  }
  const modelCalls = provider.requests.length;

  const answers = [];
  for (const { model = [], prompted, ...each } of plan.calls) {
    provider.script(...model);
    const { status, body } = await call(each);
    const sent = JSON.stringify(provider.requests.at(-1)?.body ?? null);
    answers.push({
      status,
      // A completion's id and time are new each time.
      body: body.choices?.[0].message.content ?? body,
      ...(prompted && { wasPrompted: sent.includes(prompted) }),
    });
  }

  const events: Record<string, unknown> = {};
  for (const id of Object.keys(plan.turns)) {
    const { turns } = await exported(id);
    events[id] = turns.map((turn: { events: [] }) => comparable(turn.events));
  }
  return { modelCalls, deliveries: messenger.sent, answers, events };
}
