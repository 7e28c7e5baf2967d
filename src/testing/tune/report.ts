import { diffLines } from 'diff';
import { hasPassed, passesIn } from '../result.ts';
import type { TuneAttempt } from './search.ts';
import type { Comparison, TuneResult } from './tune.ts';

export function describeAttempt(attempt: TuneAttempt): string {
  const label = `  ${attempt.kind.padEnd(9)}`;
  if ('dropped' in attempt) return `${label} dropped: ${attempt.dropped}`;
  return `${label} ${attempt.passed} of ${attempt.tried} passed${attempt.isBest ? ', the best so far' : ''}`;
}

export function describeTuning(tuning: TuneResult): string {
  if (tuning.kind !== 'scored') {
    return tuning.kind === 'no-winner'
      ? 'No candidate beat the original on the training cases. Try a stronger --teacher, or a larger --budget.'
      : 'Every training case passes, so there is nothing to learn from. Add harder tests.';
  }
  return [
    ...tuning.texts.map(
      ({ file, line, before, after }) => `${file}:${line}\n${difference(before, after)}\n`,
    ),
    `Training: ${scores(tuning.training)}.`,
    `Held out: ${scores(tuning.heldOut)}. ${changesIn(tuning.heldOut)}`,
  ].join('\n');
}

function difference(before: string, after: string): string {
  return diffLines(before && `${before}\n`, `${after}\n`)
    .flatMap(({ value, added, removed }) => {
      const sign = added ? '+' : removed ? '-' : ' ';
      return value
        .slice(0, -1)
        .split('\n')
        .map((line) => `${sign} ${line}`.trimEnd());
    })
    .join('\n');
}

function scores({ before, after }: Comparison): string {
  return `${passesIn(before)} of ${before.length} before, ${passesIn(after)} of ${after.length} after`;
}

function changesIn({ before, after }: Comparison): string {
  const passedBefore = before.map(hasPassed);
  const fixed = after.filter((each, at) => hasPassed(each) && !passedBefore[at]).length;
  const broken = after.filter((each, at) => !hasPassed(each) && passedBefore[at]).length;
  const counts = `It mends ${fixed} and breaks ${broken}`;
  if (fixed <= broken) return `${counts}.`;
  const percent = Math.round(100 * signTest(fixed, fixed + broken));
  return `${counts}; luck alone does as well in ${percent < 1 ? 'under 1' : percent}% of runs.`;
}

/** The sign test: the chance of so many heads or more, in so many tosses of a coin. */
function signTest(heads: number, tosses: number): number {
  let [exactly, sum] = [0.5 ** tosses, 0];
  for (let count = tosses; count >= heads; count--) {
    sum += exactly;
    exactly *= count / (tosses - count + 1);
  }
  return sum;
}
