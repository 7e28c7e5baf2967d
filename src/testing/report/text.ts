import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { formatDiagnostic } from '../../diagnostics/format.ts';
import { startOf } from '../../diagnostics/report.ts';
import type { Json } from '../../json/json.ts';
import { countedWithCommas, duration } from '../../terminal/numbers.ts';
import { printable, printableLine } from '../../terminal/printable.ts';
import type { Failure } from '../fault.ts';
import type { Test } from '../format/test.ts';
import { passesIn, type TestResult } from '../result.ts';
import { masked } from '../trust/hide.ts';
import { formatConversation } from './conversation.ts';
import { formatDifference } from './difference.ts';
import {
  failedRunOf,
  paletteFor,
  timeOf,
  type ReportOptions,
  type TestReport,
  type TestVerdict,
} from './report.ts';

const RULE_WIDTH = 72;

/** A test's name and conversation, and for each failure the line and the difference. */
export function formatResult(
  { test, exchanges, failures, model, secrets = [] }: TestResult,
  texts: ReadonlyMap<string, string>,
  options: ReportOptions,
): string {
  const paint = paletteFor(options);
  const hasFailed = failures.length > 0;
  const badge = hasFailed ? paint.red.bold.inverse('FAIL') : paint.green.bold.inverse('PASS');
  const place = test.span && printableLine(`${test.span.file}:${test.span.line}`);
  const notes = [place, model].filter((note) => note !== undefined).join(', ');
  return [
    `${badge} ${paint.bold(printableLine(test.name))}${notes && paint.dim(` (${notes})`)}`,
    formatConversation(exchanges, { ...options, marked: hasFailed ? exchanges.at(-1) : undefined }),
    ...failures.flatMap((failure) => [
      formatFailure(failure, { test, secrets }, texts, options),
      failure.difference ? formatDifference(failure.difference, options) : '',
    ]),
  ]
    .filter((part) => part !== '')
    .join('\n\n');
}

/** A failure as a diagnostic. Its code is the key of the expectation that was not met. */
export function diagnosticOf(failure: Failure, test: Test): Diagnostic {
  const expectations = [...test.turns.flatMap((turn) => turn.expectations), ...test.always];
  const unmet = expectations.find(({ span }) => span && span === failure.span);
  const [message = '', ...more] = printable(failure.message).split('\n');
  return {
    severity: 'error',
    code: unmet?.kind ?? 'test',
    message,
    span: failure.span ?? test.span ?? startOf(test.name),
    remedy: more.join('\n'),
  };
}

function formatFailure(
  failure: Failure,
  { test, secrets }: { test: Test; secrets: Json[] },
  texts: ReadonlyMap<string, string>,
  options: ReportOptions,
): string {
  if (!failure.span && !test.span) {
    return `${paletteFor(options).red.bold('error')}: ${printable(failure.message)}`;
  }
  const diagnostic = diagnosticOf(failure, test);
  const text = texts.get(diagnostic.span.file);
  return formatDiagnostic(diagnostic, text && masked(text, secrets), options).trimEnd();
}

/** A test's line in the list, under the name of its file if `previous` was in another. */
export function formatTestLine(
  { file, test, results, hasPassed }: TestVerdict,
  previous: TestVerdict | undefined,
  options: ReportOptions,
): string {
  const paint = paletteFor(options);
  const mark = hasPassed ? paint.green('✓') : paint.red('✗');
  const notes = [results[0]?.model, duration(timeOf(results) / results.length)];
  const rate = results.length > 1 ? `  ${rateOf(passesIn(results), results.length)}` : '';
  const aside = paint.dim(notes.filter((note) => note !== undefined).join(', '));
  const line = `  ${mark} ${printableLine(test.name)}${rate}  ${aside}`;
  return previous?.file === file ? line : `${paint.bold(printableLine(file))}\n${line}`;
}

/** What follows the list: each failure in full, each broken bot, and the count. */
export function formatOutcome(report: TestReport, options: ReportOptions): string {
  const rule = paletteFor(options).dim('─'.repeat(RULE_WIDTH));
  const failures = report.verdicts.flatMap((verdict) => {
    const run = failedRunOf(verdict);
    return run ? [`${rule}\n${formatResult(run, report.texts, options)}`] : [];
  });
  const errors = report.broken.map(({ error }) => error.format(options));
  return [...failures, ...errors, formatTotals(report, options)].join('\n\n');
}

function formatTotals({ verdicts, broken, ms }: TestReport, options: ReportOptions): string {
  const paint = paletteFor(options);
  const failed = verdicts.filter(({ hasPassed }) => !hasPassed).length;
  const passed = verdicts.length - failed;
  const counts = [
    ...(failed > 0 ? [paint.red.bold(`${failed} failed`)] : []),
    ...(passed > 0 ? [paint.green.bold(`${passed} passed`)] : []),
  ];
  const ran = `Ran ${countedWithCommas(verdicts.length, 'test')} in ${duration(ms)}: ${counts.join(', ')}.`;
  const unloaded = paint.red.bold(
    `${countedWithCommas(broken.length, 'bot')} could not be tested.`,
  );
  return [
    verdicts.length > 0 ? ran : 'No tests ran.',
    ...(broken.length > 0 ? [unloaded] : []),
  ].join(' ');
}

function rateOf(passes: number, runs: number): string {
  return `${passes}/${runs} (${Math.floor((100 * passes) / runs)}%)`;
}
