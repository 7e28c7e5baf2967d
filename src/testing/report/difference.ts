import type { ChalkInstance } from 'chalk';
import { diffArrays, diffWordsWithSpace, type Change } from 'diff';
import { countedWithCommas } from '../../terminal/numbers.ts';
import { escapeInvisible } from '../../terminal/printable.ts';
import { widthOf } from '../../terminal/wrap.ts';
import { paletteFor, WIDTH, type ReportOptions } from './report.ts';

/** How many equal lines are kept on each side of a change. */
const CONTEXT = 2;
/** Past this many edits, two texts are shown whole, since the search is quadratic. */
const DIFF_LIMIT = { maxEditLength: 500 };

/** Two texts, line by line. Where lines are alike, the words that differ stand out. */
export function formatDifference(
  { expected, actual }: { expected: string; actual: string },
  options: ReportOptions,
): string {
  const paint = paletteFor(options);
  const [before, after] = [linesOf(expected), linesOf(actual)];
  const changes = diffArrays(before, after, DIFF_LIMIT) ?? [
    { value: before, added: false, removed: true },
    { value: after, added: true, removed: false },
  ];
  const rows = changes.flatMap(({ value, added, removed }, at) => {
    if (!added && !removed) return contextRows(value, at > 0, at < changes.length - 1, paint);
    const other = changes[removed ? at + 1 : at - 1];
    const isPaired = other?.value.length === value.length && (other.added || other.removed);
    return value.flatMap((line, index) =>
      changedRows(line, isPaired ? other.value[index] : undefined, added, paint),
    );
  });
  return [`${paint.green('- expected')}  ${paint.red('+ actual')}`, '', ...rows].join('\n');
}

/** Invisible characters are escaped. Otherwise two different lines could look the same. */
function linesOf(text: string): string[] {
  if (text === '') return [];
  const lines = escapeInvisible(text).split('\n');
  return lines.map((line) => line.trimEnd().padEnd(line.length, '␣'));
}

function contextRows(
  lines: string[],
  followsChange: boolean,
  leadsToChange: boolean,
  paint: ChalkInstance,
): string[] {
  const [head, tail] = [followsChange ? CONTEXT : 0, leadsToChange ? CONTEXT : 0];
  const hidden = lines.length - head - tail;
  const note = `… ${countedWithCommas(hidden, 'equal line')}`;
  const kept = hidden > 1 ? [...lines.slice(0, head), note, ...lines.slice(head + hidden)] : lines;
  return kept.map((line) => paint.dim(`  ${line}`.trimEnd()));
}

function changedRows(
  line: string,
  other: string | undefined,
  isActual: boolean,
  paint: ChalkInstance,
): string[] {
  const [sign, tone] = isActual ? ['+', paint.red] : ['-', paint.green];
  const pair = isActual ? wordDiff(other, line) : wordDiff(line, other);
  if (!pair) return [tone(`${sign} ${line}`)];
  const words = pair.filter(({ added, removed }) => (isActual ? !removed : !added));
  const isChanged = ({ added, removed }: Change): boolean => added || removed;
  const styled = words.map((each) => (isChanged(each) ? paint.inverse(each.value) : each.value));
  const row = tone(`${sign} ${styled.join('')}`);
  if (paint.level > 0 || widthOf(row) > WIDTH || !words.some(isChanged)) return [row];
  const carets = words.map((each) => (isChanged(each) ? '^' : ' ').repeat(widthOf(each.value)));
  return [row, `  ${carets.join('')}`.trimEnd()];
}

/** Undefined for lines with little in common, where highlights would only be noise. */
function wordDiff(before: string | undefined, after: string | undefined): Change[] | undefined {
  if (before === undefined || after === undefined) return undefined;
  const words = diffWordsWithSpace(before, after, DIFF_LIMIT);
  const shared = words?.filter(({ added, removed }) => !added && !removed) ?? [];
  const length = shared.reduce((sum, { value }) => sum + value.length, 0);
  return length * 2 >= Math.min(before.length, after.length) ? words : undefined;
}
