import { matcherOf } from '../../language/similarity.ts';
import type { Agent } from '../../program/bot.ts';
import { factsOf } from './candidates.ts';
import { startsByWaiting } from './lookahead.ts';
import { bestPassage, type Option, type Situation } from './situation.ts';

export interface Ranked {
  option: Option;
  score: number;
}

/** An option with this share of the best score is as good as the best. */
const TIE_RATIO = 0.9;
const MOST_CHOICES = 4;

/** The option that fits best, and any that tie with it. Empty if the current task fits better. */
export function rank(situation: Situation, text: string, minScore: number): Ranked[] {
  const { options, task, reader, vectors } = situation;
  const groups = [...options.map(textsOf), task ? wordingOf(task.agent) : []];
  const matcher = matcherOf(groups, reader.language, vectors);
  const scores = matcher.scores(text);
  const scored = options.map((option, at): Ranked => {
    if (option.agent.type !== 'kb') return { option, score: scores[at] ?? 0 };
    const best = bestPassage(option);
    if (!best) return { option, score: option.agent.reasoning ? (scores[at] ?? 0) : 0 };
    const { question, score } = best;
    return { option, score: question === undefined ? score / 2 : matcher.compare(text, question) };
  });
  const best = Math.max(...scored.map(({ score }) => score), scores.at(-1) ?? 0);
  return scored
    .filter(({ score }) => score >= minScore && score >= best * TIE_RATIO)
    .sort((a, b) => b.score - a.score)
    .slice(0, MOST_CHOICES);
}

/** All that the author wrote about what a member is for. */
export function textsOf({
  agent,
  within,
  lookahead,
}: Pick<Option, 'agent' | 'within' | 'lookahead'>): string[] {
  const claimed = startsByWaiting(agent) ? lookahead.claims : [];
  return [
    ...[agent, ...within].flatMap(wordingOf),
    ...factsOf(agent),
    ...claimed.flatMap(({ examples }) => examples),
  ];
}

function wordingOf({ name, description, examples }: Agent): string[] {
  return [name.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2'), description, ...examples];
}
