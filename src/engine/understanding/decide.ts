import type { Topic } from '../../language/features.ts';
import type { Language } from '../../language/language.ts';
import { denialsIn, type Denial } from '../../language/negation.ts';
import type { Agent } from '../../program/bot.ts';
import { effectsOf } from '../../program/effects.ts';
import { rank, type Match } from './rank.ts';
import { bestPassage, type Situation } from './situation.ts';
import { shares, termsIn } from './topics.ts';

/** What routing makes of a text. With no `choices` it fits nothing, and with no `doubt` it is routed. */
export interface Decision {
  /** All that it matched, the best first. */
  matches: Match[];
  choices: Match[];
  /** Why the bot must ask, in words for its author. */
  doubt?: string;
}

// Chosen on the training and validation sets of Banking77, CLINC150 and SGD.
const MIN_SCORE_TO_SUGGEST = 0.15;
const MIN_SCORE_TO_ROUTE = 0.22;
/** For a question of a FAQ that the kb agent's own search is not confident of. */
const MIN_SCORE_TO_ANSWER = 0.3;
/** A match with this share of the best score may be what is meant. */
const TIE_RATIO = 0.8;
/** Once the bot asks, it also offers matches with this share. */
const OFFER_RATIO = 0.6;
const MOST_CHOICES = 4;

export function decide(situation: Situation, text: string): Decision {
  const whole = decideByScores(situation, text);
  const [best] = whole.choices;
  if (!best || best.passage) return whole;
  const { language } = situation.reader;
  const { denials, rest } = denialsIn(text, language);
  const against = denials.filter((denial) => !isUsualFor(best.topic, denial, language));
  if (against.length === 0) return whole;

  // "I don't want a refund, I want an exchange" asks for what it does not deny.
  const affirmed = decideByScores(situation, rest);
  const [wanted] = affirmed.choices;
  const denied = decideByScores(situation, against.map((each) => each.text).join(', '));
  const isClear =
    wanted &&
    !affirmed.doubt &&
    against.every(({ terms }) => terms.length > 0) &&
    !denied.choices.some(({ topic }) => topic === wanted.topic);
  return isClear ? affirmed : { ...whole, doubt: 'the message may say what is not wanted' };
}

function decideByScores(situation: Situation, text: string): Decision {
  const matches = rank(situation, text);
  const meant = ambiguousAmong(matches, text, situation.reader.language);
  if (meant) return { matches, choices: meant, doubt: 'one word is too little to start a task' };
  const [best, second] = matches;
  if (!best || best.score < MIN_SCORE_TO_SUGGEST) return { matches, choices: [] };
  const isTied = second !== undefined && second.score >= TIE_RATIO * best.score;
  // The task at hand keeps a message that fits it about as well.
  if (!best.option || (isTied && !second.option)) return { matches, choices: [] };

  const doubt =
    doubtAbout(situation, best, text) ?? (isTied ? 'two members fit about as well' : undefined);
  if (!doubt) return { matches, choices: [best] };
  const least = Math.max(MIN_SCORE_TO_SUGGEST, OFFER_RATIO * best.score);
  const choices = matches.filter(({ option, score }) => option && score >= least);
  return { matches, choices: choices.slice(0, MOST_CHOICES), doubt };
}

function doubtAbout({ reader }: Situation, best: Match, text: string): string | undefined {
  const { language } = reader;
  if (!reader.hasPack) return 'the language has no pack, so only an example word for word is sure';
  const isUnfound = best.option && best.passage && best.passage !== bestPassage(best.option);
  if (best.score < (isUnfound ? MIN_SCORE_TO_ANSWER : MIN_SCORE_TO_ROUTE))
    return 'the best match is weak';
  if (best.passage) return undefined;
  const actions = language.requests.conceptsOf(text, 'action');
  if (acts(best.agent) && actions.length > 0 && !shares(best.topic, actions, 'action', language))
    return `nothing that the author wrote for it says "${actions[0] ?? ''}"`;
  if (asksAbout(text, best, language)) return 'the message asks about a task, and not for it';
  return undefined;
}

/**
 * What a lone word could mean. It starts a task only if it is what that task is called, and no other
 * task has the word.
 */
function ambiguousAmong(matches: Match[], text: string, language: Language): Match[] | undefined {
  const { termsOf, isQuestion, requests } = language;
  const [best] = matches;
  const [term = '', ...more] = new Set(termsOf(text));
  if (!best?.option || best.passage || more.length > 0) return undefined;
  const has = ({ topic }: Match): boolean => termsIn(topic, language).has(term);
  const isRelated = best.score >= MIN_SCORE_TO_SUGGEST || has(best);
  if (!isRelated || requests.isWish(text) || isQuestion(text)) return undefined;
  const rivals = matches.slice(1).filter((match) => match.option && has(match));
  const isName = best.topic.texts.some((own) => termsOf(own).join(' ') === term);
  if (isName && rivals.every(({ passage }) => passage)) return undefined;
  const likely = rivals.filter(
    ({ passage, score }) => !passage || score >= OFFER_RATIO * best.score,
  );
  return [best, ...likely].slice(0, MOST_CHOICES);
}

/** "Is it safe to send money?" is no request, unless the flow's examples are such questions. */
function asksAbout(text: string, { agent, topic }: Match, language: Language): boolean {
  const { isWish, conceptsOf } = language.requests;
  if (!acts(agent) || isWish(text) || !language.isQuestion(text)) return false;
  const aspects = conceptsOf(text, 'aspect');
  return aspects.length > 0 && !shares(topic, aspects, 'aspect', language);
}

/** A flow that only says something is an answer, as a FAQ's is. */
function acts({ type, args, program }: Agent): boolean {
  return type === 'flow' && (args.length > 0 || program.some((step) => effectsOf(step).call));
}

/** Whether the topic's own texts deny such things, as "my parcel has not come" does. */
function isUsualFor(topic: Topic, { terms, isForbidding }: Denial, language: Language): boolean {
  const [head] = terms;
  const alike = topic.texts
    .flatMap((text) => denialsIn(text, language).denials)
    .filter((denial) => denial.isForbidding === isForbidding);
  if (head === undefined || alike.length === 0) return false;
  if (alike.some((denial) => denial.terms.includes(head))) return true;
  return !isForbidding && !topic.texts.flatMap(language.termsOf).includes(head);
}
