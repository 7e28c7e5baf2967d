import { TASK_OUTCOMES } from '../engine/events.ts';
import type { Period, Report, TaskCounts } from '../store/records.ts';
import { countedWithCommas, duration, tokenCounts } from '../terminal/numbers.ts';
import { printableLine } from '../terminal/printable.ts';
import { style, type Paint } from '../terminal/style.ts';
import { clip, pad, widthOf } from '../terminal/wrap.ts';

const BAR_WIDTH = 20;
const EIGHTHS = ' ▏▎▍▌▋▊▉';
const MOST_ROWS = 10;
const NAME_WIDTH = 24;

const OUTCOMES = [...TASK_OUTCOMES, 'open'] as const;
const PAINTS: Record<keyof TaskCounts, Paint> = {
  completed: style.green,
  cancelled: style.blue,
  failed: style.red,
  gave_up: style.yellow,
  escalated: style.magenta,
  abandoned: style.yellow,
  open: style.dim,
};

/** A number is set to the right. */
type Cell = string | { number: string };

/** A report for a terminal of this many columns. */
export function reportText(report: Report, about: string[], columns: number): string {
  const span = `${minuteOf(report.since)} to ${minuteOf(report.until)} UTC`;
  const heading = [style.bold(printableLine(report.bot)), ...about.map(printableLine), span];
  const sections = [
    outcomes(report),
    shares(
      'By agent',
      report.agents.map(({ agent, tasks }) => [agent, tasks]),
    ),
    report.versions.length > 1
      ? shares(
          'By version',
          report.versions.map(({ version, tasks }) => [version, tasks]),
        )
      : [],
    overTime(report),
    steps(report, columns),
    escalations(report),
    tokens(report),
    misunderstood(report, columns),
  ].filter((lines) => lines.length > 0);
  if (sections.length === 0) sections.push(['Nothing was recorded in this time.']);
  return [[heading.join(' · ')], ...sections].map((lines) => lines.join('\n')).join('\n\n');
}

function outcomes({ tasks }: Report): string[] {
  const total = totalOf(tasks);
  if (total === 0) return [];
  const most = Math.max(...Object.values(tasks));
  return table(
    ['Tasks', count(total)],
    OUTCOMES.map((outcome) => [
      outcome.replace('_', ' '),
      count(tasks[outcome]),
      percent(tasks[outcome], total),
      PAINTS[outcome](bar(tasks[outcome], most)),
    ]),
  );
}

function shares(title: string, rows: [string, TaskCounts][]): string[] {
  const lines = table(
    [title, ...headings('tasks', 'completed', 'failed', 'gave up', 'abandoned', 'escalated')],
    rows
      .slice(0, MOST_ROWS)
      .map(([name, tasks]) => [
        shown(name, NAME_WIDTH),
        count(totalOf(tasks)),
        percent(tasks.completed, totalOf(tasks)),
        ...[tasks.failed, tasks.gave_up, tasks.abandoned, tasks.escalated].map(count),
      ]),
  );
  return [...lines, ...more(rows.length)];
}

function overTime(report: Report): string[] {
  const periods = fromFirst(report.periods, ({ tasks }) => totalOf(tasks));
  const most = Math.max(...periods.map(({ tasks }) => totalOf(tasks)));
  const cells = (value: number): number => Math.round((value / most) * BAR_WIDTH);
  return table(
    [`By ${report.interval}`, ...headings('tasks', 'completed', 'failed'), '█ completed ░ other'],
    periods.map(({ start, tasks }) => {
      const [total, done] = [totalOf(tasks), cells(tasks.completed)];
      return [
        labelOf(start, report),
        count(total),
        percent(tasks.completed, total),
        count(tasks.failed),
        style.green('█'.repeat(done)) + '░'.repeat(cells(total) - done),
      ];
    }),
  );
}

function steps({ steps }: Report, columns: number): string[] {
  const lost = steps.map((each) => each.gave_up + each.abandoned + each.cancelled);
  const lines = table(
    ['Where people stop', ...headings('gave up', 'abandoned', 'cancelled')],
    steps
      .slice(0, MOST_ROWS)
      .map(({ agent, step, gave_up, abandoned, cancelled }, at) => [
        shown(step ? `${agent} · ${step}` : agent, Math.max(NAME_WIDTH, columns - 46)),
        ...[gave_up, abandoned, cancelled].map(count),
        style.yellow(bar(lost[at] ?? 0, Math.max(...lost), BAR_WIDTH / 2)),
      ]),
  );
  return [...lines, ...more(steps.length)];
}

function escalations({ escalations }: Report): string[] {
  const wait = (ms?: number): Cell => ({ number: ms === undefined ? '-' : duration(ms) });
  return table(
    ['Escalations', ...headings('all', 'taken', 'no one came', 'waiting', 'mean wait', 'longest')],
    escalations.map(({ queue, total, taken, expired, waiting, averageWaitMs, longestWaitMs }) => [
      queue === undefined ? '(unasked)' : shown(queue, NAME_WIDTH),
      ...[total, taken, expired, waiting].map(count),
      ...[averageWaitMs, longestWaitMs].map(wait),
    ]),
  );
}

function tokens(report: Report): string[] {
  const used = ({ tokens }: Period): number => tokens.input + tokens.output;
  const periods = fromFirst(report.periods, used);
  if (periods.length === 0) return [];
  const most = Math.max(...periods.map(used));
  const lines = table(
    ['Tokens', ...headings('in', 'out')],
    periods.map((period) => [
      labelOf(period.start, report),
      ...[period.tokens.input, period.tokens.output].map(count),
      style.cyan(bar(used(period), most)),
    ]),
  );
  return [...lines, `  In all, ${tokenCounts(report.tokens)}.`];
}

function misunderstood({ misunderstood }: Report, columns: number): string[] {
  const { total, grouped, groups } = misunderstood;
  if (groups.length === 0) return [];
  const newest = grouped < total ? `, the newest ${grouped.toLocaleString('en-US')} grouped` : '';
  const width = Math.max(NAME_WIDTH, columns - 12);
  const line = (number: string, text: string): string => `${number.padStart(7)}  ${text}`;
  return [
    `${style.bold('Not understood')}  ${countedWithCommas(total, 'message')}${newest}`,
    ...groups
      .slice(0, MOST_ROWS)
      .flatMap(({ count, text, examples }) => [
        line(count.toLocaleString('en-US'), `"${shown(text, width)}"`),
        ...examples.slice(1).map((each) => line('', style.dim(`"${shown(each.text, width)}"`))),
      ]),
    ...more(groups.length),
  ];
}

/** Nothing if there are no rows. The first heading is the title. */
function table([title = '', ...heads]: Cell[], rows: Cell[][]): string[] {
  if (rows.length === 0) return [];
  const textOf = (cell: Cell = ''): string => (typeof cell === 'string' ? cell : cell.number);
  const indented = rows.map(([name, ...rest]) => [`  ${textOf(name)}`, ...rest]);
  const all = [[style.bold(textOf(title)), ...heads], ...indented];
  return all.map((row) =>
    row
      .map((cell, at) => {
        const width = Math.max(...all.map((other) => widthOf(textOf(other[at]))));
        return typeof cell === 'string' ? pad(cell, width) : cell.number.padStart(width);
      })
      .join('  ')
      .trimEnd(),
  );
}

function headings(...names: string[]): Cell[] {
  return names.map((number) => ({ number }));
}

function more(rows: number): string[] {
  return rows > MOST_ROWS ? [style.dim('  There are more in --json.')] : [];
}

/** Any amount shows, however small. */
function bar(value: number, most: number, width = BAR_WIDTH): string {
  const eighths = value === 0 ? 0 : Math.max(1, Math.round((value / most) * width * 8));
  return ('█'.repeat(Math.floor(eighths / 8)) + EIGHTHS.charAt(eighths % 8)).trimEnd();
}

function fromFirst(periods: Period[], amountOf: (period: Period) => number): Period[] {
  const first = periods.findIndex((period) => amountOf(period) > 0);
  return first < 0 ? [] : periods.slice(first);
}

function count(value: number): Cell {
  return { number: value.toLocaleString('en-US') };
}

function percent(part: number, whole: number): Cell {
  return { number: whole === 0 ? '-' : `${Math.round((part / whole) * 100)}%` };
}

function totalOf(tasks: TaskCounts): number {
  return Object.values(tasks).reduce((total, each) => total + each, 0);
}

function shown(text: string, width: number): string {
  return clip(printableLine(text), width);
}

function labelOf(start: string, { interval }: Report): string {
  return interval === 'hour' ? minuteOf(start) : start.slice(0, 10);
}

function minuteOf(time: string): string {
  return time.slice(0, 16).replace('T', ' ');
}
