import type { TaskOutcome } from '../../engine/events.ts';
import type { ConversationStatus } from '../../server/desk-wire.ts';

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const OUTCOMES: Record<TaskOutcome, string> = {
  completed: 'Completed',
  escalated: 'Escalated',
  cancelled: 'Cancelled',
  abandoned: 'Abandoned',
  gave_up: 'Gave up',
  failed: 'Failed',
};

export const STATUSES: Record<ConversationStatus, string> = {
  waiting: 'With the bot',
  escalated: 'Escalated',
  ended: 'Ended',
  failed: 'Failed',
};

export const PERIODS = {
  '1': 'Last 24 hours',
  '7': 'Last 7 days',
  '30': 'Last 30 days',
  '90': 'Last 90 days',
};

/** When a period of this many days began. */
export function startOfPeriod(days: string | undefined): string | undefined {
  if (days === undefined || !Object.hasOwn(PERIODS, days)) return undefined;
  return new Date(Date.now() - Number(days) * DAY).toISOString();
}

/** As in "4m 05s" and "2h 10m". */
export function duration(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const two = (number: number): string => String(Math.floor(number)).padStart(2, '0');
  if (seconds < 60) return `${seconds}s`;
  if (ms < HOUR) return `${Math.floor(seconds / 60)}m ${two(seconds % 60)}s`;
  if (ms < DAY) return `${Math.floor(ms / HOUR)}h ${two((ms % HOUR) / MINUTE)}m`;
  return `${Math.floor(ms / DAY)}d ${Math.floor((ms % DAY) / HOUR)}h`;
}

export function ago(time: number, now: number): string {
  const ms = now - time;
  if (ms < MINUTE) return 'now';
  if (ms < HOUR) return `${Math.floor(ms / MINUTE)}m`;
  if (ms < DAY) return `${Math.floor(ms / HOUR)}h`;
  return ms < 7 * DAY ? `${Math.floor(ms / DAY)}d` : dayText(time);
}

export function dayText(time: string | number, timeZone?: string): string {
  return new Date(time).toLocaleDateString(undefined, { month: 'short', day: 'numeric', timeZone });
}

export function clockText(time: string | number): string {
  return new Date(time).toLocaleTimeString(undefined, { hour: 'numeric', minute: '2-digit' });
}

/** A UTC hour starts on the half hour in some time zones. */
export function hourText(time: string): string {
  if (new Date(time).getMinutes() > 0) return clockText(time);
  return new Date(time).toLocaleTimeString(undefined, { hour: 'numeric' });
}

export function momentText(time: string | number): string {
  return `${dayText(time)}, ${clockText(time)}`;
}

export function numberText(number: number): string {
  const notation = number < 10_000 ? 'standard' : 'compact';
  return number.toLocaleString(undefined, { notation, maximumFractionDigits: 1 });
}

export function plural(count: number, noun: string): string {
  return `${numberText(count)} ${noun}${count === 1 ? '' : 's'}`;
}

export function percent(part: number, whole: number): string {
  return whole === 0 ? '–' : `${Math.round((100 * part) / whole)}%`;
}

/** The id that the server makes for a visitor is too long to read out to a teammate. */
export function titleOf(id: string): string {
  return /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/.test(id) ? `Visitor ${id.slice(0, 6)}` : id;
}
