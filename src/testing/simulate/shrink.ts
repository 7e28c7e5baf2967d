import type { ScriptedReply, Test, TestTurn } from '../format/test.ts';
import { runTest } from '../run-test.ts';
import type { Finding, Symptom } from './finding.ts';
import { keylessEnvironment, replay, type SimulationContext } from './replay.ts';
import { trapAfter } from './trap.ts';

/** A symptom, and the turns that led to it. A trap's own turns go on from those. */
export interface ObservedSymptom {
  symptom: Symptom;
  turns: TestTurn[];
  isTrap: boolean;
}

const TITLES = { 'dead-end': 'dead end', loop: 'loop', invariant: 'broken invariant' };

/** The shortest test that still shows the symptom. */
export async function shrink(
  context: SimulationContext,
  observed: ObservedSymptom,
): Promise<Omit<Finding, 'runs'>> {
  let shortest: Symptom | undefined;
  async function shows(turns: TestTurn[]): Promise<boolean> {
    const symptom = observed.isTrap
      ? await trapAfter(context, turns)
      : (await replay(context, turns))?.symptom;
    if (symptom?.key !== observed.symptom.key) return false;
    shortest = symptom;
    return true;
  }
  if (await shows(observed.turns)) await minimise(observed.turns, shows);
  if (shortest && context.scenario.setup.hostile) {
    await minimise(await withShorterScript(shortest.turns, shows), shows);
  }

  const { kind, message, span, turns, always } = shortest ?? observed.symptom;
  const name = `${TITLES[kind]}: ${message.replace(/\s+/g, ' ')}`;
  const test: Test = { name, setup: context.scenario.setup, turns, always };
  const { exchanges, failures } = await runTest(
    context.runnable,
    test,
    keylessEnvironment(test.setup, turns),
    context.signal,
  );
  const isReproduced = shortest !== undefined && failures.length > 0;
  const turnsBefore = observed.symptom.turns.length;
  return { kind, message, span, turnsBefore, test, exchanges, isReproduced };
}

/** Drops each reply, call and argument that the symptom doesn't need. */
async function withShorterScript(
  turns: TestTurn[],
  shows: (turns: TestTurn[]) => Promise<boolean>,
): Promise<TestTurn[]> {
  let kept = turns;
  for (const [at, turn] of turns.entries()) {
    for (
      let scripts = shorterThan(turn.model), model = scripts.shift();
      model;
      model = scripts.shift()
    ) {
      const fewer = kept.with(at, { ...turn, model });
      if (await shows(fewer)) [kept, scripts] = [fewer, shorterThan(model)];
    }
  }
  return kept;
}

function shorterThan(script: ScriptedReply[]): ScriptedReply[][] {
  const parts = script.flatMap((reply, at) => {
    const { calls } = reply;
    const fewer = calls.flatMap((call, index) => [
      ...(calls.length > 1 ? [calls.toSpliced(index, 1)] : []),
      ...Object.keys(call.args).map((name) => {
        const args = Object.entries(call.args).filter(([other]) => other !== name);
        return calls.with(index, { ...call, args: Object.fromEntries(args) });
      }),
    ]);
    return fewer.map((each) => script.with(at, { ...reply, calls: each }));
  });
  return [...script.map((_, at) => script.toSpliced(at, 1)).reverse(), ...parts];
}

/** Delta debugging: drops ever shorter stretches while the rest still shows it. The first turn stays. */
async function minimise(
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
    // A whole task in the middle may go only in one piece, so every length is tried.
    size = kept.length < before ? kept.length - 1 : size - 1;
  }
}
