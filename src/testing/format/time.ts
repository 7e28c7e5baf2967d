import type { Scalar } from '../../compiler/yaml/node.ts';
import { quote, type Report } from '../../diagnostics/report.ts';

const ISO =
  /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d(?::?\d\d)?)?)?$/i;

/** A test's `now`, which means the same on every machine. */
export function readTime(written: Scalar, timeZone: string, report: Report): number | undefined {
  const [, day = '', clock = '00:00', offset] = ISO.exec(written.text.trim()) ?? [];
  const wall = Date.parse(`${day}T${clock}Z`);
  // `Date` would take 30 February for a day in March.
  if (!Number.isNaN(wall) && new Date(wall).toISOString().startsWith(day)) {
    if (offset !== undefined) return wall - millisecondsIn(offset);
    return wall - offsetAt(wall - offsetAt(wall, timeZone), timeZone);
  }
  report.error({
    code: 'wrong-value',
    message: `${quote(written.text)} is not a date and time`,
    span: written.span,
    remedy: 'write it like this:\nnow: 2026-03-02T09:00:00Z',
  });
  return undefined;
}

function offsetAt(time: number, timeZone: string): number {
  const format = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
  return millisecondsIn(format.format(time));
}

function millisecondsIn(offset: string): number {
  const [, sign = '', hours = '0', minutes = '0'] = /([+-])(\d\d):?(\d\d)?/.exec(offset) ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}
