import type { Span } from '../../diagnostics/diagnostic.ts';
import { spanOfAll, type Located } from '../../diagnostics/positions.ts';
import { quote } from '../../diagnostics/report.ts';
import { own } from '../../json/json.ts';
import { COMPARISONS, type Expression, type Operator } from '../../program/expression.ts';
import { BOUNDS } from '../bounds.ts';
import { reportUnknownName, type Scope } from '../scope.ts';
import { readUserTest } from './claims.ts';
import {
  close,
  ExpressionSyntaxError,
  fail,
  skipSpace,
  spanFrom,
  take,
  takeString,
  type ParseCursor,
} from './cursor.ts';
import { FUNCTIONS_HINT, readFormat, refuseUnknownFunction } from './formats.ts';
import { readMatch } from './match.ts';
import { knownNameAt, readName, takeKey } from './names.ts';

interface Level {
  operators: Operator[];
  pattern: RegExp;
}

const OR: Level = { operators: ['or'], pattern: /or(?![\p{L}\p{N}_])/iuy };
const AND: Level = { operators: ['and'], pattern: /and(?![\p{L}\p{N}_])/iuy };
const SUM: Level = { operators: ['+', '-'], pattern: /[+-]/y };
const PRODUCT: Level = { operators: ['*', '/', '%'], pattern: /[*/%]/y };
const COMPARISON = /(?:[=!<>]=|[<>])(?![=<>])|(?:not\s+)?in(?![\p{L}\p{N}_])/uy;

const FULL_WIDTH_SIGNS = /[＝！＜＞]+|[（）［］，＋－＊／％]/y;

/** Operators of other languages, and ours for each. */
const FOREIGN: Record<string, string> = {
  '=': '==',
  '===': '==',
  is: '==',
  '!==': '!=',
  '<>': '!=',
  '=>': '>=',
  '=<': '<=',
  '≠': '!=',
  '≥': '>=',
  '≤': '<=',
  '&&': 'and',
  '||': 'or',
  '!': 'not',
};

/** The condition of an `if`. */
export function parseCondition(source: Located, scope: Scope): Expression {
  const condition = parse(source, scope, true);
  requireTests(condition, scope);
  return condition;
}

/** What stands between `${` and `}`. */
export function parseValue(source: Located, scope: Scope): Expression {
  return parse(source, scope, false);
}

function parse(source: Located, scope: Scope, isCondition: boolean): Expression {
  const cursor: ParseCursor = { source, at: 0, scope, isCondition, depth: 0, terms: 0 };
  try {
    const expression = readOr(cursor);
    if (source.text.slice(cursor.at).trim() !== '') unexpected(cursor, 'an operator');
    return expression;
  } catch (error) {
    if (!(error instanceof ExpressionSyntaxError)) throw error;
    scope.report.error(error.problem);
    return { kind: 'literal', value: null, span: spanOfAll(source) };
  }
}

function readOr(cursor: ParseCursor): Expression {
  return nested(cursor, () =>
    readLevel(cursor, OR, () => readLevel(cursor, AND, () => readNot(cursor))),
  );
}

function readLevel(cursor: ParseCursor, level: Level, readOperand: () => Expression): Expression {
  const start = skipSpace(cursor);
  let left = readOperand();
  for (;;) {
    const written = take(cursor, level.pattern)?.toLowerCase();
    const operator = level.operators.find((each) => each === written);
    if (!operator) return left;
    const right = readOperand();
    left = { kind: 'binary', operator, left, right, span: spanFrom(cursor, start) };
  }
}

function readNot(cursor: ParseCursor): Expression {
  const start = skipSpace(cursor);
  const isName = /^not\s+\S/.test(knownNameAt(cursor) ?? '');
  if (isName || take(cursor, /not(?![\p{L}\p{N}_.-])/uy) === undefined)
    return readComparison(cursor);
  const operand = nested(cursor, () => readNot(cursor));
  return not(operand, spanFrom(cursor, start));
}

function readComparison(cursor: ParseCursor): Expression {
  const start = skipSpace(cursor);
  const left = readSum(cursor, 'left');
  const written = take(cursor, COMPARISON);
  if (written === undefined) return left;
  const operator = COMPARISONS.find((each) => each === written) ?? 'in';
  const right = readSum(cursor, 'right');
  const span = spanFrom(cursor, start);
  if (take({ ...cursor }, COMPARISON) !== undefined) {
    fail(cursor, "comparisons can't be chained", 'join two with "and", as in "1 < x and x < 9"');
  }
  if (operator === '==' || operator === '!=') {
    const test = asTest(left, right, operator, span) ?? asTest(right, left, operator, span);
    if (test) return test;
  }
  const comparison: Expression = { kind: 'binary', operator, left, right, span };
  return written.startsWith('not') ? not(comparison, span) : comparison;
}

/** `x.error` holds text and Python's `re.match` an object, yet authors compare both as flags. */
function asTest(
  subject: Expression,
  flag: Expression,
  operator: '==' | '!=',
  span: Span,
): Expression | undefined {
  const isError =
    subject.kind === 'index' &&
    subject.object.kind === 'result' &&
    subject.key.kind === 'literal' &&
    subject.key.value === 'error';
  if (!isError && subject.kind !== 'match') return undefined;
  if (flag.kind !== 'literal' || (typeof flag.value !== 'boolean' && flag.value !== null))
    return undefined;
  const negated = not(subject, span);
  return (flag.value === true) === (operator === '==') ? not(negated, span) : negated;
}

function readSum(cursor: ParseCursor, side: 'left' | 'right'): Expression {
  return readLevel(cursor, SUM, () => readLevel(cursor, PRODUCT, () => readSigned(cursor, side)));
}

function readSigned(cursor: ParseCursor, side: 'left' | 'right'): Expression {
  const start = skipSpace(cursor);
  if (take(cursor, /-/y) === undefined) return readIndexed(cursor, side);
  const operand = nested(cursor, () => readSigned(cursor, side));
  const span = spanFrom(cursor, start);
  return operand.kind === 'literal' && typeof operand.value === 'number'
    ? { kind: 'literal', value: -operand.value, span }
    : { kind: 'unary', operator: '-', operand, span };
}

function readIndexed(cursor: ParseCursor, side: 'left' | 'right'): Expression {
  const start = skipSpace(cursor);
  let object = readTerm(cursor, side);
  for (;;) {
    if (++cursor.terms > BOUNDS.terms) {
      fail(
        cursor,
        `this expression has more than ${BOUNDS.terms} values`,
        'move the work to a tool',
      );
    }
    const name = takeKey(cursor);
    let key: Expression;
    if (name) {
      key = { kind: 'literal', value: name.text, span: name.span };
    } else if (take(cursor, /\[/y) !== undefined) {
      key = readOr(cursor);
      close(cursor, ']');
    } else {
      return object;
    }
    object = { kind: 'index', object, key, span: spanFrom(cursor, start) };
  }
}

function readTerm(cursor: ParseCursor, side: 'left' | 'right'): Expression {
  const start = skipSpace(cursor);
  const text = takeString(cursor);
  if (text !== undefined) return { kind: 'literal', value: text, span: spanFrom(cursor, start) };

  const opening = take(cursor, /(?:len\s*)?\(|\[/y);
  if (opening === '[') {
    const items: Expression[] = [];
    while (take({ ...cursor }, /\]|$/y) === undefined) {
      items.push(readOr(cursor));
      if (take(cursor, /,/y) === undefined) break;
    }
    close(cursor, ']');
    return { kind: 'list', items, span: spanFrom(cursor, start) };
  }
  if (opening !== undefined) {
    const operand = readOr(cursor);
    if (take({ ...cursor }, /\)|$/y) === undefined) unexpected(cursor, 'an operator or ")"');
    close(cursor, ')');
    if (opening === '(') return operand;
    requireValue(operand, cursor.scope);
    return { kind: 'unary', operator: 'len', operand, span: spanFrom(cursor, start) };
  }
  const readSubject = (): Expression => requireValue(readOr(cursor), cursor.scope);
  const call =
    readUserTest(cursor) ?? readMatch(cursor, readSubject) ?? readFormat(cursor, readSubject);
  if (call) return call;
  refuseUnknownFunction(cursor);
  return readName(cursor, side) ?? unexpected(cursor, 'a value');
}

function nested(cursor: ParseCursor, read: () => Expression): Expression {
  if (cursor.depth++ > BOUNDS.nesting) {
    fail(
      cursor,
      `this expression is nested more than ${BOUNDS.nesting} deep`,
      'split it over several steps',
    );
  }
  const expression = read();
  cursor.depth--;
  return expression;
}

function unexpected(cursor: ParseCursor, wanted: string): never {
  const found = take({ ...cursor }, /is not\b|\$\{|[\p{L}\p{N}_]+|[=!<>&|]+|[^]/uy);
  if (found === undefined) fail(cursor, `${wanted} is missing here`, 'finish the expression');
  if (found === '${') {
    fail(
      cursor,
      'an expression needs no "${...}" inside it',
      'write the name alone, as in "amount > 0"',
    );
  }
  const plain = take({ ...cursor }, FULL_WIDTH_SIGNS)?.normalize('NFKC');
  if (plain !== undefined) {
    const start = skipSpace(cursor);
    const span = cursor.source.spanOf(start, start + plain.length);
    const message = `this is full-width, and only looks like "${plain}"`;
    const fix = { span, text: plain };
    throw new ExpressionSyntaxError({
      code: 'bad-expression',
      message,
      span,
      remedy: `write "${plain}"`,
      fix,
    });
  }
  if (found === 'is not') fail(cursor, '"is not" is not an operator', 'write "!="');
  const meant = own(FOREIGN, found);
  if (meant !== undefined) {
    const corrected = /^\w/.test(meant) ? undefined : meant;
    fail(cursor, `${quote(found)} is not an operator`, `write "${meant}"`, corrected);
  }
  const remedy =
    found === '(' ? FUNCTIONS_HINT : 'put text in quotes, and join tests with "and" or "or"';
  return fail(cursor, `${wanted} should come here, not ${quote(found)}`, remedy);
}

function not(operand: Expression, span: Span): Expression {
  return { kind: 'unary', operator: 'not', operand, span };
}

/** A bare word may be compared with something, but as a test by itself it would always hold. */
function requireTests(condition: Expression, scope: Scope): void {
  if (condition.kind === 'unary' && condition.operator === 'not') {
    requireTests(condition.operand, scope);
  } else if (condition.kind === 'binary' && ['and', 'or'].includes(condition.operator)) {
    requireTests(condition.left, scope);
    requireTests(condition.right, scope);
  } else if (condition.kind === 'word' && condition.text.split(' ').length > 2) {
    scope.report.error({
      code: 'bad-expression',
      message: `${quote(condition.text)} is not a condition`,
      span: condition.span,
      remedy: 'compare an arg, as in amount > 0, or give examples, as in the user claims "yes"',
    });
  } else {
    requireValue(condition, scope);
  }
}

function requireValue(expression: Expression, scope: Scope): Expression {
  if (expression.kind === 'word') reportUnknownName(expression, scope);
  return expression;
}
