import type { Exchange } from '../conversation.ts';
import type { Failure } from '../fault.ts';
import { passesIn } from '../result.ts';
import { failedRunOf, timeOf, type TestReport, type TestVerdict } from './report.ts';

interface JsonTest {
  bot: string;
  file: string;
  line?: number;
  name: string;
  status: 'passed' | 'failed';
  model?: string;
  runs: number;
  passes: number;
  ms: number;
  failures: Failure[];
  conversation?: Pick<Exchange, 'move' | 'events'>[];
}

/** The events that only a trace has. */
const TRACE_ONLY = new Set(['delta', 'step', 'reading', 'prompt', 'progress']);

/** Scripts read this, so fields may be added, but any other change takes a new version. */
export function jsonReport({ verdicts, broken, untested, ms }: TestReport): object {
  const passed = verdicts.filter(({ hasPassed }) => hasPassed).length;
  return {
    version: 1,
    passed,
    failed: verdicts.length - passed,
    ms: Math.round(ms),
    tests: verdicts.map(testOf),
    broken: broken.map(({ bot, error }) => ({ bot, diagnostics: error.diagnostics })),
    untested,
  };
}

function testOf(verdict: TestVerdict): JsonTest {
  const { bot, file, test, results, hasPassed } = verdict;
  const failed = failedRunOf(verdict);
  return {
    bot,
    file,
    line: test.span?.line,
    name: test.name,
    status: hasPassed ? 'passed' : 'failed',
    model: results[0]?.model,
    runs: results.length,
    passes: passesIn(results),
    ms: Math.round(timeOf(results)),
    failures: failed?.failures ?? [],
    conversation: failed?.exchanges.map(({ shown, events }) => ({
      move: shown,
      events: events.filter(({ type }) => !TRACE_ONLY.has(type)),
    })),
  };
}
