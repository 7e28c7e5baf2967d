// The days that the parts of a phrase can mean.
import {
  DAY,
  dayOf,
  inWeekOf,
  moved,
  nearestDay,
  type Direction,
  type Distance,
} from './calendar.ts';
import type { Conventions } from './conventions.ts';

/** What a phrase says. A reading must account for all of it. */
export interface DayParts {
  /** Has two digits if it was written so. */
  year?: number;
  month?: number;
  day?: number;
  weekday?: number;
  /** "03/04", whose order depends on the locale. */
  digits?: string;
  /** The "next" of "next Friday". */
  shift?: number | 'coming' | 'following';
  /** The "first" of "the first Monday of May". The last is -1. */
  nth?: number;
  /** "Tomorrow" is 1. */
  daysAhead?: number;
  /** "Next week" is 1. */
  weeksAhead?: number;
  monthsAhead?: number;
  yearsAhead?: number;
  /** "Of the month", which leaves the month open. */
  inAnyMonth?: true;
  /** "In 3 days". */
  fromToday?: Distance;
  /** "3 days after", or "the Friday after": from the rest of the phrase, or from an earlier day. */
  offset?: Distance & { weekday?: number };
  /** "After 3 days" counts from today if there is no earlier day. */
  orFromToday?: true;
  /**
   * Set when the phrase can't stand alone. A `number` is a day only in a range ("3-5 May"), and a
   * `length` only after an earlier day ("for 3 nights"). A `prefix` needs the day that follows it
   * ("a week from"), and a `suffix` the one before it ("plus 2 days").
   */
  role?: 'number' | 'length' | 'prefix' | 'suffix';
  isUnexplained?: true;
}

/** From where a phrase is read. Days are the wall times at which they start. */
export interface Viewpoint {
  today: number;
  /** The day that "the 14th", "Friday" and "3 days later" count from, if there is one. */
  anchor: number | undefined;
  /** Whether a day with no year lies ahead, behind, or may do either. */
  directions: Direction[];
  orders: Conventions['orders'];
}

/** None when the parts don't come to a day, or contradict each other. */
export function readingsOf(parts: DayParts, view: Viewpoint): number[] {
  const { offset, orFromToday, role, isUnexplained, ...rest } = parts;
  if (isUnexplained ?? role) return [];
  if (!offset) return [...new Set(fromEitherDay(rest, view))];
  const anchor = view.anchor ?? (orFromToday && view.today);
  const starts = Object.keys(rest).length > 0 ? daysOf(rest, view) : [anchor ?? []].flat();
  const { weekday, days } = offset;
  return starts.flatMap((start) =>
    weekday === undefined
      ? moved(start, offset)
      : (nearestDay(start + days * DAY, { weekday }, days < 0 ? -1 : 1) ?? []),
  );
}

/** "Next Friday" counts from today. If that is before a stay's first day, it may count from there. */
function fromEitherDay(parts: DayParts, view: Viewpoint): number[] {
  const days = daysOf(parts, view);
  const { anchor = -Infinity, directions } = view;
  const { shift, weeksAhead, monthsAhead, fromToday } = parts;
  const isAhead = [shift, weeksAhead, monthsAhead, fromToday?.days, fromToday?.months].some(
    (distance) => typeof distance === 'number' && distance > 0,
  );
  const isTooEarly = !directions.includes(-1) && days.length > 0 && Math.max(...days) < anchor;
  return isAhead && isTooEarly ? [...daysOf(parts, { ...view, today: anchor }), ...days] : days;
}

function daysOf(parts: DayParts, view: Viewpoint): number[] {
  const { digits, daysAhead, fromToday, weekday, day, nth, shift, weeksAhead } = parts;
  if (digits !== undefined) return digitDays(digits, parts, view);
  const isRelative = daysAhead !== undefined || fromToday !== undefined;
  const hasMonth = (parts.month ?? parts.monthsAhead ?? parts.inAnyMonth) !== undefined;

  let days: number[] = [];
  if (isRelative) {
    days = relativeDays(parts, view);
  } else if (nth !== undefined || (shift === -1 && day === undefined && hasMonth)) {
    return hasMonth && day === undefined ? nthDays(nth ?? -1, parts, view) : [];
  } else if (day !== undefined) {
    days = datedDays(day, parts, view);
  } else if (weekday !== undefined && weeksAhead !== undefined) {
    days = [inWeekOf(view.today + 7 * weeksAhead * DAY, weekday)];
  } else if (weekday !== undefined) {
    // "A Friday in May" is no one day.
    const isWider = hasMonth || (parts.year ?? parts.yearsAhead) !== undefined;
    return isWider ? [] : weekdays(weekday, shift, view);
  }
  return days.filter((each) => fits(each, parts, view.today));
}

/** Whether a day agrees with every part but the weekday, which is offered as a second reading. */
function fits(day: number, parts: DayParts, today: number): boolean {
  const [date, now] = [new Date(day), new Date(today)];
  const yearsAhead = date.getUTCFullYear() - now.getUTCFullYear();
  const agreements = [
    [parts.yearsAhead, yearsAhead],
    [parts.monthsAhead, yearsAhead * 12 + date.getUTCMonth() - now.getUTCMonth()],
    [parts.weeksAhead, (inWeekOf(day, 1) - inWeekOf(today, 1)) / (7 * DAY)],
  ];
  if ((parts.daysAhead ?? parts.fromToday) !== undefined) {
    agreements.push(
      [parts.year, date.getUTCFullYear()],
      [parts.month, date.getUTCMonth() + 1],
      [parts.day, date.getUTCDate()],
    );
  }
  return agreements.every(([said, actual]) => said === undefined || said === actual);
}

function relativeDays({ daysAhead, fromToday, weekday }: DayParts, { today }: Viewpoint): number[] {
  const start = today + (daysAhead ?? 0) * DAY;
  const day = fromToday ? moved(start, fromToday) : start;
  if (weekday === undefined) return [day];
  const coming = nearestDay(day, { weekday }, 1) ?? day;
  // "Friday in two weeks" may count from this week or from the coming Friday.
  return [fromToday ? inWeekOf(day, weekday) : day, coming];
}

function weekdays(weekday: number, shift: DayParts['shift'], view: Viewpoint): number[] {
  const { today, anchor, directions } = view;
  const beyond = (start: number, direction: Direction): number =>
    nearestDay(start + direction * DAY, { weekday }, direction) ?? start;
  const coming = beyond(today, 1);
  if (shift === undefined) return directions.map((way) => beyond(anchor ?? today, way));
  if (shift === 'following' && anchor !== undefined) return [beyond(anchor, 1)];
  if (shift === 'coming') return [coming];
  if (shift === 0) return [beyond(today - DAY, 1)];
  if (shift === 2) return [coming + 7 * DAY];
  if (shift === -2) return [beyond(today, -1) - 7 * DAY];
  // People disagree on whether "next Friday" and "last Monday" can lie in this week.
  const way = shift === -1 ? -1 : 1;
  const nearest = beyond(today, way);
  return nearest === inWeekOf(today, weekday) ? [nearest, nearest + way * 7 * DAY] : [nearest];
}

/** The year and month, as far as the parts fix them. */
function monthOf(parts: DayParts, today: number): Pick<DayParts, 'year' | 'month'> {
  const { year, month, monthsAhead, yearsAhead } = parts;
  const date = new Date(moved(today, { months: monthsAhead ?? 12 * (yearsAhead ?? 0), days: 0 }));
  if (monthsAhead !== undefined)
    return { year: date.getUTCFullYear(), month: month ?? date.getUTCMonth() + 1 };
  if (year === undefined)
    return { month, year: yearsAhead === undefined ? undefined : date.getUTCFullYear() };
  // A two-digit year is at most 20 years ahead, or else in the past.
  const latest = date.getUTCFullYear() + 20;
  return { month, year: year < 100 ? latest - ((latest - year) % 100) : year };
}

/** Where to look for a day that has no year. "Next" and "last" count from today. */
function searchOf({ shift }: DayParts, view: Viewpoint): [number, Direction[]] {
  if (typeof shift !== 'number') return [view.anchor ?? view.today, view.directions];
  return [view.today + Math.sign(shift) * DAY, [shift < 0 ? -1 : 1]];
}

/** If the weekday doesn't fit the date, either may be the mistake, so both are read. */
function datedDays(day: number, parts: DayParts, view: Viewpoint): number[] {
  const { weekday } = parts;
  const { year, month } = monthOf(parts, view.today);
  if (year !== undefined) {
    const date = month === undefined ? undefined : dayOf(year, month, day);
    if (date === undefined || weekday === undefined) return [date ?? []].flat();
    return [date, nearestDay(date - 3 * DAY, { weekday }, 1) ?? date];
  }
  const [start, directions] = searchOf(parts, view);
  const nearest = (ways: Direction[]): number[] =>
    ways.flatMap((way) => nearestDay(start, { month, day }, way) ?? []);
  if (weekday === undefined) return nearest(directions);

  const isThatWeekday = (date: number): boolean => new Date(date).getUTCDay() === weekday;
  const fitting = nearest(directions).filter(isThatWeekday);
  if (fitting.length > 0) return fitting;
  const behind = nearest([-1]).filter(isThatWeekday);
  const further = directions.flatMap(
    (way) => nearestDay(start, { month, day, weekday }, way) ?? [],
  );
  // With no month named, the weekday may tell that the month after is meant.
  const isSoon = further.every((date) => Math.abs(date - start) < 62 * DAY);
  if (month === undefined && behind.length === 0 && isSoon) return further;
  return [...nearest(directions), ...further, ...behind];
}

/** "The first Monday of May", "the last day of next month". */
function nthDays(nth: number, parts: DayParts, view: Viewpoint): number[] {
  const { weekday } = parts;
  const { year, month } = monthOf(parts, view.today);
  // Months are counted from January 1900.
  const inMonth = (months: number): number[] => {
    const edge = nth < 0 ? Date.UTC(1900, months + 1, 0) : Date.UTC(1900, months);
    const first = weekday === undefined ? edge : nearestDay(edge, { weekday }, nth < 0 ? -1 : 1);
    const day = (first ?? edge) + Math.max(0, nth - 1) * (weekday === undefined ? 1 : 7) * DAY;
    return new Date(day).getUTCMonth() === new Date(edge).getUTCMonth() ? [day] : [];
  };
  const start = new Date(view.anchor ?? view.today);
  const months =
    ((year ?? start.getUTCFullYear()) - 1900) * 12 + (month ?? start.getUTCMonth() + 1) - 1;
  if (year !== undefined) return inMonth(months);
  return view.directions.flatMap((way) =>
    [...inMonth(months), ...inMonth(months + way * (month === undefined ? 1 : 12))]
      .filter((day) => way * (day - start.getTime()) >= 0)
      .slice(0, 1),
  );
}

/** "2024-04-03" and "03/04". */
function digitDays(digits: string, parts: DayParts, view: Viewpoint): number[] {
  const [one, two, three] = digits.split(/[ /.-]/).map(Number);
  const read = (date: DayParts): number[] => daysOf({ ...parts, ...date, digits: undefined }, view);
  if (/^\d{4}/.test(digits)) return read({ year: one, month: two, day: three });

  const year = three ?? parts.year;
  const inOrder = (order: Viewpoint['orders'][number]): number[] =>
    read(order === 'day first' ? { year, month: two, day: one } : { year, month: one, day: two });
  const usual = view.orders.flatMap(inOrder);
  const days = usual.length > 0 ? usual : [...inOrder('day first'), ...inOrder('month first')];
  return days.sort((a, b) => a - b);
}
