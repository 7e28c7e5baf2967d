import { citationsOf, exactFaqMatch } from '../knowledge/passages.ts';
import type { TaskRequest } from '../state.ts';
import { argsOffline, extractOffline } from './offline-args.ts';
import { rank, type Ranked } from './rank.ts';
import {
  bestPassage,
  isAnsweredInRouting,
  type Meaning,
  type Option,
  type Reading,
  type Situation,
} from './situation.ts';

const MIN_SCORE_TO_SUGGEST = 0.15;
const MIN_SCORE_TO_ROUTE = 0.2;
const MIN_SCORE_FOR_CLAUSE = 0.3;
/** If the message could answer the open question, only a close match starts another task. */
const MIN_SCORE_TO_INTERRUPT = 0.5;

const MOST_CLAUSES = 8;

export function requestOffline(reading: Reading, option: Option, text: string): TaskRequest {
  const { path, passages } = option;
  const { language } = reading.reader;
  const best = exactFaqMatch(text, passages, language) ?? bestPassage(option);
  if (best && isAnsweredInRouting(option))
    return { path, text, answer: { text: best.text, sources: citationsOf([best], language) } };
  return { path, text, extracted: extractOffline(reading, option, text) };
}

export function meaningForRouter(situation: Situation, text: string): Meaning {
  const { isSmallTalk, isForbidding } = situation.reader.language;
  if (isSmallTalk(text)) return { intent: 'none' };
  const ranked = rank(situation, text, MIN_SCORE_TO_SUGGEST);
  const isUnsure = (ranked[0]?.score ?? 0) < MIN_SCORE_TO_ROUTE || isForbidding(text);
  return routeTo(situation, ranked, text, isUnsure) ?? { intent: 'none' };
}

/** What a message to a task asks of other members, if anything. */
export function digressionFor(
  situation: Situation,
  text: string,
  { couldAnswer }: { couldAnswer: boolean },
): Meaning | undefined {
  if (situation.reader.language.isSmallTalk(text)) return undefined;
  const ranked = rank(situation, text, couldAnswer ? MIN_SCORE_TO_INTERRUPT : MIN_SCORE_TO_ROUTE);
  return routeTo(situation, ranked, text, false);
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
export function splitRequests(situation: Situation): { first: string; later: TaskRequest[] } {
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
