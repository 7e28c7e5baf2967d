import { setMaxListeners } from 'node:events';
import { mkdir } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { dirname } from 'node:path';
import pLimit from 'p-limit';
import writeFileAtomic from 'write-file-atomic';
import { formatDiagnostic } from '../../diagnostics/format.ts';
import { BotError, UsageError } from '../../index.ts';
import { hasColor } from '../../terminal/color.ts';
import { printableJson, printableLine } from '../../terminal/printable.ts';
import type { Test } from '../../testing/format/test.ts';
import { formatGithub } from '../../testing/report/github.ts';
import { jsonReport } from '../../testing/report/json.ts';
import type { TestReport, TestVerdict } from '../../testing/report/report.ts';
import { formatOutcome, formatTestLine } from '../../testing/report/text.ts';
import { passesIn, type TestResult } from '../../testing/result.ts';
import { openTestFile, type TestFileRunner } from '../../testing/run-file.ts';
import { loadSuite } from '../../testing/suite.ts';
import { optionsOf } from '../load.ts';
import { reportCoverage } from './coverage.ts';
import type { TestFlags } from './flags.ts';
import { select, type LoadedTarget, type TestSelection } from './select.ts';
import type { TestTarget } from './targets.ts';

/** The bots that can be tested, and those that can't. */
interface TestedBots {
  loaded: LoadedTarget[];
  broken: TestReport['broken'];
}

export async function loadBots(targets: TestTarget[], flags: TestFlags): Promise<TestedBots> {
  const bots: TestedBots = { loaded: [], broken: [] };
  const color = hasColor(process.stderr);
  for (const target of targets) {
    try {
      const suite = await loadSuite(target.entry, optionsOf(flags));
      bots.loaded.push({ ...target, suite });
      for (const warning of suite.runnable.warnings) {
        const frame = formatDiagnostic(warning, suite.texts.get(warning.span.file), { color });
        process.stderr.write(`${frame}\n\n`);
      }
    } catch (error) {
      if (!(error instanceof BotError)) throw error;
      bots.broken.push({ bot: target.entry, error });
    }
  }
  return bots;
}

/** Runs the tests once, and reports on them. True when there are some, and all is well. */
export async function runTests(
  { loaded, broken }: TestedBots,
  flags: TestFlags,
  signal: AbortSignal,
): Promise<boolean> {
  const began = performance.now();
  const verdicts: TestVerdict[] = [];
  const looks = { color: hasColor(process.stdout) };
  const selections = select(loaded, flags, { mayBeEmpty: broken.length > 0 });
  for await (const verdict of runInParallel(selections, flags, signal)) {
    if (flags.format === 'text') {
      process.stdout.write(`${formatTestLine(verdict, verdicts.at(-1), looks)}\n`);
    }
    verdicts.push(verdict);
  }
  const untested = loaded
    .filter(({ suite }) => suite.files.every(({ tests }) => tests.length === 0))
    .map(({ entry }) => entry);
  const texts = new Map(loaded.flatMap(({ suite }) => [...suite.texts]));
  await printReport({ verdicts, broken, untested, texts, ms: performance.now() - began }, flags);

  const runs = loaded.map(({ entry, suite }) => ({
    runnable: suite.runnable,
    results: verdicts.filter(({ bot }) => bot === entry).flatMap(({ results }) => results),
  }));
  const stream = flags.format === 'json' ? process.stderr : process.stdout;
  const isCovered = verdicts.length > 0 && (await reportCoverage(runs, flags, stream));
  return isCovered && broken.length === 0 && verdicts.every(({ hasPassed }) => hasPassed);
}

/** Runs tests in parallel, and yields their verdicts in the order of the files. */
async function* runInParallel(
  selections: TestSelection[],
  flags: TestFlags,
  signal: AbortSignal,
): AsyncGenerator<TestVerdict> {
  const { concurrency = availableParallelism(), repeat = 1, minPassRate = 100 } = flags;
  const mode = flags.record ? 'record' : flags.live ? 'live' : 'replay';
  const limit = pLimit(concurrency);
  setMaxListeners(0, signal);

  const files = await Promise.all(
    selections.map(async (selection) => {
      const runner = await openTestFile(selection.suite.runnable, selection.file, mode);
      return { ...selection, runner };
    }),
  );
  for (const warning of files.flatMap(({ runner }) => runner.warnings)) {
    process.stderr.write(`warning: ${printableLine(warning)}\n`);
  }
  const verdicts = files.flatMap(({ entry, file, tests, runner }) =>
    tests.map(async (test): Promise<TestVerdict> => {
      const runs = Array.from({ length: repeat }, () => limit(resultOf, runner, test, signal));
      const results = await Promise.all(runs);
      const hasPassed = passesIn(results) * 100 >= minPassRate * repeat;
      return { bot: entry, file: file.file, test, results, hasPassed };
    }),
  );
  const allSettled = Promise.allSettled(verdicts);

  try {
    for (const verdict of verdicts) yield await verdict;
  } finally {
    // What was recorded has been paid for, so it is kept even when the run is cut short.
    await allSettled;
    for (const { runner } of files) await runner.save();
  }
}

/** Whatever stops one test, such as a server that won't start, leaves the others to run. */
async function resultOf(
  runner: TestFileRunner,
  test: Test,
  signal: AbortSignal,
): Promise<TestResult> {
  signal.throwIfAborted();
  try {
    return await runner.play(test, signal);
  } catch (error) {
    if (signal.aborted || error instanceof UsageError || !(error instanceof Error)) throw error;
    return { test, exchanges: [], failures: [{ message: error.message }], ms: 0 };
  }
}

/** In text, the list of tests has been printed as they ran. */
async function printReport(report: TestReport, { format, junit }: TestFlags): Promise<void> {
  process.stdout.write(`${formatted(report, format)}\n`);
  for (const bot of report.untested) {
    const note = `note: ${bot} has no tests. Write a NAME.test.yml beside it, or run "troupe test ${bot} --generate".`;
    process.stderr.write(`${printableLine(note)}\n`);
  }
  if (junit !== undefined) await writeJunit(junit, report);
}

function formatted(report: TestReport, format: TestFlags['format']): string {
  switch (format) {
    case 'text': {
      const gap = report.verdicts.length > 0 ? '\n' : '';
      return gap + formatOutcome(report, { color: hasColor(process.stdout) });
    }
    case 'json':
      return printableJson(jsonReport(report));
    case 'github':
      return formatGithub(report, process.env.GITHUB_WORKSPACE || process.cwd());
  }
}

async function writeJunit(path: string, report: TestReport): Promise<void> {
  const { formatJunit } = await import('../../testing/report/junit.ts');
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFileAtomic(path, formatJunit(report));
  } catch (cause) {
    const code = cause instanceof Error && 'code' in cause ? ` (${String(cause.code)})` : '';
    throw new Error(`can't write ${path}${code}. Give --junit a file that can be written.`, {
      cause,
    });
  }
}
