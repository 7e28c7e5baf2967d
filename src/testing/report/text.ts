import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { formatDiagnostic } from '../../diagnostics/format.ts';
import { startOf } from '../../diagnostics/report.ts';
import { printable, printableLine } from '../../terminal/printable.ts';
import type { Failure } from '../fault.ts';
import type { Test } from '../format/test.ts';
import type { TestResult } from '../result.ts';
import { formatConversation } from './conversation.ts';
import { formatDifference } from './difference.ts';
import { paletteFor, type Looks } from './palette.ts';

/** A test's name and conversation, and for each failure the line and the difference. */
export function formatResult(
  { test, exchanges, failures, model }: TestResult,
  texts: ReadonlyMap<string, string>,
  looks: Looks,
): string {
  const paint = paletteFor(looks);
  const hasFailed = failures.length > 0;
  const badge = hasFailed ? paint.red.bold.inverse('FAIL') : paint.green.bold.inverse('PASS');
  const place = test.span && printableLine(`${test.span.file}:${test.span.line}`);
  const notes = [place, model].filter((note) => note !== undefined).join(', ');
  return [
    `${badge} ${paint.bold(printableLine(test.name))}${notes && paint.dim(` (${notes})`)}`,
    formatConversation(exchanges, { ...looks, marked: hasFailed ? exchanges.at(-1) : undefined }),
    ...failures.flatMap((failure) => [
      frameOf(failure, test, texts, looks),
      failure.difference ? formatDifference(failure.difference, looks) : '',
    ]),
  ]
    .filter((part) => part !== '')
    .join('\n\n');
}

/** A failure in the checker's terms. Its code is the key of the expectation that was not met. */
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

function frameOf(
  failure: Failure,
  test: Test,
  texts: ReadonlyMap<string, string>,
  looks: Looks,
): string {
  if (!failure.span && !test.span) {
    return `${paletteFor(looks).red.bold('error')}: ${printable(failure.message)}`;
  }
  const diagnostic = diagnosticOf(failure, test);
  return formatDiagnostic(diagnostic, texts.get(diagnostic.span.file), looks).trimEnd();
}
