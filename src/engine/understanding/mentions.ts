/* The places in a message that could be values, before it is settled which arg each is for. */
import { namesAmong, tokensOf, type Name } from '../../language/names.ts';
import type { ValueReader } from '../../language/reader.ts';
import {
  covers,
  inOrder,
  masked,
  type Found,
  type TextRange,
} from '../../language/values/spans.ts';
import type { ArgProfile } from './arg-profile.ts';

export interface Mention extends TextRange {
  /** The args whose type it fits, and how each reads it. */
  fits: Map<ArgProfile, Found>;
  /** Set for free text. */
  name?: Name;
  /** The words of its clause, as far as the mentions on either side. */
  before: string[];
  after: string[];
  words: string[];
  /** Another typed value follows at once, as in "one Assam" and "one of Assam". */
  leadsToValue: boolean;
}

type Spot = Omit<Mention, 'before' | 'after' | 'words' | 'leadsToValue'>;

/** A message with more is no answer to a form, and reading it would be slow. */
const MOST_MENTIONS = 24;
const MAX_LENGTH_FOR_NAMES = 500;
const CONTEXT = 60;
const CLAUSE_BREAK = /[;!?]|[,.](?!\d)/;

/** `own` has the stems of the bot's words for this task, which are no names. */
export function mentionsIn(
  text: string,
  args: ArgProfile[],
  own: Set<string>,
  reader: ValueReader,
): Mention[] {
  const { language } = reader;
  const ofType = (type: ArgProfile['type']): ArgProfile[] =>
    args.filter((arg) => arg.type === type);
  // A code, a date or a name may hold a number, so numbers come last.
  const typed = typedSpots(text, ofType('other'), reader);
  const named = text.length <= MAX_LENGTH_FOR_NAMES ? ofType('text').filter(canBePicked) : [];
  const namesIn = (rest: string): Name[] =>
    named.length === 0 ? [] : namesAmong(tokensOf(rest, own, language), language);

  // "Museum" is a choice, but not in "Museum Of Ice Cream".
  const proper = namesIn(
    masked(
      text,
      typed.filter(({ fits }) => ![...fits.keys()].some(({ schema }) => schema.enum)),
    ),
  ).filter(({ isProper }) => isProper);
  const isInName = (spot: TextRange): boolean =>
    proper.some(
      (name) =>
        covers(name, spot) &&
        tokensOf(masked(text, [spot]).slice(name.start, name.end), own, language).some(
          ({ kind }) => kind === 'content',
        ),
    );
  const kept = typed.filter((spot) => !isInName(spot));
  const numbers = typedSpots(masked(text, kept), ofType('number'), reader).filter(
    (spot) => !isInName(spot),
  );
  const names = namesIn(masked(text, [...kept, ...numbers])).map((name): Spot => {
    const value = text.slice(name.start, name.end);
    const found = { start: name.start, end: name.end, readings: [{ value, title: value }] };
    return {
      start: name.start,
      end: name.end,
      name,
      fits: new Map(named.map((arg) => [arg, found])),
    };
  });

  const spots = inOrder([...kept, ...numbers, ...names]);
  if (spots.length > MOST_MENTIONS) return [];
  // An unknown word in lower case may be what a number counts, so it cuts no context short.
  const bounds = spots.filter(({ name }) => !name || name.isProper);
  return spots.map((spot) => {
    const from = Math.max(
      spot.start - CONTEXT,
      0,
      ...bounds.filter(({ end }) => end <= spot.start).map(({ end }) => end),
    );
    const to = Math.min(
      spot.end + CONTEXT,
      ...bounds.filter(({ start }) => start >= spot.end).map(({ start }) => start),
    );
    const gap = text.slice(spot.end, to);
    return {
      ...spot,
      leadsToValue:
        kept.some(({ start }) => start === to) &&
        !CLAUSE_BREAK.test(gap) &&
        language.wordsOf(gap).every(language.frames.isCloseLink),
      words: language.wordsOf(text.slice(spot.start, spot.end)),
      before: language.wordsOf(text.slice(from, spot.start).split(CLAUSE_BREAK).at(-1) ?? ''),
      after: language.wordsOf(text.slice(spot.end, to).split(CLAUSE_BREAK)[0] ?? ''),
    };
  });
}

/** Whether its value can be picked out of a sentence. Other free text is a whole answer. */
export function canBePicked({ kind, schema }: ArgProfile): boolean {
  const isText = schema.type === undefined || schema.type === 'string';
  return isText && kind !== undefined && kind !== 'prose' && kind !== 'code';
}

/** Where two args' values overlap, the longer is kept: "Premium Economy", and not its "Economy". */
function typedSpots(text: string, args: ArgProfile[], reader: ValueReader): Spot[] {
  const all = args.flatMap((arg) =>
    reader
      .find(text, arg.schema, { anchor: arg.anchor, name: arg.name })
      .map((found) => ({ ...found, arg, found })),
  );
  const spots: Spot[] = [];
  for (const { start, end, arg, found } of inOrder(all)) {
    const last = spots.at(-1);
    if (last?.start === start && last.end === end) last.fits.set(arg, found);
    else if (!last || !covers(last, found) || isOtherPart(last, arg))
      spots.push({ start, end, fits: new Map([[arg, found]]) });
  }
  return spots;
}

/** "8 tonight" gives both a time and a date. */
function isOtherPart({ fits }: Spot, { schema }: ArgProfile): boolean {
  const formats = [schema.format, ...[...fits.keys()].map((arg) => arg.schema.format)];
  return formats.includes('date') && formats.includes('time');
}
