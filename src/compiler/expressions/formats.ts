import type { Span } from '../../diagnostics/diagnostic.ts';
import { listed, quote, type Report } from '../../diagnostics/report.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import { show } from '../../json/show.ts';
import { FORMATS, isFormatName } from '../../language/formats.ts';
import { isCurrencyCode } from '../../language/values/currencies.ts';
import type { Expression } from '../../program/expression.ts';
import type { Scope } from '../scope.ts';
import {
  close,
  ExpressionSyntaxError,
  skipSpace,
  spanFrom,
  take,
  type ParseCursor,
} from './cursor.ts';
import { knownNameAt } from './names.ts';

const OPENING = /[a-z]+\s*\(/y;
const CALL = /[a-z]\w*(?=\()/y;
const FUNCTIONS = ['len', 're.match', ...Object.keys(FORMATS), 'title'];

export const FUNCTIONS_HINT = `the functions are ${listed(FUNCTIONS, 'and')}; a tool can do the rest`;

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
  if (name === 'money' && args.length === 1) {
    return { kind: 'format', name, args: withCurrency(args[0], span, cursor.scope), span };
  }
  if (args.length !== FORMATS[name].length) {
    report.error({
      code: 'bad-expression',
      message: `${quote(name)} takes ${name === 'money' ? 'an amount and a currency' : 'one value'}`,
      span,
      remedy: `write it as in: ${name}(${name === 'money' ? 'total, "USD"' : 'x'})`,
    });
  }
  if (name === 'money') checkCurrency(args[1], report);
  return { kind: 'format', name, args, span };
}

/** The arguments of a `money` that names no currency, and so takes that of its arg. */
export function withCurrency(
  amount: Expression | undefined,
  span: Span,
  scope: Scope,
): Expression[] {
  const schema = amount?.kind === 'arg' ? scope.variables.get(amount.variable)?.schema : undefined;
  const currency = schema?.currency ?? null;
  if (currency === null) {
    scope.report.error({
      code: 'bad-expression',
      message: '"money" takes an amount and a currency, or an arg that has a "currency"',
      span,
      remedy: 'add the code in quotes, such as "USD", or give the arg a "currency"',
    });
  }
  return amount ? [amount, { kind: 'literal', value: currency, span }] : [];
}

/** Without this, the name would be reported as an unknown arg. */
export function refuseUnknownFunction(cursor: ParseCursor): void {
  const start = skipSpace(cursor);
  const text = take({ ...cursor }, CALL);
  if (text === undefined || knownNameAt(cursor) !== undefined) return;
  const span = cursor.source.spanOf(start, start + text.length);
  throw new ExpressionSyntaxError({
    code: 'bad-expression',
    message: `${quote(text)} is not a function`,
    span,
    ...didYouMean({ text, span }, FUNCTIONS, FUNCTIONS_HINT),
  });
}

/** Reports a currency that is written out, and is no ISO 4217 code. */
export function checkCurrency(currency: Expression | undefined, report: Report): void {
  if (currency?.kind !== 'literal' || currency.value === null) return;
  const code = show(currency.value);
  if (isCurrencyCode(code.toUpperCase())) return;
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
