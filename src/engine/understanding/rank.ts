import { classify } from '../../language/classifier.ts';
import type { Topic } from '../../language/features.ts';
import type { Language } from '../../language/language.ts';
import type { Agent } from '../../program/bot.ts';
import type { Passage } from '../ports.ts';
import type { Turn } from '../turn.ts';
import { bestPassage, isAnsweredInRouting, type Option, type Situation } from './situation.ts';
import { labelsOf, shares, spaceOf, termsIn, topicOfMember, topicOfPassage } from './topics.ts';

/** Something that a message could be for: a member, a passage of one, or with no option the task. */
export interface Match {
  agent: Agent;
  option?: Option;
  passage?: Passage;
  topic: Topic;
  /** From 0 to 1. */
  score: number;
}

/** A passage that its own search is confident of gets at least this share of that score. */
const SEARCH_SHARE = 0.5;
/** What is left of a score when the subject fits, but not what the message wants of it. */
const WRONG_KIND = 0.5;
/** What is left for the FAQ on the cost of transfers, when the message only says "transfers". */
const UNASKED_ASPECT = 0.8;
export const MIN_SCORE_TO_SUGGEST = 0.15;
const MOST_NEAR = 12;
const COVERAGE_SHARE = 0.5;
const UNKNOWN_WEIGHT = 0.4;

/** The members, their passages and the task on one scale, the best first. */
export function rank(situation: Situation, text: string): Match[] {
  const { bot, options, task, reader, vectors } = situation;
  const { language } = reader;
  const matches = options.flatMap((option) => matchesOf(situation, option));
  if (task) {
    const { agent } = task;
    matches.push({ agent, topic: topicOfMember(bot, { agent, within: [] }), score: 0 });
  }
  const topics = matches.map(({ topic }) => topic);
  const scores = classify(spaceOf(bot, language), text, topics, vectors);
  const scored = matches
    .map((match, at) => {
      // The search was for the whole message.
      const least = text === situation.text ? match.score : 0;
      return { ...match, score: Math.max(scores[at] ?? 0, least) };
    })
    .filter(({ score }) => score > 0)
    .sort(byScore);
  const said = termsIn({ texts: [text] }, language);
  const near = scored.slice(0, MOST_NEAR);
  const fitOf = kindFit(text, near, language);
  const blend = withCoverage(said, near, language);
  const ranked = near
    .map((match) => {
      const isChance = match.passage && isCoincidence(said, match, near, language);
      const score = blend(match) * fitOf(match) * (isChance ? WRONG_KIND : 1);
      return { ...match, score };
    })
    .sort(byScore);

  // A kb agent that does its own search is one choice, however many of its passages fit.
  const seen = new Set<Option>();
  return ranked.filter(({ option }) => {
    if (!option || isAnsweredInRouting(option)) return true;
    return !seen.has(option) && seen.add(option);
  });
}

function byScore(one: Match, other: Match): number {
  return other.score - one.score;
}

/** Each with the least score that it can have. */
function matchesOf({ bot, reader, vectors }: Situation, option: Option): Match[] {
  const { agent, passages } = option;
  const member = (): Match => ({ agent, option, topic: topicOfMember(bot, option), score: 0 });
  if (agent.type !== 'kb') return [member()];

  const best = bestPassage(option);
  const { reranker, embedding } = agent.retrieval;
  const isSearchBetter = best && (reranker ?? (embedding && !vectors));
  const questions = new Set([best?.question]);
  const others = passages.filter(({ question = '' }) => {
    // "What can you do?" has only the words that every question has.
    const hasSubject = termsIn({ texts: [question] }, reader.language).size > 0;
    return hasSubject && !questions.has(question) && questions.add(question);
  });
  const found = [...(best ? [best] : []), ...(isSearchBetter ? [] : others)].map(
    (passage): Match => ({
      agent,
      option,
      passage,
      topic: topicOfPassage(passage),
      score: passage === best ? SEARCH_SHARE * passage.score : 0,
    }),
  );
  return agent.reasoning ? [...found, member()] : found;
}

/**
 * A long question is far from any short message, though it may have all its words. So among passages,
 * a score also counts the share of the message that the topic has. A word of many topics weighs less.
 */
function withCoverage(
  said: Set<string>,
  matches: Match[],
  language: Language,
): (match: Match) => number {
  if (!matches.some(({ passage }) => passage)) return ({ score }) => score;
  const own = new Map(matches.map(({ topic }) => [topic, termsIn(topic, language)]));
  const hinted = ({ hints }: Topic): Set<string> => termsIn({ texts: hints }, language);
  const weights = [...said].map((term) => {
    const count = [...own.values()].filter((terms) => terms.has(term)).length;
    return { term, weight: count === 0 ? UNKNOWN_WEIGHT : 1 / Math.sqrt(count) };
  });
  const total = weights.reduce((sum, { weight }) => sum + weight, 0) || 1;
  return ({ topic, score }) => {
    const [terms, hints] = [own.get(topic), hinted(topic)];
    const covered = weights.reduce(
      (sum, { term, weight }) => sum + weight * (terms?.has(term) ? 1 : hints.has(term) ? 0.5 : 0),
      0,
    );
    return score + COVERAGE_SHARE * (1 - score) * Math.sqrt(score) * (covered / total) ** 2;
  };
}

/** Tells "I want to send money" from "how much is it to send money?", which have one subject. */
function kindFit(text: string, matches: Match[], language: Language): (match: Match) => number {
  const { isWish, conceptsOf } = language.requests;
  const wantsAction = isWish(text);
  const asked = [...new Set(conceptsOf(text, 'aspect'))];
  const answers = (topic: Topic): boolean => shares(topic, asked, 'aspect', language);
  const isAnswerable =
    !wantsAction && matches.some(({ passage, topic }) => passage && answers(topic));
  const isDoable = matches.some(({ passage, score }) => !passage && score >= MIN_SCORE_TO_SUGGEST);

  // "Cancel my order" is for the FAQ on cancelling, if no member can do that.
  const actions = conceptsOf(text, 'action');
  const does = ({ topic }: Match): boolean => shares(topic, actions, 'action', language);
  const isOnlyInFaq = matches.some(does) && matches.filter(does).every(({ passage }) => passage);
  const isStatement = !language.isQuestion(text) && asked.length === 0;

  return (match) => {
    const { agent, option, passage, topic } = match;
    if (isOnlyInFaq) return does(match) ? 1 : WRONG_KIND;
    if (!passage)
      return isAnswerable && option && agent.type === 'flow' && !answers(topic) ? WRONG_KIND : 1;
    if (answers(topic)) return 1;
    if (conceptsOf(passage.question ?? '', 'aspect').length === 0)
      return wantsAction && isDoable ? WRONG_KIND : 1;
    return wantsAction || asked.length > 0 || (isStatement && isDoable)
      ? WRONG_KIND
      : UNASKED_ASPECT;
  };
}

/** A passage that shares only "tea" with the message, in a bot that sells tea, is there by chance. */
function isCoincidence(
  said: Set<string>,
  match: Match,
  matches: Match[],
  language: Language,
): boolean {
  const own = termsIn({ texts: match.topic.hints }, language);
  const [shared, ...more] = [...own].filter((term) => said.has(term));
  if (shared === undefined || more.length > 0) return false;
  if (termsIn(match.topic, language).size === 1) return false;
  return matches.some(({ passage, topic }) => !passage && termsIn(topic, language).has(shared));
}

/** Adds the questions that a search by words misses, because they use a synonym of the text's word. */
export async function findBySynonyms(turn: Turn, options: Option[], text: string): Promise<void> {
  const { wordsOf, requests } = turn.reader.language;
  const concepts = new Set(requests.mentionsIn(wordsOf(text)).map(({ concept }) => concept));
  const phrases = [...concepts].flatMap((concept) => concept.phrases);
  const synonyms = phrases.filter((phrase) => !phrase.includes(' ')).join(' ');
  for (const option of synonyms ? options : []) {
    const { agent } = option;
    if (agent.type !== 'kb' || agent.sources.some(({ kind }) => kind === 'url')) continue;
    const { embedding, reranker, minScore } = agent.retrieval;
    if (embedding || reranker || minScore !== undefined) continue;
    const found = await turn.ports.knowledge.search(agent, { text: synonyms }, turn);
    option.passages = [...option.passages, ...found.map((each) => ({ ...each, score: 0 }))];
  }
}

/** All that the author wrote about what a member is for. */
export function textsOf({ agent, within }: Pick<Option, 'agent' | 'within'>): string[] {
  return [agent, ...within].flatMap((each) => [...labelsOf(each), ...each.examples]);
}
