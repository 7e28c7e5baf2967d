import type { Test, TestTurn } from '../format/test.ts';
import { runTest } from '../run-test.ts';
import type { Finding, Symptom } from './finding.ts';
import { keylessEnvironment, replay, type Stage } from './replay.ts';
import { trapAfter } from './trap.ts';

/** A symptom, and the turns that led to it. A trap's own turns go on from those. */
export interface Sighting {
  symptom: Symptom;
  turns: TestTurn[];
  isTrap: boolean;
}

const TITLES = { 'dead-end': 'dead end', loop: 'loop', invariant: 'broken invariant' };

/** The shortest test that still shows the symptom. */
export async function shrink(stage: Stage, sighting: Sighting): Promise<Omit<Finding, 'runs'>> {
  let shortest: Symptom | undefined;
  async function shows(turns: TestTurn[]): Promise<boolean> {
    const symptom = sighting.isTrap
      ? await trapAfter(stage, turns)
      : (await replay(stage, turns))?.symptom;
    if (symptom?.key !== sighting.symptom.key) return false;
    shortest = symptom;
    return true;
  }
  if (await shows(sighting.turns)) await cutDown(sighting.turns, shows);

  const { kind, message, span, turns, always } = shortest ?? sighting.symptom;
  const name = `${TITLES[kind]}: ${message.replace(/\s+/g, ' ')}`;
  const test: Test = { name, setup: stage.scene.setup, turns, always };
  const { exchanges, failures } = await runTest(
    stage.runnable,
    test,
    keylessEnvironment(turns),
    stage.signal,
  );
  const isReproduced = shortest !== undefined && failures.length > 0;
  const turnsBefore = sighting.symptom.turns.length;
  return { kind, message, span, turnsBefore, test, exchanges, isReproduced };
}

/** Delta debugging: drops ever shorter stretches while the rest still shows it. The opening stays. */
async function cutDown(
  turns: TestTurn[],
  shows: (turns: TestTurn[]) => Promise<boolean>,
): Promise<void> {
  let kept = turns;
  for (let size = kept.length - 1; size > 0;) {
    const before = kept.length;
    for (let at = 1; at + size <= kept.length;) {
      const fewer = kept.toSpliced(at, size);
      if (await shows(fewer)) kept = fewer;
      else at += 1;
    }
    // A whole task in the middle may go only in one piece, so no length is passed over.
    size = kept.length < before ? kept.length - 1 : size - 1;
  }
}
