import { memo } from '../../collections.ts';
import { withSense, wordMatcherOf } from '../../language/similarity.ts';
import type { Agent, CompiledBot } from '../../program/bot.ts';
import { newState, type State } from '../state.ts';
import type { Turn } from '../turn.ts';
import type { Candidate } from './candidates.ts';
import { withVectors } from './embedding.ts';
import { lookaheadAtStart } from './lookahead.ts';
import { textsOf } from './rank.ts';

/** A model is never told of more candidates than this. */
export const MOST_CANDIDATES = 40;
const RECENT_ENTRIES = 24;
const MOST_RECENT = 8;
const MOST_KBS = 4;
/** What a nested ensemble's wording counts for each of its members. */
const ENSEMBLE_SHARE = 0.5;

/** The candidates that the text is most likely to be for, in the author's order. */
export async function shortlist(
  turn: Turn,
  candidates: Candidate[],
  text: string,
): Promise<Candidate[]> {
  if (candidates.length <= MOST_CANDIDATES) return candidates;
  const { places, groups, words } = catalogueOf(turn.bot);
  const scores = await withVectors(turn, (vectors) =>
    withSense(words, groups, vectors).scores(text),
  );
  const scoreOf = (agent: Agent): number => scores[places.get(agent) ?? -1] ?? 0;
  const ranked = candidates
    .map(({ agent, within }) => ({
      agent,
      score: scoreOf(agent) + ENSEMBLE_SHARE * Math.max(0, ...within.map(scoreOf)),
    }))
    .sort((a, b) => b.score - a.score)
    .map(({ agent }) => agent);

  const lately = agentsLately(turn.state);
  const favoured = [
    ...lately
      .flatMap((name) => ranked.find((agent) => agent.name === name) ?? [])
      .slice(0, MOST_RECENT),
    // What its documents say is not in the catalogue.
    ...ranked.filter(({ type }) => type === 'kb').slice(0, MOST_KBS),
  ];
  const chosen = new Set([...new Set([...favoured, ...ranked])].slice(0, MOST_CANDIDATES));
  return candidates.filter(({ agent }) => chosen.has(agent));
}

/** Those whose tasks wait, and then those that have spoken, the latest first. */
function agentsLately({ stack, transcript }: State): string[] {
  const speakers = transcript.slice(-RECENT_ENTRIES).filter((entry) => entry.kind !== 'user');
  return [...new Set([...speakers, ...stack].reverse().map(({ agent }) => agent))];
}

/** All that the author wrote about what each agent is for, indexed. */
const catalogueOf = memo((bot: CompiledBot) => {
  const agents = [...bot.agents.values()];
  const groups = agents.map((agent) => {
    const lookahead = lookaheadAtStart(bot, newState(''), agent);
    const questions = agent.type === 'kb' ? agent.faq.map(({ question }) => question) : [];
    return [...textsOf({ agent, within: [], lookahead }), ...lookahead.clicks, ...questions];
  });
  const places = new Map(agents.map((agent, at) => [agent, at]));
  return { places, groups, words: wordMatcherOf(groups) };
});
