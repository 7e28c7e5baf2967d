import type { RunnableBot } from '../runtime/compile.ts';
import type { Test, TestFile } from '../spec/tests/test.ts';
import { withOwnServers, withoutNetwork } from './recording/isolation.ts';
import { LIVE, OFFLINE, type Wiring } from './rehearsal.ts';
import type { TestResult } from './result.ts';
import { runTest } from './run-test.ts';
import { isScripted, scripted } from './script.ts';

export type Mode = 'replay' | 'record' | 'live';

/** Plays the tests of one file, each with the model that is due to it. */
export interface Player {
  play(test: Test, signal?: AbortSignal): Promise<TestResult>;
  /** Writes what has been recorded. */
  save(): Promise<void>;
}

export function openPlayer(runnable: RunnableBot, _file: TestFile, mode: Mode): Promise<Player> {
  function choose(test: Test): [TestResult['model'], Wiring] {
    if (mode === 'live' && !test.setup.offline) return ['live', LIVE];
    if (isScripted(test) && !test.setup.offline) return ['scripted', withoutNetwork(scripted())];
    return ['offline', withoutNetwork(OFFLINE)];
  }
  return Promise.resolve({
    async play(test, signal) {
      const [model, wiring] = choose(test);
      return { ...(await runTest(withOwnServers(runnable), test, wiring, signal)), model };
    },
    save: () => Promise.resolve(),
  });
}
