import type { Model } from '../../engine/ports.ts';
import type { RunnableBot } from '../../runtime/compile.ts';
import type { Test } from '../format/test.ts';
import { hasPassed, passesIn, type TestResult } from '../result.ts';
import type { Budget } from './budget.ts';
import { shuffled } from './cases.ts';
import { demonstrationsIn, EXAMPLES, examplesFrom } from './demonstrations.ts';
import { draftOf } from './draft.ts';
import type { Change } from './patch.ts';
import type { Site } from './target.ts';
import { rewrite } from './teacher.ts';
import { hasSameTags } from './template.ts';

/** A text for each site, and how the bot did with them on the training cases. */
export interface Candidate {
  texts: string[];
  runnable: RunnableBot;
  results: TestResult[];
}

export type Attempt = { kind: 'original' | 'rewrite' | 'examples' } & (
  { passed: number; tried: number; isBest: boolean } | { dropped: string }
);

/** All that a search has to work with. The held-out cases are no part of it. */
export interface Search {
  sites: Site[];
  training: Test[];
  /** The calls that one run of them took. */
  cost: number;
  budget: Budget;
  teacher: Model;
  seed: number;
  edit: (texts: string[]) => Change[];
  onAttempt: (attempt: Attempt) => void;
  signal: AbortSignal;
}

const MOST_CANDIDATES = 12;

/** Climbs from the original, by turns with rewritten instructions and with other examples. */
export async function findBest(original: Candidate, search: Search): Promise<Candidate> {
  const { sites, training, budget, onAttempt } = search;
  const seen = new Set([JSON.stringify(original.texts)]);
  const passing = original.results.filter(hasPassed);
  let best = original;
  for (let round = 0; round < MOST_CANDIDATES; round++) {
    const failures = training.length - passesIn(best.results);
    const kind = round % 2 === 0 ? 'rewrite' : 'examples';
    if (failures === 0 || budget.left < search.cost + (kind === 'rewrite' ? sites.length : 0))
      break;

    const seed = `${search.seed}.${round}`;
    const texts =
      kind === 'rewrite'
        ? await rewritten(best, seed, search)
        : withExamples(best, passing, seed, sites);
    const isNew = !seen.has(JSON.stringify(texts));
    seen.add(JSON.stringify(texts));
    const runnable = isNew
      ? await compiled(texts, original, search)
      : 'it was cut off, or is nothing new';
    if (typeof runnable === 'string') {
      onAttempt({ kind, dropped: runnable });
      continue;
    }

    // With as many failures as the best has, it can no longer win.
    const results = await budget.run(runnable, training, failures);
    if (!results) {
      onAttempt({ kind, dropped: 'the calls for training ran out' });
      break;
    }
    passing.push(...results.filter(hasPassed));
    const isBest = passesIn(results) > passesIn(best.results);
    if (isBest) best = { texts, runnable, results };
    onAttempt({ kind, passed: passesIn(results), tried: results.length, isBest });
  }
  return best;
}

async function compiled(
  texts: string[],
  original: Candidate,
  { edit }: Search,
): Promise<RunnableBot | string> {
  const keepsTags = texts.every((text, at) => hasSameTags(text, original.texts[at] ?? ''));
  return keepsTags
    ? draftOf(original.runnable, edit(texts))
    : "it does not keep the template's slots and partials";
}

async function rewritten(best: Candidate, seed: string, search: Search): Promise<string[]> {
  const { sites, budget, teacher, signal } = search;
  const failures = best.results.filter((each) => !hasPassed(each));
  const texts = [...best.texts];
  for (const [at, site] of sites.entries()) {
    const own = failures.filter((each) => sites.length === 1 || hasReached(each, site));
    if (own.length === 0 || !budget.take()) continue;
    const { instructions, examples } = partsOf(texts[at]);
    const failed = shuffled(own, seed, ({ test }) => test.name);
    const better = await rewrite(teacher, { site, instructions, failed }, signal);
    if (better !== undefined) texts[at] = joined(better, examples);
  }
  return texts;
}

function withExamples(
  best: Candidate,
  passing: TestResult[],
  seed: string,
  sites: Site[],
): string[] {
  return sites.map((site, at) => {
    const text = best.texts[at] ?? '';
    const demonstrations = passing.flatMap((each) => demonstrationsIn(each, site));
    const examples = examplesFrom(demonstrations, seed);
    return examples ? joined(partsOf(text).instructions, examples) : text;
  });
}

function hasReached({ exchanges }: TestResult, { agent, step }: Site): boolean {
  return exchanges
    .flatMap(({ events }) => events)
    .some((event) => event.type === 'step' && event.agent === agent.name && event.id === step?.id);
}

/** The examples of an earlier tuning are found again, so that they don't pile up. */
function partsOf(text = ''): { instructions: string; examples: string } {
  const at = `\n${text}`.indexOf(`\n${EXAMPLES}\n`);
  return at < 0
    ? { instructions: text, examples: '' }
    : { instructions: text.slice(0, at).trimEnd(), examples: text.slice(at) };
}

function joined(instructions: string, examples: string): string {
  return [instructions, examples].filter(Boolean).join('\n\n');
}
