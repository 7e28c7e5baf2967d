import type { Span } from '../../diagnostics/diagnostic.ts';
import { quote, type Report } from '../../diagnostics/report.ts';
import { show } from '../../json/show.ts';
import { FORMATS, isFormatName } from '../../language/formats.ts';
import type { Expression } from '../../program/expression.ts';
import { close, skipSpace, spanFrom, take, type ParseCursor } from './cursor.ts';
import { knownNameAt } from './names.ts';

const OPENING = /[a-z]+\s*\(/y;

/** `money(x, "USD")` and the other formats, and `title(arg)`. */
export function readFormat(
  cursor: ParseCursor,
  readArgument: () => Expression,
): Expression | undefined {
  const start = skipSpace(cursor);
  const name = take({ ...cursor }, OPENING)?.replace(/\W+/, '');
  // An arg may be called "time (minutes)".
  if ((name !== 'title' && !isFormatName(name)) || knownNameAt(cursor)?.includes('(')) {
    return undefined;
  }
  take(cursor, OPENING);
  const args: Expression[] = [];
  while (take({ ...cursor }, /\)|$/y) === undefined) {
    args.push(readArgument());
    if (take(cursor, /,/y) === undefined) break;
  }
  close(cursor, ')');

  const span = spanFrom(cursor, start);
  const { report } = cursor.scope;
  if (name === 'title') return titleOf(args, span, report);
  const { length } = FORMATS[name];
  if (args.length !== length) {
    report.error({
      code: 'bad-expression',
      message: `${quote(name)} takes ${length === 1 ? 'one value' : 'an amount and a currency'}`,
      span,
      remedy: `write it as in: ${name}(${name === 'money' ? 'total, "USD"' : 'x'})`,
    });
  }
  if (name === 'money') checkCurrency(args[1], report);
  return { kind: 'format', name, args, span };
}

/** Reports a currency that is written out, and is no ISO 4217 code. */
export function checkCurrency(currency: Expression | undefined, report: Report): void {
  if (currency?.kind !== 'literal' || currency.value === null) return;
  const code = show(currency.value);
  if (Intl.supportedValuesOf('currency').includes(code.toUpperCase())) return;
  report.error({
    code: 'wrong-value',
    message: `${quote(code)} is not the code of a currency`,
    span: currency.span,
    remedy: 'write its three letters of ISO 4217, such as "USD" or "EUR"',
  });
}

function titleOf([arg, ...others]: Expression[], span: Span, report: Report): Expression {
  if (arg?.kind === 'arg' && others.length === 0) return { kind: 'title', arg, span };
  // An unknown name has been reported, and left `None` in its place.
  if (arg?.kind !== 'literal' || arg.value !== null) {
    report.error({
      code: 'bad-expression',
      message: '"title" takes one arg, which an "ask" with "choices" fills',
      span,
      remedy: 'write it as in: title(order)',
    });
  }
  return { kind: 'literal', value: null, span };
}
