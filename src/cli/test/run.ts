import { formatDiagnostic } from '../../diagnostics/format.ts';
import { BotError } from '../../index.ts';
import { hasColor } from '../../terminal/color.ts';
import type { TestReport, TestVerdict } from '../../testing/report/report.ts';
import { formatTestLine } from '../../testing/report/text.ts';
import { loadSuite } from '../../testing/suite.ts';
import { optionsOf } from '../load.ts';
import { reportCoverage } from './coverage.ts';
import type { TestFlags } from './flags.ts';
import { printReport } from './output.ts';
import { play } from './play.ts';
import { select, type Loaded } from './select.ts';
import type { Target } from './targets.ts';

/** The bots that can be tested, and those that can't. */
export interface Bots {
  loaded: Loaded[];
  broken: TestReport['broken'];
}

export async function loadBots(targets: Target[], flags: TestFlags): Promise<Bots> {
  const bots: Bots = { loaded: [], broken: [] };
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
  { loaded, broken }: Bots,
  flags: TestFlags,
  signal: AbortSignal,
): Promise<boolean> {
  const began = performance.now();
  const verdicts: TestVerdict[] = [];
  const looks = { color: hasColor(process.stdout) };
  const selections = select(loaded, flags, { mayBeEmpty: broken.length > 0 });
  for await (const verdict of play(selections, flags, signal)) {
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
