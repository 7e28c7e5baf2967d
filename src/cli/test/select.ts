import { realPathOf } from '../../compiler/files/includes.ts';
import { listed, quote } from '../../diagnostics/report.ts';
import { UsageError } from '../../index.ts';
import type { Test, TestFile } from '../../testing/format/test.ts';
import type { Suite } from '../../testing/suite.ts';
import type { TestFlags } from './flags.ts';
import type { TestLocation, TestTarget } from './targets.ts';

export interface LoadedTarget extends TestTarget {
  suite: Suite;
}

/** The tests of one file that are to run. */
export interface TestSelection {
  entry: string;
  suite: Suite;
  file: TestFile;
  tests: Test[];
}

const MAX_NAMES = 8;

/**
 * A filter that matches no test is an error, or a typo would pass CI.
 * `mayBeEmpty` is for when the test may belong to a bot that did not load.
 */
export function select(
  loaded: LoadedTarget[],
  { filter, agent }: TestFlags,
  { mayBeEmpty }: { mayBeEmpty: boolean },
): TestSelection[] {
  let selections = loaded.flatMap(({ entry, suite, places }) =>
    suite.files.map((file) => ({ entry, suite, file, tests: testsAt(file, places) })),
  );
  function narrow(isWanted: (test: Test) => boolean, fault: (all: Test[]) => string): void {
    const all = selections.flatMap(({ tests }) => tests);
    if (!mayBeEmpty && all.length > 0 && !all.some(isWanted)) throw new UsageError(fault(all));
    selections = selections.map((each) => ({ ...each, tests: each.tests.filter(isWanted) }));
  }
  if (agent !== undefined) {
    narrow(
      (test) => agentsOf(test).includes(agent),
      (all) =>
        `No test runs ${quote(agent)} alone or expects it to answer. The tests name ${some(all.flatMap(agentsOf))}.`,
    );
  }
  if (filter !== undefined) {
    narrow(
      ({ name }) => name.toLowerCase().includes(filter.toLowerCase()),
      (all) =>
        `No test has ${quote(filter)} in its name. The names are ${some(all.map(({ name }) => name))}.`,
    );
  }
  return selections.filter(({ tests }) => tests.length > 0);
}

function testsAt({ file, tests }: TestFile, places: TestLocation[] | undefined): Test[] {
  if (!places) return tests;
  const here = places.filter((place) => realPathOf(place.file) === realPathOf(file));
  const wanted = here.flatMap(({ line }) => {
    if (line === undefined) return tests;
    const test = tests.findLast(({ span }) => span && span.line <= line);
    if (test) return [test];
    throw new UsageError(`No test has begun at line ${line} of ${file}. Give a line of a test.`);
  });
  return tests.filter((test) => wanted.includes(test));
}

function agentsOf({ setup, turns }: Test): string[] {
  const expectations = turns.flatMap((turn) => turn.expectations);
  const answering = expectations.flatMap((each) => (each.kind === 'agent' ? [each.name] : []));
  return setup.agent === undefined ? answering : [setup.agent, ...answering];
}

function some(names: string[]): string {
  const all = [...new Set(names)].map(quote);
  const rest = all.length > MAX_NAMES ? [`${all.length - MAX_NAMES} more`] : [];
  return all.length > 0 ? listed([...all.slice(0, MAX_NAMES), ...rest], 'and') : 'none';
}
