import { counted, duration } from '../../terminal/figures.ts';
import { printableLine } from '../../terminal/printable.ts';
import { passesIn } from '../result.ts';
import { paletteFor, type Looks } from './palette.ts';
import { failedRunOf, timeOf, type Report, type Verdict } from './report.ts';
import { formatResult } from './text.ts';

const RULE = 72;

/** A test's line in the list, under the name of its file if `previous` was in another. */
export function formatVerdict(
  { file, test, results, hasPassed }: Verdict,
  previous: Verdict | undefined,
  looks: Looks,
): string {
  const paint = paletteFor(looks);
  const mark = hasPassed ? paint.green('✓') : paint.red('✗');
  const notes = [results[0]?.model, duration(timeOf(results) / results.length)];
  const rate = results.length > 1 ? `  ${rateOf(passesIn(results), results.length)}` : '';
  const aside = paint.dim(notes.filter((note) => note !== undefined).join(', '));
  const line = `  ${mark} ${printableLine(test.name)}${rate}  ${aside}`;
  return previous?.file === file ? line : `${paint.bold(printableLine(file))}\n${line}`;
}

/** What follows the list: each failure in full, each broken bot, and the count. */
export function formatOutcome(report: Report, looks: Looks): string {
  const rule = paletteFor(looks).dim('─'.repeat(RULE));
  const failures = report.verdicts.flatMap((verdict) => {
    const run = failedRunOf(verdict);
    return run ? [`${rule}\n${formatResult(run, report.texts, looks)}`] : [];
  });
  const errors = report.broken.map(({ error }) => error.format(looks));
  return [...failures, ...errors, summaryOf(report, looks)].join('\n\n');
}

function summaryOf({ verdicts, broken, ms }: Report, looks: Looks): string {
  const paint = paletteFor(looks);
  const failed = verdicts.filter(({ hasPassed }) => !hasPassed).length;
  const passed = verdicts.length - failed;
  const counts = [
    ...(failed > 0 ? [paint.red.bold(`${failed} failed`)] : []),
    ...(passed > 0 ? [paint.green.bold(`${passed} passed`)] : []),
  ];
  const ran = `Ran ${counted(verdicts.length, 'test')} in ${duration(ms)}: ${counts.join(', ')}.`;
  const unloaded = paint.red.bold(`${counted(broken.length, 'bot')} could not be tested.`);
  return [
    verdicts.length > 0 ? ran : 'No tests ran.',
    ...(broken.length > 0 ? [unloaded] : []),
  ].join(' ');
}

function rateOf(passes: number, runs: number): string {
  return `${passes}/${runs} (${Math.floor((100 * passes) / runs)}%)`;
}
