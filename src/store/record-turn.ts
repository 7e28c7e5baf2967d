import { turnStatusOf, type EndEvent, type TurnEvent } from '../engine/events.ts';
import type { Usage } from '../engine/ports.ts';
import type { TranscriptEntry } from '../engine/state.ts';
import { isOperatorInput, isUserInput } from '../engine/turn.ts';
import type { Dialect } from './driver.ts';
import { isSaid, searchable } from './rows.ts';
import { escaped, packed, sql, type Sql } from './sql.ts';
import type { Lease, TurnCommit } from './store.ts';

/** Of a message that nothing understood, a report needs only the start. */
const MISUNDERSTOOD_CHARACTERS = 300;

/** What a turn adds to its commit, for lists and reports. */
export interface TurnRecord {
  /** More assignments for the conversation's row, each after a comma. */
  columns: Sql;
  /** Statements to follow that row's `head`. */
  statements: Sql[];
}

interface Recording extends TurnCommit {
  dialect: Dialect;
  lease: Lease;
  end: EndEvent;
  isNewCustomer: boolean;
  /** The values of `COMMON`, but for the agent. */
  common: Sql;
}

const COMMON = sql`state_id, bot, at, version, agent`;
const IS_OWN = sql`state_id = (SELECT state_id FROM head)`;

export function recordOf(
  dialect: Dialect,
  lease: Lease,
  commit: TurnCommit & { isNewCustomer: boolean },
  abandonMs: number,
): TurnRecord {
  const end = commit.events.findLast((event) => event.type === 'end');
  if (!end) return { columns: sql``, statements: [] };
  const { bot } = lease.conversation;
  const recording: Recording = {
    ...commit,
    dialect,
    lease,
    end,
    common: sql`state_id, ${escaped(bot)}, ${dialect.now}, ${escaped(end.version ?? '')}`,
  };
  return {
    columns: standing(recording),
    statements: [
      ...tasks(recording, abandonMs),
      ...escalations(recording),
      ...tokens(recording),
      ...words(recording),
    ],
  };
}

function standing({ lease, state: { escalation, transcript }, events, end }: Recording): Sql {
  const { input } = lease.message;
  // An operator's request that is refused is no failure of the conversation.
  const isRefused = events.some((event) => event.type === 'error' && event.fault === 'input');
  if (isRefused && isOperatorInput(input)) return sql``;
  const ending = turnStatusOf(end);
  const isOver = ending === 'failed' || ending === 'ended';
  const status = escalation ? 'escalated' : isOver ? ending : 'waiting';
  // A timer's "Are you still there?" must not hide a failure.
  const kept = isUserInput(input) || escalation ? '' : 'failed';
  const [version, queue, person] = [end.version, escalation?.queue, escalation?.person].map(
    (name) => name && escaped(name),
  );
  return sql`, status = CASE WHEN status = ${kept} THEN status ELSE ${status} END,
    last_version = coalesce(${version}, last_version), queue = ${queue}, person = ${person},
    last_said = ${transcript.findLastIndex(isSaid)}`;
}

/**
 * An open task's `abandon_at` is when the user's silence abandons it. It stays set once that has
 * happened, which tells such an outcome from one that the engine gave.
 */
function tasks(recording: Recording, abandonMs: number): Sql[] {
  const { dialect, lease, state, end } = recording;
  // A task begins on the newest version, even in a turn that an earlier one has answered.
  const version = escaped(state.botVersion ?? end.version ?? '');
  const common = sql`state_id, ${escaped(lease.conversation.bot)}, ${dialect.now}, ${version}`;
  const latest = new Map(end.tasks?.map((task) => [task.id, task]));
  const rows = [...latest.values()].map(({ id, agent, outcome, step = '', awaitsEvent }) => ({
    id: escaped(id),
    agent: escaped(agent),
    outcome: outcome ?? 'open',
    step: escaped(step),
    patience: outcome || awaitsEvent || state.escalation ? null : abandonMs,
  }));
  const given = dialect.records(JSON.stringify(rows), {
    id: 'text',
    agent: 'text',
    outcome: 'text',
    step: 'text',
    patience: 'bigint',
  });
  const isBack = sql`${Number(isUserInput(lease.message.input))} = 1`;
  const upsert = sql`INSERT INTO troupe_tasks (${COMMON}, id, outcome, step, updated_at, abandon_at)
    SELECT ${common}, agent, id, outcome, step, ${dialect.now}, ${dialect.now} + patience
    FROM head, ${given} WHERE true
    ON CONFLICT (state_id, id) DO UPDATE
    SET outcome = excluded.outcome, step = excluded.step, updated_at = excluded.updated_at,
      abandon_at = CASE WHEN ${isBack} OR excluded.abandon_at IS NULL THEN excluded.abandon_at
        ELSE coalesce(troupe_tasks.abandon_at, excluded.abandon_at) END
    WHERE excluded.outcome <> 'open' OR troupe_tasks.outcome = 'open'
      OR (${isBack} AND troupe_tasks.abandon_at IS NOT NULL)`;
  const abandonOthers = sql`UPDATE troupe_tasks SET abandon_at = ${dialect.now}
    WHERE ${IS_OWN} AND outcome = 'open'
      AND id NOT IN (SELECT key FROM ${dialect.rows(packed([...latest.keys()].map((id) => [id, 1])))})`;
  return [
    ...(rows.length > 0 ? [upsert] : []),
    ...(recording.isNewCustomer ? [abandonOthers] : []),
  ];
}

/** A wait for a person may end in a turn, and then another may begin. */
function escalations({ lease, state, events, end, common }: Recording): Sql[] {
  const before = lease.conversation.state.escalation;
  const after = state.escalation;
  const seen = events.flatMap((event) =>
    event.type === 'escalation' && event.status !== 'refused' ? [event.status] : [],
  );
  const statements: Sql[] = [];
  if (before && before.person === undefined && (seen.length > 0 || !after)) {
    const outcome = seen[0] === 'taken' || seen[0] === 'expired' ? seen[0] : 'released';
    const waitMs = Math.max(0, Math.round(lease.acceptedAt - before.since));
    statements.push(sql`UPDATE troupe_escalations SET outcome = ${outcome}, wait_ms = ${waitMs}
      WHERE ${IS_OWN} AND outcome = 'waiting'`);
  }
  if (after && (!before || seen.includes('waiting'))) {
    const task = end.tasks?.find(({ outcome }) => outcome === 'escalated') ?? after.tasks[0];
    statements.push(sql`INSERT INTO troupe_escalations (${COMMON}, turn, queue, outcome)
      SELECT ${common}, ${escaped(task?.agent ?? '')}, ${lease.turn},
        ${after.queue && escaped(after.queue)}, ${after.person === undefined ? 'waiting' : 'taken'}
      FROM head`);
  }
  return statements;
}

function tokens({ dialect, lease, events, common }: Recording): Sql[] {
  const rows = [...usageByAgent(events)].map(([agent, used]) => ({
    agent: escaped(agent),
    ...used,
  }));
  if (rows.length === 0) return [];
  const given = dialect.records(JSON.stringify(rows), {
    agent: 'text',
    input: 'bigint',
    output: 'bigint',
    cached: 'bigint',
  });
  return [
    sql`INSERT INTO troupe_tokens (${COMMON}, turn, input, output, cached)
      SELECT ${common}, agent, ${lease.turn}, input, output, cached FROM head, ${given}`,
  ];
}

function usageByAgent(events: TurnEvent[]): Map<string, Usage> {
  const byAgent = new Map<string, Usage>();
  for (const event of events) {
    if (event.type !== 'usage') continue;
    const sum = byAgent.get(event.agent) ?? { input: 0, output: 0, cached: 0 };
    for (const type of ['input', 'output', 'cached'] as const) {
      // A provider's odd count must not fail the commit.
      if (Number.isSafeInteger(event.tokens[type])) sum[type] += event.tokens[type];
    }
    byAgent.set(event.agent, sum);
  }
  return byAgent;
}

/** This is the one record that holds a user's words, so a change of customer erases it. */
function words({ lease, state, end, isNewCustomer, common }: Recording): Sql[] {
  const entries: TranscriptEntry[] = state.transcript.slice(
    isNewCustomer ? 0 : lease.conversation.entries,
  );
  const said = entries.filter(isSaid).map(({ text }) => searchable(text));
  const missed = end.misunderstood?.slice(0, MISUNDERSTOOD_CHARACTERS);
  const agent = end.tasks?.findLast(({ outcome }) => !outcome)?.agent ?? '';
  const insert = sql`INSERT INTO troupe_words (${COMMON}, turn, words, misunderstood)
    SELECT ${common}, ${escaped(agent)}, ${lease.turn}, ${said.join('\n')}, ${missed && escaped(missed)}
    FROM head`;
  return [
    ...(isNewCustomer ? [sql`DELETE FROM troupe_words WHERE ${IS_OWN}`] : []),
    ...(said.length > 0 || missed ? [insert] : []),
  ];
}
