import { quote } from '../../diagnostics/report.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import type { Expression } from '../../program/expression.ts';
import type { WrittenName } from '../scope.ts';
import {
  ExpressionSyntaxError,
  fail,
  skipSpace,
  spanFrom,
  take,
  takeString,
  type ParseCursor,
} from './cursor.ts';

const SUBJECT =
  /(?:the\s+)?user\s+(?=(?:claims|clicks)\b|\p{L}+\s*["'“‘])(?!(?:in|is|or|and)\b)/iuy;
/** What joins two examples, unless it joins this test to another. */
const SEPARATOR = /(?:[,，、]\s*(?:or\s*)?|or\s*)?(?=["'“”‘])/iy;

/** `the user claims "a", "b"` or `the user clicks "Title"`. */
export function readUserTest(cursor: ParseCursor): Expression | undefined {
  const start = skipSpace(cursor);
  if (take({ ...cursor }, SUBJECT) === undefined) return undefined;
  if (!cursor.isCondition) {
    fail(cursor, 'only a condition can test what the user said', 'move this to an "if" step');
  }
  take(cursor, SUBJECT);
  const verbStart = cursor.at;
  const verb = take(cursor, /\p{L}+/uy)?.toLowerCase() ?? '';
  if (verb !== 'claims' && verb !== 'clicks') {
    const span = spanFrom(cursor, verbStart);
    throw new ExpressionSyntaxError({
      code: 'bad-expression',
      message: `${quote(`the user ${verb}`)} is not a condition`,
      span,
      ...didYouMean({ text: verb, span }, ['claims', 'clicks'], 'write "claims" or "clicks"'),
    });
  }

  const texts: WrittenName[] = [];
  do {
    const textStart = skipSpace(cursor);
    const text = takeString(cursor);
    if (text === undefined) {
      fail(
        cursor,
        `what the user ${verb} must be in quotes`,
        `write it as in: the user ${verb} "Yes"`,
      );
    }
    texts.push({ text, span: spanFrom(cursor, textStart) });
  } while (takeSeparator(cursor));
  const span = spanFrom(cursor, start);
  take(cursor, /[,.](?=\s*(?:$|or\b|and\b))/y);
  const { translator, nextClaimId } = cursor.scope;
  return verb === 'clicks'
    ? { kind: 'clicks', titles: translator.clicks(texts.map(({ text }) => text)), span }
    : { kind: 'claims', claim: { id: nextClaimId(), examples: translator.examples(texts) }, span };
}

function takeSeparator(cursor: ParseCursor): boolean {
  const ahead = { ...cursor };
  if (take(ahead, SEPARATOR) === undefined) return false;
  const { at } = ahead;
  takeString(ahead);
  // In `... or "a" in basket`, the text starts a comparison of its own.
  if (take(ahead, /[=!<>]|(?:not\s+)?in\b/y) !== undefined) return false;
  cursor.at = at;
  return true;
}
