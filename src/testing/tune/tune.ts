import { quote } from '../../diagnostics/report.ts';
import type { Model, Ports } from '../../engine/ports.ts';
import { compileToRun, type RunnableBot } from '../../runtime/compile.ts';
import { UsageError } from '../../runtime/errors.ts';
import { openPorts } from '../../runtime/ports.ts';
import { passesIn, type TestResult } from '../result.ts';
import type { Suite } from '../suite.ts';
import { Budget } from './budget.ts';
import { estimateCalls, exercises, split, type CaseSplit } from './cases.ts';
import { editorOf, patchOf, type Patch } from './patch.ts';
import { findBest, type TuneAttempt } from './search.ts';
import { sitesOf, type PromptSite, type TuneTarget } from './target.ts';

export interface TuneOptions {
  target: TuneTarget;
  /** In model calls. */
  budget: number;
  seed: number;
  /** `provider/name` */
  teacher?: string;
  onSplit: (cases: CaseSplit) => void;
  onAttempt: (attempt: TuneAttempt) => void;
  signal: AbortSignal;
}

export type TuneResult = { calls: number } & (
  | { kind: 'nothing-failed' | 'no-winner' }
  | {
      kind: 'scored';
      texts: { file: string; line: number; before: string; after: string }[];
      training: Comparison;
      heldOut: Comparison;
      /** Only when the held-out score is better. */
      patch?: Patch;
    }
);

/** The same tests in the same order, with the original and with the winner. */
export interface Comparison {
  before: TestResult[];
  after: TestResult[];
}

const MIN_TESTS = 6;
/** The held-out cases may take more calls than the training cases did. */
const MARGIN = 1.25;

export async function tuneBot(
  { runnable, files }: Suite,
  options: TuneOptions,
): Promise<TuneResult> {
  const sites = sitesOf(runnable, options.target);
  const tests = files
    .flatMap((file) => file.tests)
    .filter((test) => sites.some((site) => exercises(test, site, runnable.bot)));
  if (tests.length < MIN_TESTS) {
    throw new UsageError(
      `Tuning needs ${MIN_TESTS} tests that exercise ${quote(options.target.name)}, and the bot has ${tests.length}. Add tests that are not offline, with "agent: ${sites[0]?.agent.name ?? ''}".`,
    );
  }
  const real = await openPorts(runnable);
  try {
    const teacher = await teacherFor(runnable, real.ports, sites, options.teacher);
    return await tuneWith(runnable, sites, split(tests, options.seed), teacher, options);
  } finally {
    await real.close();
  }
}

async function tuneWith(
  runnable: RunnableBot,
  sites: PromptSite[],
  { training, heldOut }: CaseSplit,
  teacher: Model,
  options: TuneOptions,
): Promise<TuneResult> {
  const values = sites.map(({ value }) => value);
  const edit = editorOf(values, runnable.texts);
  const budget = new Budget(options.budget, options.signal);
  /** Reserves calls for two runs of the held-out cases. `cost` is one run of the training cases. */
  const reserve = (cost: number): void => {
    const share = estimateCalls(heldOut) / estimateCalls(training);
    budget.reserved = Math.ceil(2 * cost * share * MARGIN);
    const least = budget.reserved + 2 * cost + sites.length;
    if (options.budget >= least) return;
    throw new UsageError(
      `A budget of ${options.budget} model calls is too small: one candidate takes about ${least}, of which ${budget.reserved} are for the held-out cases. ${budget.spent} are spent. Give --budget ${least} or more.`,
    );
  };
  const ranOut = (cases: string): Error =>
    new Error(
      `The model calls ran out during the ${cases} cases, after ${budget.spent}, so nothing is written. Give --budget ${2 * options.budget} or more.`,
    );

  reserve(estimateCalls(training));
  options.onSplit({ training, heldOut });
  const results = await budget.run(runnable, training);
  if (!results) throw ranOut('training');
  const [passed, cost] = [passesIn(results), budget.spent];
  options.onAttempt({ kind: 'original', passed, tried: results.length, isBest: false });
  if (passed === training.length) return { kind: 'nothing-failed', calls: cost };
  reserve(cost);

  const original = { texts: values.map(({ text }) => text), runnable, results };
  const best = await findBest(original, {
    ...options,
    sites,
    training,
    cost,
    budget,
    teacher,
    edit,
  });
  if (best === original) return { kind: 'no-winner', calls: budget.spent };

  budget.reserved = 0;
  const before = await budget.run(runnable, heldOut);
  const after = before && (await budget.run(best.runnable, heldOut));
  if (!before || !after) throw ranOut('held-out');
  return {
    kind: 'scored',
    calls: budget.spent,
    texts: values
      .map(({ file, line, text }, at) => ({
        file,
        line,
        before: text,
        after: best.texts[at] ?? text,
      }))
      .filter((each) => each.before !== each.after),
    training: { before: results, after: best.results },
    heldOut: { before, after },
    ...(passesIn(after) > passesIn(before) && { patch: patchOf(edit(best.texts)) }),
  };
}

async function teacherFor(
  { bot, options }: RunnableBot,
  ports: Ports,
  [site]: PromptSite[],
  name: string | undefined,
): Promise<Model> {
  const student = ports.model(site?.step?.infer?.model ?? site?.agent.model ?? bot.model);
  if (!student?.understands) {
    throw new UsageError(
      'Tuning runs the tests live, and there is no model. Set OPENAI_API_KEY, ANTHROPIC_API_KEY or OPENROUTER_API_KEY, or name one with --model.',
    );
  }
  if (name === undefined) return ports.model(bot.model) ?? student;
  // The name is checked as --model's is.
  const taught = await compileToRun(bot.files[0] ?? '', { ...options, model: name });
  const teacher = ports.model(taught.bot.model);
  if (teacher?.understands) return teacher;
  throw new UsageError(`${quote(name)} can't rewrite a prompt. Give --teacher a provider/name.`);
}
