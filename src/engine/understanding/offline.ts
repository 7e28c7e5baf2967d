import { matcherOf } from '../../language/similarity.ts';
import type { Claim } from '../../program/expression.ts';
import { citationsOf, exactFaqMatch } from '../knowledge/passages.ts';
import type { Extracted, TaskRequest } from '../state.ts';
import { argsOffline, isTyped } from './offline-args.ts';
import { rank, type Ranked } from './rank.ts';
import {
  bestPassage,
  isAnsweredInRouting,
  verdicts,
  type Meaning,
  type Option,
  type Reading,
  type Situation,
  type Task,
} from './situation.ts';

const MIN_SCORE_TO_SUGGEST = 0.15;
const MIN_SCORE_TO_ROUTE = 0.2;
const MIN_SCORE_FOR_CLAUSE = 0.3;
const MIN_SCORE_FOR_CLAIM = 0.4;
/** If the message could answer the open question, only a close match starts another task. */
const MIN_SCORE_TO_INTERRUPT = 0.5;

const MOST_CLAUSES = 8;

/** Understanding without a model: by examples, descriptions, names and types. */
export function understandOffline(situation: Situation): Meaning {
  const { text, task } = situation;
  if (task && task.question === undefined) {
    return { intent: 'continue', extracted: extractOffline(situation, task, text), requests: [] };
  }
  const { first, later } = splitRequests(situation);
  const meaning = task
    ? meaningForTask(situation, task, first)
    : meaningForRouter(situation, first);
  if (later.length === 0) return meaning;
  if (meaning.intent === 'none') return { intent: 'route', requests: later };
  return meaning.intent === 'ambiguous'
    ? meaning
    : { ...meaning, requests: [...meaning.requests, ...later] };
}

export function requestOffline(reading: Reading, option: Option, text: string): TaskRequest {
  const { path, passages } = option;
  const { language } = reading.reader;
  const best = exactFaqMatch(text, passages, language) ?? bestPassage(option);
  if (best && isAnsweredInRouting(option))
    return { path, text, answer: { text: best.text, sources: citationsOf([best], language) } };
  return { path, text, extracted: extractOffline(reading, option, text) };
}

export function extractOffline(reading: Reading, task: Task, text: string): Extracted {
  return {
    args: argsOffline(reading, task, text),
    claims: verdicts(task.lookahead, claimsMade(reading, task.lookahead.claims, text)),
    ...(reading.reader.language.isCorrecting(text) && { corrects: true }),
  };
}

function meaningForRouter(situation: Situation, text: string): Meaning {
  const { isSmallTalk, isForbidding } = situation.reader.language;
  if (isSmallTalk(text)) return { intent: 'none' };
  const ranked = rank(situation, text, MIN_SCORE_TO_SUGGEST);
  const isUnsure = (ranked[0]?.score ?? 0) < MIN_SCORE_TO_ROUTE || isForbidding(text);
  return routeTo(situation, ranked, text, isUnsure) ?? { intent: 'none' };
}

function meaningForTask(situation: Situation, task: Task, text: string): Meaning {
  const { language } = situation.reader;
  const extracted = extractOffline(situation, task, text);
  const goOn: Meaning = { intent: 'continue', extracted, requests: [] };
  if (Object.values(extracted.claims).includes(true)) return goOn;
  if (language.isCancelling(text)) return { intent: 'cancel', requests: [] };

  const hasValues = Object.keys(extracted.args).length > 0;
  const isFreeText =
    !task.isConfirming &&
    task.lookahead.claims.length === 0 &&
    !(task.asked && isTyped(task.asked));
  const couldRefuse = task.isConfirming === true && language.isNegated(text);
  const couldAnswer =
    (hasValues || couldRefuse || (isFreeText && !task.asked)) && !language.isQuestion(text);
  const ranked = language.isSmallTalk(text)
    ? []
    : rank(situation, text, couldAnswer ? MIN_SCORE_TO_INTERRUPT : MIN_SCORE_TO_ROUTE);
  if (language.isWithdrawing(text) && (ranked[0]?.score ?? 0) < MIN_SCORE_TO_INTERRUPT)
    return { intent: 'cancel', requests: [] };

  const elsewhere = routeTo(situation, ranked, text, false);
  if (elsewhere?.intent === 'route' && language.isReplacing(text) && !language.isQuestion(text)) {
    return { intent: 'cancel', requests: elsewhere.requests };
  }
  if (elsewhere) return elsewhere;
  const isAnswer =
    hasValues ||
    task.lookahead.claims.length === 0 ||
    language.isClearYes(text) ||
    language.isClearNo(text);
  return isAnswer ? goOn : { intent: 'none' };
}

function routeTo(
  situation: Situation,
  ranked: Ranked[],
  text: string,
  isUnsure: boolean,
): Meaning | undefined {
  const requests = ranked.map(({ option }) => requestOffline(situation, option, text));
  if (requests.length === 0) return undefined;
  return { intent: isUnsure || requests.length > 1 ? 'ambiguous' : 'route', requests };
}

/** Splits "pay Ann and then check my balance" at each clause that clearly asks for another member. */
function splitRequests(situation: Situation): { first: string; later: TaskRequest[] } {
  const [opening = '', ...pieces] = situation.text.split(situation.reader.language.clauseBreak);
  const optionFor = (clause: string): Option | undefined => {
    const [best, ...others] = rank(situation, clause, MIN_SCORE_FOR_CLAUSE);
    return others.length === 0 ? best?.option : undefined;
  };
  if (pieces.length === 0 || pieces.length > 2 * MOST_CLAUSES)
    return { first: situation.text, later: [] };

  let part = { option: optionFor(opening), text: opening };
  const parts = [part];
  for (let at = 0; at < pieces.length; at += 2) {
    const [separator = '', clause = ''] = pieces.slice(at);
    const option = optionFor(clause);
    const earlier = parts.findLast((each) => each.option === option);
    const isNew =
      option &&
      (!earlier || isOtherRun(situation, option, earlier.text, clause)) &&
      (situation.task ?? part.option);
    if (isNew) parts.push((part = { option, text: clause }));
    else part.text += separator + clause;
  }
  const later = parts
    .slice(1)
    .flatMap(({ option, text }) => (option ? requestOffline(situation, option, text) : []));
  return { first: parts[0]?.text ?? '', later };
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

function claimsMade({ reader, vectors }: Reading, claims: Claim[], text: string): string[] {
  const { isClearYes, isClearNo, isNegated, isHedged } = reader.language;
  for (const isKind of [isClearYes, isClearNo]) {
    const alike = isKind(text) ? claims.filter(({ examples }) => examples.some(isKind)) : [];
    if (alike.length > 0) return alike.map(({ id }) => id);
  }
  // "I don't want a refund" has all the words of "I want a refund", and "yes, but" those of "yes".
  const isComparable = (example: string): boolean =>
    isNegated(example) === isNegated(text) &&
    isHedged(example) === isHedged(text) &&
    !isClearYes(example);
  const groups = claims.map(({ examples }) => examples.filter(isComparable));
  const scores = matcherOf(groups, reader.language, vectors).scores(text);
  const best = Math.max(MIN_SCORE_FOR_CLAIM, ...scores);
  return claims.filter((_, at) => scores[at] === best).map(({ id }) => id);
}
