import { relative, sep } from 'node:path';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import type { Findings } from '../findings.ts';
import { summaryOf } from './text.ts';

/** Workflow commands, which GitHub shows on the lines of a pull request. `root` is the checkout. */
export function asGithub(findings: Findings, root: string): string {
  const annotations = findings.diagnostics.map((each) => annotationOf(each, root));
  return [...annotations, summaryOf(findings)].join('\n');
}

export function annotationOf(
  { severity, code, message, remedy, span }: Diagnostic,
  root: string,
): string {
  const { line, column, endLine, endColumn } = span;
  const file = relative(root, span.file).replaceAll(sep, '/') || '.';
  // GitHub takes columns only within one line.
  const columns = line === endLine ? { col: column, endColumn } : {};
  const properties = Object.entries({ file, line, endLine, ...columns, title: code })
    .map(
      ([name, value]) =>
        `${name}=${String(value).replace(/[%\r\n\u2028\u2029:,]/g, encodeURIComponent)}`,
    )
    .join(',');
  // The log shows the message without its properties, so the message repeats the place.
  const text = `${file}:${line}:${column}: ${message}\n${remedy}`;
  return `::${severity} ${properties}::${text.replace(/[%\r\n\u2028\u2029]/g, encodeURIComponent)}`;
}
