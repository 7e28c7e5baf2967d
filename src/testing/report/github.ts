import { randomUUID } from 'node:crypto';
import { annotationOf } from '../../check/output.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { printable } from '../../terminal/printable.ts';
import { formatDifference } from './difference.ts';
import { failedRunOf, type TestReport, type TestVerdict } from './report.ts';
import { diagnosticOf, formatOutcome, formatTestLine } from './text.ts';

const PLAIN = { color: false };

/** The text report for the log, and each failure on its line. `root` is the checkout. */
export function formatGithub(report: TestReport, root: string): string {
  const { verdicts, broken } = report;
  const diagnostics = [
    ...verdicts.flatMap(diagnosticsOf),
    ...broken.flatMap(({ error }) => error.diagnostics),
  ];
  // GitHub would obey a workflow command in what the bot said.
  const token = randomUUID();
  return [
    ...diagnostics.map((each) => printable(annotationOf(each, root))),
    `::stop-commands::${token}`,
    ...verdicts.map((each, at) => formatTestLine(each, verdicts[at - 1], PLAIN)),
    '',
    formatOutcome(report, PLAIN),
    `::${token}::`,
  ].join('\n');
}

function diagnosticsOf(verdict: TestVerdict): Diagnostic[] {
  return (failedRunOf(verdict)?.failures ?? []).map((failure) => {
    const diagnostic = diagnosticOf(failure, verdict.test);
    const difference = failure.difference ? formatDifference(failure.difference, PLAIN) : '';
    const remedy = `${diagnostic.remedy}\n${difference}`.trim();
    return { ...diagnostic, code: verdict.test.name, remedy };
  });
}
