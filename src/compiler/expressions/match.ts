import { tryPattern } from '../../json/patterns.ts';
import type { Expression } from '../../program/expression.ts';
import { close, fail, skipSpace, spanFrom, take, takeString, type Cursor } from './cursor.ts';
import { translatePattern } from './pattern.ts';

const FORM = String.raw`write it as in: re.match(r"\d{5}", zip_code)`;

/** `re.match(pattern, subject)`. */
export function readMatch(cursor: Cursor, readSubject: () => Expression): Expression | undefined {
  const start = skipSpace(cursor);
  if (take(cursor, /re\.match\s*\(/y) === undefined) return undefined;
  const patternStart = skipSpace(cursor);
  const written = takeString(cursor) ?? fail(cursor, 'the pattern must be in quotes', FORM);
  const patternSpan = spanFrom(cursor, patternStart);
  if (take(cursor, /,/y) === undefined) fail(cursor, 're.match needs a pattern and a value', FORM);
  const subject = readSubject();
  if (take({ ...cursor }, /,/y) !== undefined) {
    fail(cursor, 're.match takes no flags here', 'start the pattern with them, as in "(?i)yes"');
  }
  close(cursor, ')');

  const span = spanFrom(cursor, start);
  const pattern = tryPattern(written, translatePattern);
  if (pattern instanceof RegExp) return { kind: 'match', pattern, subject, span };
  cursor.scope.report.error({
    code: 'bad-pattern',
    message: `this pattern can't be used: ${pattern.fault}`,
    span: patternSpan,
    remedy: 'close each ( and [, and put a backslash before a sign that stands for itself',
  });
  return { kind: 'literal', value: false, span };
}
