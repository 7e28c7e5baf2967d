import { memo } from '../../collections.ts';
import type { Language } from '../../language/language.ts';
import { withEmbeddings, wordMatcherOf } from '../../language/similarity.ts';
import type { Agent, CompiledBot } from '../../program/bot.ts';
import { newState, type State } from '../state.ts';
import type { Turn } from '../turn.ts';
import type { Candidate } from './candidates.ts';
import { lookaheadAtStart } from './lookahead.ts';
import { textsOf } from './rank.ts';
import { withVectors } from './vectors.ts';

/** A model is never told of more candidates than this. */
export const MOST_CANDIDATES = 40;
const RECENT_ENTRIES = 24;
const MOST_RECENT = 8;
const MOST_KBS = 4;
/** The share of a nested ensemble's score that is added to each of its members. */
const ENSEMBLE_SHARE = 0.5;

/** The candidates that the text is most likely to be for, in the author's order. */
export async function shortlist(
  turn: Turn,
  candidates: Candidate[],
  text: string,
): Promise<Candidate[]> {
  if (candidates.length <= MOST_CANDIDATES) return candidates;
  const { language } = turn.reader;
  const { positions, groups, matcherFor } = agentIndexOf(turn.bot);
  const scores = await withVectors(turn, (vectors) =>
    withEmbeddings(matcherFor(language), groups, language, vectors).scores(text),
  );
  const scoreOf = (agent: Agent): number => scores[positions.get(agent) ?? -1] ?? 0;
  const ranked = candidates
    .map(({ agent, within }) => ({
      agent,
      score: scoreOf(agent) + ENSEMBLE_SHARE * Math.max(0, ...within.map(scoreOf)),
    }))
    .sort((a, b) => b.score - a.score)
    .map(({ agent }) => agent);

  const recent = recentAgents(turn.state);
  const favoured = [
    ...recent
      .flatMap((name) => ranked.find((agent) => agent.name === name) ?? [])
      .slice(0, MOST_RECENT),
    // A kb agent's documents are not in the index, so its score may be too low.
    ...ranked.filter(({ type }) => type === 'kb').slice(0, MOST_KBS),
  ];
  const chosen = new Set([...new Set([...favoured, ...ranked])].slice(0, MOST_CANDIDATES));
  return candidates.filter(({ agent }) => chosen.has(agent));
}

/** The agents whose tasks are waiting, and then those that have spoken, the latest first. */
function recentAgents({ stack, transcript }: State): string[] {
  const speakers = transcript.slice(-RECENT_ENTRIES).filter((entry) => entry.kind !== 'user');
  return [...new Set([...speakers, ...stack].reverse().map(({ agent }) => agent))];
}

/** All that the author wrote about what each agent is for, indexed. */
const agentIndexOf = memo((bot: CompiledBot) => {
  const agents = [...bot.agents.values()];
  const groups = agents.map((agent) => {
    const lookahead = lookaheadAtStart(bot, newState(''), agent);
    const questions = agent.type === 'kb' ? agent.faq.map(({ question }) => question) : [];
    return [...textsOf({ agent, within: [], lookahead }), ...lookahead.clicks, ...questions];
  });
  const positions = new Map(agents.map((agent, at) => [agent, at]));
  return {
    positions,
    groups,
    matcherFor: memo((language: Language) => wordMatcherOf(groups, language)),
  };
});
