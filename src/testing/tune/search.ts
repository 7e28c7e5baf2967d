import { resolve } from 'node:path';
import { isError } from '../../check/check.ts';
import { compileBot } from '../../compiler/compile.ts';
import type { Model } from '../../engine/ports.ts';
import type { Agent } from '../../program/bot.ts';
import { mapAgents } from '../../program/languages.ts';
import type { RunnableBot } from '../../runtime/compile.ts';
import { normalizeText } from '../../system/decode.ts';
import type { Test } from '../format/test.ts';
import { hasPassed, passesIn, type TestResult } from '../result.ts';
import type { Budget } from './budget.ts';
import { shuffled } from './cases.ts';
import { demonstrationsIn, EXAMPLES_HEADING, examplesFrom } from './demonstrations.ts';
import type { FileChange } from './patch.ts';
import type { PromptSite } from './target.ts';
import { rewrite } from './teacher.ts';
import { hasSameTags } from './template.ts';

/** A text for each site, and how the bot did with them on the training cases. */
export interface PromptCandidate {
  texts: string[];
  runnable: RunnableBot;
  results: TestResult[];
}

export type TuneAttempt = { kind: 'original' | 'rewrite' | 'examples' } & (
  { passed: number; tried: number; isBest: boolean } | { dropped: string }
);

/** A search never sees the held-out cases. */
export interface TuningContext {
  sites: PromptSite[];
  training: Test[];
  /** The model calls that one run of the training cases took. */
  cost: number;
  budget: Budget;
  teacher: Model;
  seed: number;
  edit: (texts: string[]) => FileChange[];
  onAttempt: (attempt: TuneAttempt) => void;
  signal: AbortSignal;
}

const MAX_CANDIDATES = 12;

/** Hill climbing from the original. Rounds alternate between rewritten instructions and new examples. */
export async function findBest(
  original: PromptCandidate,
  search: TuningContext,
): Promise<PromptCandidate> {
  const { sites, training, budget, onAttempt } = search;
  const seen = new Set([JSON.stringify(original.texts)]);
  const passing = original.results.filter(hasPassed);
  let best = original;
  for (let round = 0; round < MAX_CANDIDATES; round++) {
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

    // The run stops at as many failures as the best candidate has, since it can't win after that.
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
  original: PromptCandidate,
  { edit }: TuningContext,
): Promise<RunnableBot | string> {
  const keepsTags = texts.every((text, at) => hasSameTags(text, original.texts[at] ?? ''));
  return keepsTags
    ? compileDraft(original.runnable, edit(texts))
    : "it does not keep the template's slots and partials";
}

async function rewritten(
  best: PromptCandidate,
  seed: string,
  search: TuningContext,
): Promise<string[]> {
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
  best: PromptCandidate,
  passing: TestResult[],
  seed: string,
  sites: PromptSite[],
): string[] {
  return sites.map((site, at) => {
    const text = best.texts[at] ?? '';
    const demonstrations = passing.flatMap((each) => demonstrationsIn(each, site));
    const examples = examplesFrom(demonstrations, seed);
    return examples ? joined(partsOf(text).instructions, examples) : text;
  });
}

function hasReached({ exchanges }: TestResult, { agent, step }: PromptSite): boolean {
  return exchanges
    .flatMap(({ events }) => events)
    .some((event) => event.type === 'step' && event.agent === agent.name && event.id === step?.id);
}

/** The examples of an earlier tuning are found again, so that they don't pile up. */
function partsOf(text = ''): { instructions: string; examples: string } {
  const at = `\n${text}`.indexOf(`\n${EXAMPLES_HEADING}\n`);
  return at < 0
    ? { instructions: text, examples: '' }
    : { instructions: text.slice(0, at).trimEnd(), examples: text.slice(at) };
}

function joined(instructions: string, examples: string): string {
  return [instructions, examples].filter(Boolean).join('\n\n');
}

/** The bot with the prompts of the changed files, or the message of their first compile error. */
async function compileDraft(
  runnable: RunnableBot,
  changes: FileChange[],
): Promise<RunnableBot | string> {
  const texts = new Map(runnable.texts);
  for (const file of texts.keys()) {
    const change = changes.find(({ path }) => path === resolve(file));
    if (change) texts.set(file, normalizeText(change.after));
  }
  const [entry = ''] = texts.keys();
  const { bot, diagnostics } = await compileBot(entry, { texts, hasModel: true });
  const error = diagnostics.find(isError);
  if (error ?? !bot) return error?.message ?? 'the bot does not compile';
  const patch = (agent: Agent): Agent => withPromptsOf(bot.agents.get(agent.name) ?? agent, agent);
  return { ...runnable, bot: mapAgents(runnable.bot, patch) };
}

function withPromptsOf(draft: Agent, agent: Agent): Agent {
  const program = agent.program.map((step, index) => {
    // A new prompt gives the step a new id, and leaves it in its place.
    const drafted = draft.program[index];
    const purpose = drafted?.op === 'callTool' ? drafted.infer?.purpose : undefined;
    return step.op === 'callTool' && purpose
      ? { ...step, infer: { ...step.infer, purpose } }
      : step;
  });
  return agent.type === 'llm' && draft.type === 'llm'
    ? { ...agent, program, prompt: draft.prompt }
    : { ...agent, program };
}
