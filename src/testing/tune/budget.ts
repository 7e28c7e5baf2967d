import { ModelError } from '../../engine/errors.ts';
import type { Model } from '../../engine/ports.ts';
import type { RunnableBot } from '../../runtime/compile.ts';
import { LIVE, type TestEnvironment } from '../conversation.ts';
import { TestFault } from '../fault.ts';
import type { Test } from '../format/test.ts';
import { passesIn, type TestResult } from '../result.ts';
import { runTest } from '../run-test.ts';

/** The model calls that may still be made. Every call of a tuning goes through it. */
export class Budget {
  spent = 0;
  /** Calls that are kept back for later. */
  reserved = 0;
  readonly #total: number;
  readonly #signal: AbortSignal;

  constructor(total: number, signal: AbortSignal) {
    this.#total = total;
    this.#signal = signal;
  }

  get left(): number {
    return this.#total - this.reserved - this.spent;
  }

  /** Pays for one call, if there is enough left. */
  take(): boolean {
    if (this.left <= 0) return false;
    this.spent += 1;
    return true;
  }

  /** Runs tests live, and stops after `maxFailures` failures. Undefined when the calls run out first. */
  async run(
    runnable: RunnableBot,
    tests: Test[],
    maxFailures = Infinity,
  ): Promise<TestResult[] | undefined> {
    const results: TestResult[] = [];
    for (const test of tests) {
      const stops: Error[] = [];
      results.push(await runTest(runnable, test, this.#environment(stops), this.#signal));
      this.#signal.throwIfAborted();
      const [stop] = stops;
      // An outage says nothing about a prompt, so it must not count against one.
      if (stop instanceof ModelError) throw stop;
      if (stop) return undefined;
      if (results.length - passesIn(results) >= maxFailures) break;
    }
    return results;
  }

  #environment(stops: Error[]): TestEnvironment {
    const metered = (model: Model): Model => ({
      ...model,
      complete: async (request, call) => {
        try {
          if (!this.take()) throw new TestFault('The budget of model calls is spent.');
          return await model.complete(request, call);
        } catch (error) {
          if (error instanceof ModelError || error instanceof TestFault) stops.push(error);
          throw error;
        }
      },
    });
    return {
      async portsFor(real, bot) {
        const ports = await LIVE.portsFor(real, bot);
        return {
          ...ports,
          model(choice) {
            const model = ports.model(choice);
            return model && metered(model);
          },
        };
      },
    };
  }
}
