import { closest } from '../../diagnostics/suggest.ts';
import { TASK_OUTCOMES } from '../../engine/events.ts';
import type { CompiledBot } from '../../program/bot.ts';
import { STATUSES, type ListQuery, type RecordStore } from '../../store/records.ts';
import { UsageError } from '../errors.ts';

export type Filter = Omit<ListQuery, 'id' | 'after' | 'limit'>;

export const REPORT_FILTERS = ['since', 'until', 'agent', 'version'];
export const LIST_FILTERS = [
  ...['status', 'outcome', ...REPORT_FILTERS],
  ...['queue', 'person', 'search', 'order'],
];

const MAX_CHARACTERS = 200;
const MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const AGO = /^([1-9]\d{0,3})([smhd])$/;
/** A `+` that was not percent-encoded arrives as a space. */
const ISO = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[-+ ]\d\d:\d\d)?)?$/;

/** Reads the filters of a route, a command or the API. Throws a `UsageError` for a bad name or value. */
export function parseFilter(given: object, names: string[]): Filter {
  const values = new Map<string, unknown>(
    Object.entries(given).filter(([, value]) => value !== undefined),
  );
  for (const name of values.keys()) {
    if (!names.includes(name)) throw unknownName('filter', name, names);
  }
  const text = (name: string): string | undefined => textOf(name, values.get(name));
  const oneOf = <Name extends string>(name: string, all: readonly Name[]): Name | undefined => {
    const value = text(name);
    const found = all.find((each) => each === value);
    if (value !== undefined && !found) throw unknownName(name, value, all);
    return found;
  };
  const [since, until] = ['since', 'until'].map((name) => timeOf(name, values.get(name)));
  if (since !== undefined && until !== undefined && since >= until) {
    throw new UsageError('"since" must be earlier than "until".');
  }
  return {
    bot: text('bot'),
    status: oneOf('status', STATUSES),
    outcome: oneOf('outcome', TASK_OUTCOMES),
    agent: text('agent'),
    version: text('version'),
    since,
    until,
    queue: text('queue'),
    person: text('person'),
    // An empty search box hides nothing.
    search: values.get('search') === '' ? undefined : text('search')?.trim() || undefined,
    order: oneOf('order', ['id', 'recent']),
  };
}

/** Call it when nothing matched, which a misspelt agent would explain. An earlier version's agents count too. */
export async function checkAgent(
  store: RecordStore,
  { bot, agent }: Filter,
  running?: CompiledBot,
): Promise<void> {
  if (agent === undefined || running?.agents.has(agent)) return;
  const names = [...(running?.agents.keys() ?? []), ...(await store.recordedAgents(bot))];
  if (names.includes(agent)) return;
  // Without the bot, it may be an agent that has had no task yet.
  if (running || closest(agent, names)) throw unknownName('agent', agent, [...new Set(names)]);
}

export function unknownName(kind: string, name: string, names: readonly string[]): UsageError {
  const near = closest(name, names);
  const remedy = near
    ? `Did you mean "${near.name}"?`
    : `Use one of: ${names.slice(0, 20).join(', ')}${names.length > 20 ? ', …' : '.'}`;
  return new UsageError(`There is no ${kind} ${JSON.stringify(name.slice(0, 60))}. ${remedy}`);
}

function textOf(name: string, value: unknown): string | undefined {
  if (value === undefined) return undefined;
  if (typeof value === 'string' && value !== '' && value.length <= MAX_CHARACTERS) return value;
  throw new UsageError(`"${name}" must be one text of 1 to ${MAX_CHARACTERS} characters.`);
}

function timeOf(name: string, value: unknown): number | undefined {
  if (value === undefined) return undefined;
  const time =
    value instanceof Date ? value.getTime() : typeof value === 'string' ? parseTime(value) : NaN;
  if (!Number.isNaN(time)) return time;
  throw new UsageError(
    `"${name}" must be a time. Give a date such as 2026-03-02 or 2026-03-02T09:00:00Z, or how long ago, such as 12h or 7d.`,
  );
}

/** A time without a zone is in UTC, so that it means the same on every machine. */
function parseTime(text: string): number {
  const [, count, unit = ''] = AGO.exec(text) ?? [];
  if (count) return Date.now() - Number(count) * (MS[unit] ?? NaN);
  const [, date, time = '00:00', zone = 'Z'] = ISO.exec(text) ?? [];
  // JavaScript would read 30 February as a day in March.
  const isReal = date !== undefined && new Date(date).getUTCDate() === Number(date.slice(8));
  return isReal ? Date.parse(`${date}T${time}${zone.replace(' ', '+')}`) : NaN;
}
