import type { Report } from '../../diagnostics/report.ts';
import type { Expression } from '../../program/expression.ts';
import type { Scope } from '../scope.ts';
import type { Scalar } from '../yaml/node.ts';
import { parseCondition } from './parse.ts';

/** Text in straight quotes, where curly ones are just letters, or else text in curly ones. */
const QUOTED =
  /"(?:\\[^]|[^"\\])*"|(?<!\p{L})'(?:'(?=\p{L})|[^'])*'|[“”]([^“”"]*)[“”"]|‘((?:’(?=\p{L})|[^‘’])*)’/gu;

/** The condition of an `if` or `until`. */
export function compileCondition(written: Scalar, scope: Scope): Expression {
  reportCurlyQuotes(written, scope.report);
  return parseCondition(written, scope);
}

/** The parser reads curly quotes as straight ones, but other readers of the language do not. */
function reportCurlyQuotes(condition: Scalar, report: Report): void {
  const found = Array.from(condition.text.matchAll(QUOTED));
  for (const { 0: written, 1: double, 2: single, index } of found) {
    const inner = double ?? single;
    if (inner === undefined) continue;
    const span = condition.spanOf(index, index + written.length);
    // A straight quote could end YAML's own quotes, or at the start open them.
    const isSure = !condition.isQuoted && index > 0 && !inner.includes('"');
    report.warning({
      code: 'look-alike',
      message: 'these quotes are curly ones, as a word processor types them',
      span,
      remedy: `write straight quotes: "${inner}"`,
      ...(isSure && { fix: { span, text: `"${inner}"` } }),
    });
  }
}
