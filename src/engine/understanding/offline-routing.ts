import type { Language } from '../../language/language.ts';
import { clausesOf } from '../../language/words.ts';
import { citationsOf, exactFaqMatch } from '../knowledge/passages.ts';
import type { Passage } from '../ports.ts';
import type { TaskRequest } from '../request.ts';
import { decide, type Decision } from './decide.ts';
import { argsOffline, extractOffline } from './offline-args.ts';
import { rank, type Match } from './rank.ts';
import {
  bestPassage,
  isAnsweredInRouting,
  type Meaning,
  type Option,
  type Reading,
  type Situation,
} from './situation.ts';

/** A clause needs this score to be a request of its own. */
const MIN_SCORE_FOR_CLAUSE = 0.3;
/** If the message could answer the open question, only a close match starts another task. */
const MIN_SCORE_TO_INTERRUPT = 0.5;
/** A sentence adds to the request before it, if that one's member has this share of its best score. */
const GOING_ON_RATIO = 0.3;

/** Below this, a question has only words such as "who" in common with a member. */
const MIN_SCORE_TO_OFFER = 0.2;

const MOST_CLAUSES = 8;
const MOST_EXPLAINED = 4;

export function requestOffline(
  reading: Reading,
  option: Option,
  text: string,
  passage?: Passage,
): TaskRequest {
  const { path, passages } = option;
  const { language } = reading.reader;
  const best = passage ?? exactFaqMatch(text, passages, language) ?? bestPassage(option);
  if (!best || !isAnsweredInRouting(option))
    return { path, text, extracted: extractOffline(reading, option, text) };
  const question = best.question ?? best.heading?.split(' › ').at(-1);
  const cited = citationsOf([best], language);
  return { path, text, answer: { text: best.text, ...cited, ...(question && { question }) } };
}

export function meaningForRouter(situation: Situation, text: string): Meaning {
  const { isSmallTalk, isGreeting, isFarewell, isThanks } = situation.reader.language;
  if (!isSmallTalk(text)) {
    const decision = decide(situation, text);
    // "Not today, bye" is no vague request.
    const closing = clausesOf(text).at(-1) ?? '';
    const isLeaving = decision.doubt !== undefined && isFarewell(closing);
    return meaningOf(situation, isLeaving ? { ...decision, choices: [] } : decision, text);
  }
  // Small talk goes only to a member whose examples have small talk of the same kind.
  const kinds = [isGreeting, isFarewell, isThanks].filter((is) => is(text));
  const [only, ...others] = situation.options.filter(({ agent }) =>
    kinds.some((is) => agent.examples.some(is)),
  );
  const why = { reason: 'small talk' };
  if (!only || others.length > 0) return { intent: 'none', why };
  return { intent: 'route', requests: [requestOffline(situation, only, text)], why };
}

/** What a message to a task asks of other members, if anything. */
export function digressionFor(
  situation: Situation,
  text: string,
  { couldAnswer }: { couldAnswer: boolean },
): Meaning | undefined {
  const { language, hasPack } = situation.reader;
  if (situation.options.length === 0 || language.isSmallTalk(text)) return undefined;
  const decision = decide(situation, text);
  const score = decision.choices[0]?.score ?? 0;
  const asks = isRequest(text, language);
  // An answer often has a word of another task: "rent money", "the card that I pay with".
  const isFaint = decision.doubt !== undefined || decision.choices[0]?.passage !== undefined;
  if (couldAnswer && !asks && isFaint && hasPack) return undefined;
  const least = asks && !couldAnswer ? MIN_SCORE_TO_OFFER : MIN_SCORE_TO_INTERRUPT;
  return score > least ? meaningOf(situation, decision, text) : undefined;
}

function isRequest(text: string, { requests, isQuestion }: Language): boolean {
  return requests.isWish(text) || isQuestion(text);
}

function meaningOf(situation: Situation, decision: Decision, text: string): Meaning {
  const { choices, doubt } = decision;
  const matches = decision.matches.slice(0, MOST_EXPLAINED).map(explained);
  const requests = choices.flatMap((match) => requestFor(situation, match, text));
  if (requests.length === 0)
    return { intent: 'none', why: { reason: 'no member fits well enough', matches } };
  const reason = doubt ?? 'one member fits best';
  return { intent: doubt ? 'ambiguous' : 'route', requests, why: { reason, matches } };
}

function requestFor(reading: Reading, { option, passage }: Match, text: string): TaskRequest[] {
  return option ? [requestOffline(reading, option, text, passage)] : [];
}

function explained({ agent, passage, score }: Match): { name: string; score: number } {
  const subject = passage && (passage.question ?? passage.heading ?? passage.source);
  const name = subject ? `${agent.name}: ${subject}` : agent.name;
  return { name, score: Math.round(100 * score) / 100 };
}

/** Splits "pay Ann and then check my balance" at each clause that clearly asks for another member. */
export function splitRequests(situation: Situation): { first: string; later: TaskRequest[] } {
  const { text, reader, options, task } = situation;
  const [opening = '', ...pieces] = text.split(reader.language.clauseBreak);
  if (pieces.length === 0 || pieces.length > 2 * MOST_CLAUSES || options.length === 0)
    return { first: text, later: [] };
  if (reader.language.isSmallTalk(text)) return { first: text, later: [] };
  const matchFor = (clause: string, isLikely: boolean): Match | undefined => {
    const least = isLikely ? MIN_SCORE_FOR_CLAUSE : MIN_SCORE_TO_INTERRUPT;
    const { choices, doubt } = decide(situation, clause);
    // In "the tin was dented and open", the last word asks nothing about opening hours.
    const isAsked = ({ passage }: Match): boolean =>
      !passage ||
      isRequest(clause, reader.language) ||
      (!task && reader.language.termsOf(clause).length > 1);
    return choices.find((match) => !doubt && match.score >= least && isAsked(match));
  };

  // With no word such as "also" between them, two sentences are mostly one request, or small talk and one.
  const joins = (separator = ''): boolean => /\p{L}/u.test(separator);
  // In "my phone broke and I want to pay a bill", the opening only gives the reason.
  const isReason = reader.language.requests.isWish(pieces[1] ?? '');
  const isOpeningLikely = isRequest(opening, reader.language) || (joins(pieces[0]) && !isReason);
  let part = { match: matchFor(opening, isOpeningLikely), text: opening };
  const parts = [part];
  for (let at = 0; at < pieces.length; at += 2) {
    const [separator = '', clause = ''] = pieces.slice(at);
    const match = matchFor(clause, joins(separator));
    const earlier = parts.findLast((each) => isSameMatch(each.match, match));
    const isNew =
      match?.option &&
      (joins(separator) || !goesOn(situation, part.match, match, clause)) &&
      (!earlier || isOtherRun(situation, match.option, earlier.text, clause)) &&
      (task ?? part.match);
    if (isNew) parts.push((part = { match, text: clause }));
    else part.text += separator + clause;
  }
  const later = parts
    .slice(1)
    .flatMap((each) => (each.match ? requestFor(situation, each.match, each.text) : []));
  return { first: parts[0]?.text ?? '', later };
}

/** "Find me a train. I need a ticket for today." is one request. */
function goesOn(
  situation: Situation,
  before: Match | undefined,
  match: Match,
  clause: string,
): boolean {
  if (!before || match.passage || isSameMatch(before, match)) return false;
  return rank(situation, clause).some(
    (each) => isSameMatch(each, before) && each.score >= GOING_ON_RATIO * match.score,
  );
}

function isSameMatch(one: Match | undefined, other: Match | undefined): boolean {
  return one?.option === other?.option && one?.passage === other?.passage;
}

/** Whether two clauses ask for one task twice: they give one of its args different values. */
function isOtherRun(reading: Reading, option: Option, one: string, other: string): boolean {
  const { isCorrecting, isNegated } = reading.reader.language;
  if (isCorrecting(other) || isNegated(other)) return false;
  const first = argsOffline(reading, option, one);
  return Object.entries(argsOffline(reading, option, other)).some(
    ([variable, value]) => variable in first && first[variable] !== value,
  );
}
