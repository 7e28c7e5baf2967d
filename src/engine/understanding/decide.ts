import type { Topic } from '../../language/features.ts';
import type { Language } from '../../language/language.ts';
import { denialsIn, type Denial } from '../../language/negation.ts';
import type { Mention } from '../../language/requests.ts';
import type { Agent } from '../../program/bot.ts';
import { effectsOf } from '../../program/effects.ts';
import { MIN_SCORE_TO_SUGGEST, rank, type Match } from './rank.ts';
import { bestPassage, type Situation } from './situation.ts';
import { labelsOf, shares, termsIn } from './topics.ts';

/** What routing makes of a text. With no `choices` it fits nothing, and with no `doubt` it is routed. */
export interface Decision {
  /** All that it matched, the best first. */
  matches: Match[];
  choices: Match[];
  /** Why the bot must ask, in words for its author. */
  doubt?: string;
}

// Chosen on the training and validation sets of Banking77, CLINC150 and SGD.
const MIN_SCORE_TO_ROUTE = 0.22;
/** For a question of a FAQ that the kb agent's own search is not confident of. */
const MIN_SCORE_TO_ANSWER = 0.3;
/** The lead that one member needs over the next, for its task to start unasked. */
const MIN_LEAD = 0.16;
/** A passage, or the task at hand, ties with a match if it has this share of the score. */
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
  const against = unusualAmong(denials, best.topic, language);
  // The gate that holds a request takes it back on a denial, and starts nothing.
  if (against.length === 0 || isHeld(situation, best)) return whole;

  // "I don't want a refund, I want an exchange" asks for what it does not deny.
  const affirmed = decideByScores(situation, rest);
  const [wanted] = affirmed.choices;
  const denied = decideByScores(situation, against.map((each) => each.text).join(', '));
  const isClear =
    wanted &&
    !affirmed.doubt &&
    (wanted.topic === best.topic || against.every(({ isForbidding }) => isForbidding)) &&
    against.every(({ terms }) => terms.length > 0) &&
    !denied.choices.some(({ topic }) => topic === wanted.topic);
  return isClear ? affirmed : { ...whole, doubt: 'the message may say what is not wanted' };
}

function isHeld({ state }: Situation, { agent, option }: Match): boolean {
  const queued = state.stack.flatMap(({ queue }) => queue);
  const isWaiting = queued.some((each) => each.isHeld && each.path.at(-1) === agent.name);
  return isWaiting && option?.isGated === true;
}

function decideByScores(situation: Situation, text: string): Decision {
  const matches = rank(situation, text);
  const meant = ambiguousAmong(matches, text, situation.reader.language);
  if (meant) return { matches, choices: meant, doubt: 'one word is too little to start a task' };
  const [best, second] = matches;
  if (!best || best.score < MIN_SCORE_TO_SUGGEST) return { matches, choices: [] };
  const isTied = second !== undefined && isClose(best, second);
  // The task at hand keeps a message that fits it about as well.
  if (!best.option || (isTied && !second.option)) return { matches, choices: [] };

  const doubt =
    doubtAbout(situation, best, matches, text) ??
    (isTied ? 'two members fit about as well' : undefined);
  if (!doubt) return { matches, choices: [best] };
  const least = Math.max(MIN_SCORE_TO_SUGGEST, OFFER_RATIO * best.score);
  const choices = matches.filter(
    (match) => match.option && (match.score >= least || (isTied && match === second)),
  );
  return { matches, choices: choices.slice(0, MOST_CHOICES), doubt };
}

function isClose(best: Match, second: Match): boolean {
  if ([best, second].some(({ option, passage }) => !option || passage))
    return second.score >= TIE_RATIO * best.score;
  return second.score >= MIN_SCORE_TO_SUGGEST && best.score - second.score < MIN_LEAD;
}

function doubtAbout(
  { reader }: Situation,
  best: Match,
  matches: Match[],
  text: string,
): string | undefined {
  const { language } = reader;
  if (!reader.hasPack) return 'the language has no pack, so only an example word for word is sure';
  const isUnfound = best.option && best.passage && best.passage !== bestPassage(best.option);
  if (best.score < (isUnfound ? MIN_SCORE_TO_ANSWER : MIN_SCORE_TO_ROUTE))
    return 'the best match is weak';
  if (best.passage || !acts(best.agent)) return undefined;
  const action = otherAction(text, best.topic, language);
  if (action) return `nothing that the author wrote for it says "${action}"`;
  if (saysHalf(text, best, matches, language))
    return 'the message has only half of what the task is called';
  if (asksAbout(text, best, language)) return 'the message asks about a task, and not for it';
  return undefined;
}

/**
 * What a lone word could mean. It is sure only if it is what a task is called or a passage is about,
 * and no other task has the word.
 */
function ambiguousAmong(matches: Match[], text: string, language: Language): Match[] | undefined {
  const { termsOf, isQuestion, requests } = language;
  const [best] = matches;
  const [term = '', ...more] = new Set(termsOf(text));
  if (!best?.option || more.length > 0) return undefined;
  const has = ({ topic }: Match): boolean => termsIn(topic, language).has(term);
  const isRelated = best.score >= MIN_SCORE_TO_SUGGEST || has(best);
  if (!isRelated || requests.isWish(text) || isQuestion(text)) return undefined;
  const rivals = matches.slice(1).filter((match) => match.option && has(match));
  const isName =
    best.passage !== undefined || best.topic.texts.some((own) => termsOf(own).join(' ') === term);
  if (isName && rivals.every(({ passage }) => passage)) return undefined;
  const likely = rivals.filter(
    ({ passage, score }) => !passage || score >= OFFER_RATIO * best.score,
  );
  return [best, ...likely].slice(0, MOST_CHOICES);
}

/** An action that the message names, if the topic has none of them, by any word. */
function otherAction(text: string, topic: Topic, language: Language): string | undefined {
  const { wordsOf, termsOf, stem, requests } = language;
  const words = wordsOf(text);
  const own = termsIn(topic, language);
  const actions = requests.mentionsIn(words).filter(({ concept }) => concept.kind === 'action');
  const isKnown = ({ concept, start, end }: Mention): boolean =>
    own.has(stem(concept.name)) ||
    termsOf(words.slice(start, end).join(' ')).every((term) => own.has(term));
  return actions.some(isKnown) ? undefined : actions[0]?.concept.name;
}

/** For "Cancel a membership", neither "keep my membership" nor "cancel my class" is enough. */
function saysHalf(text: string, best: Match, matches: Match[], language: Language): boolean {
  const actions = actionsOf(best.agent, language);
  if (actions.length === 0) return false;
  const own = termsIn(best.topic, language);
  const said = [...termsIn({ texts: [text] }, language)];
  const [shared, ...more] = said.filter((term) => own.has(term));
  if (shared === undefined || more.length > 0) return false;
  if (!shares({ texts: [text] }, actions, 'action', language))
    return termsIn({ texts: labelsOf(best.agent) }, language).has(shared);
  // An unknown word may be another name for the task's object, but another task's word is not.
  const others = matches
    .filter(({ passage }) => !passage)
    .map(({ topic }) => termsIn(topic, language));
  return said.some((term) => term !== shared && others.some((terms) => terms.has(term)));
}

/** "Is it safe to send money?" is no request, unless the flow's examples are such questions. */
function asksAbout(text: string, { agent, topic }: Match, language: Language): boolean {
  const { isWish, isRemark, conceptsOf, withPlainNegations } = language.requests;
  if (isWish(text)) return false;
  if (isRemark(text) && changesThings(agent, language) && !topic.texts.some(isRemark)) return true;
  const aspects = language.isQuestion(text) ? conceptsOf(withPlainNegations(text), 'aspect') : [];
  return aspects.length > 0 && !shares(topic, aspects, 'aspect', language);
}

/** The actions that an agent is named for. */
function actionsOf(agent: Agent, { requests }: Language): string[] {
  return labelsOf(agent).flatMap((label) => requests.conceptsOf(label, 'action'));
}

function changesThings(agent: Agent, language: Language): boolean {
  const calls = agent.program.map((step) => effectsOf(step).call);
  const isConfirmed = calls.some((call) => call?.kind === 'tool' && call.confirm !== undefined);
  return isConfirmed || actionsOf(agent, language).length > 0;
}

/** A flow that only says something is an answer, as a FAQ's is. */
function acts({ type, args, program }: Agent): boolean {
  return type === 'flow' && (args.length > 0 || program.some((step) => effectsOf(step).call));
}

/** The denials that are unlike any in the topic's own texts, which may be "my parcel has not come". */
function unusualAmong(denials: Denial[], topic: Topic, language: Language): Denial[] {
  if (denials.length === 0) return [];
  const own = topic.texts.flatMap((text) => denialsIn(text, language).denials);
  const terms = termsIn(topic, language);
  return denials.filter(({ terms: [head], isForbidding }) => {
    const alike = own.filter((denial) => denial.isForbidding === isForbidding);
    if (head === undefined || alike.length === 0) return true;
    return (
      !alike.some((denial) => denial.terms.includes(head)) && (isForbidding || terms.has(head))
    );
  });
}
