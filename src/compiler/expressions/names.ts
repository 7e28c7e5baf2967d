import { own, type Json } from '../../json/json.ts';
import type { Expression } from '../../program/expression.ts';
import {
  argsOf,
  calleeOf,
  indexExpression,
  INPUT,
  isEscalateStep,
  isSession,
  reportUnknownName,
  resolveMember,
  resolveName,
  resultKeyOf,
  unknownMember,
  type WrittenName,
} from '../scope.ts';
import { matchAt, skipSpace, spanFrom, type ParseCursor } from './cursor.ts';

const LETTER = String.raw`[\p{L}\p{N}\p{M}\p{So}_]`;
const IS_LETTER = new RegExp(`^${LETTER}`, 'u');
const KEY = new RegExp(`${LETTER}+`, 'uy');
/** Signs inside a word belong to it: `new-york`, `2024-01-01`, `ann@example.com`, `N/A`. */
const CONNECTOR = /[-./:@'’]| +/y;
/** After a comparison no `in` or `not` can follow, so `status == not in stock` has one word. */
const KEYWORDS = { left: ['and', 'or', 'in', 'not', 'is'], right: ['and', 'or'] };
const NUMBER = /(?:0|[1-9]\d*)(?:\.\d+)?(?![\p{L}\p{N}_])/uy;
const CONSTANTS: Record<string, Json> = { none: null, null: null, true: true, false: false };
const LONGEST_NAME = 200;

/** A name, a number, a constant or a bare word. */
export function readName(cursor: ParseCursor, side: 'left' | 'right'): Expression | undefined {
  const { source, scope } = cursor;
  const start = skipSpace(cursor);
  const words = wordsAt(source.text, start, KEYWORDS[side]) ?? '';
  const isWhole = (end: number): boolean =>
    end >= start + words.length || isArithmetic(cursor, end);

  const name = knownNameAt(cursor);
  if (name !== undefined) {
    cursor.at = start + name.length;
    const value =
      readOwned(cursor, name, start) ??
      resolveName({ text: name, span: spanFrom(cursor, start) }, scope);
    if (value && (source.text[cursor.at] === '.' || isWhole(cursor.at))) return value;
  }
  const number = matchAt(source.text, start, NUMBER);
  if (number !== undefined && isExact(number)) {
    cursor.at = start + number.length;
    const isSum = cursor.isCondition
      ? /^[\d.]+\/[\d.]+$/.test(words) ||
        knownNameAt({ ...cursor, at: cursor.at + 1 }) !== undefined
      : true;
    if (number === words || (isSum && isWhole(cursor.at))) {
      return { kind: 'literal', value: Number(number), span: spanFrom(cursor, start) };
    }
  }

  cursor.at = start + words.length;
  if (words === '') return undefined;
  const span = spanFrom(cursor, start);
  const constant = own(CONSTANTS, words.toLowerCase());
  if (constant !== undefined) return { kind: 'literal', value: constant, span };
  if (cursor.isCondition && !/\.(success|error)$/.test(words))
    return { kind: 'word', text: words, span };
  reportUnknownName({ text: words, span }, scope);
  return { kind: 'literal', value: null, span };
}

/** The longest name that starts at the cursor. */
export function knownNameAt({ source, at, scope }: ParseCursor): string | undefined {
  return longestAt(
    source.text,
    at,
    (name, next) =>
      name === INPUT ||
      scope.agent.args.has(name) ||
      (next === '.' && (isSession(name, scope) || isEscalateStep(name, scope))) ||
      ((next === '.' || next === '[') &&
        (calleeOf(name, scope) !== undefined || scope.unknownCallees.has(name))),
  );
}

/** Moves past `.key`. Only a key that is also the name of an arg can hold spaces or hyphens. */
export function takeKey(
  cursor: ParseCursor,
  args = cursor.scope.agent.args,
): WrittenName | undefined {
  const { text } = cursor.source;
  if (text[cursor.at] !== '.') return undefined;
  const start = cursor.at + 1;
  const key = longestAt(text, start, (name) => args.has(name)) ?? matchAt(text, start, KEY);
  if (key === undefined) return undefined;
  cursor.at = start + key.length;
  return { text: key, span: spanFrom(cursor, start) };
}

/** Whether a number survives being stored as one, as a long card number would not. */
export function isExact(number: string): boolean {
  return Math.abs(Number(number)) <= Number.MAX_SAFE_INTEGER;
}

/** What follows the name of an agent, subflow or tool. The cursor stays if the name is an arg's. */
function readOwned(cursor: ParseCursor, owner: string, start: number): Expression | undefined {
  const { scope } = cursor;
  const isValue = owner === INPUT || scope.agent.args.has(owner);
  const after = { ...cursor };
  const key = takeKey(after, argsOf(owner, scope));
  const span = spanFrom(after, start);
  const member = key && resolveMember(owner, key.text, span, scope);
  if (!member && isValue) return undefined;
  const result: Expression = { kind: 'result', of: resultKeyOf(owner, scope), span };
  if (!key) return cursor.source.text[cursor.at] === '[' ? result : undefined;
  cursor.at = after.at;
  if (member) return member;
  // The rest of a misspelt name that holds spaces belongs to this error too.
  const text =
    wordsAt(cursor.source.text, start + owner.length + 1, KEYWORDS.left)?.split('.')[0] ?? key.text;
  cursor.at = start + owner.length + 1 + text.length;
  scope.report.error(
    unknownMember(owner, { text, span: spanFrom(cursor, cursor.at - text.length) }, scope),
  );
  return indexExpression(result, text, span);
}

/** `count-1` and `total/count` are sums, though `new-york` is a word even beside an arg `new`. */
function isArithmetic(cursor: ParseCursor, at: number): boolean {
  const { text } = cursor.source;
  if (text[at] !== '-' && text[at] !== '/') return false;
  return (
    matchAt(text, at + 1, /\d|len\(/y) !== undefined ||
    knownNameAt({ ...cursor, at: at + 1 }) !== undefined
  );
}

/** The words up to a keyword. As one pattern, with all of Unicode's letters, it is slow to compile. */
function wordsAt(text: string, start: number, keywords: string[]): string | undefined {
  let end = start;
  for (
    let joint: string | undefined = '';
    joint !== undefined;
    joint = matchAt(text, end, CONNECTOR)
  ) {
    const letters = matchAt(text, end + joint.length, KEY);
    if (!letters || (joint.startsWith(' ') && keywords.includes(letters.toLowerCase()))) break;
    end += joint.length + letters.length;
  }
  return text.slice(start, end) || undefined;
}

function longestAt(
  text: string,
  start: number,
  isKnown: (name: string, next: string) => boolean,
): string | undefined {
  for (let end = Math.min(text.length, start + LONGEST_NAME); end > start; end--) {
    if (IS_LETTER.test(text.slice(end, end + 2))) continue;
    const name = text.slice(start, end);
    if (isKnown(name, text.charAt(end))) return name;
  }
  return undefined;
}
