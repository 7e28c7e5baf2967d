import type { RunnableBot } from '../../runtime/compile.ts';
import { isIdle, OFFLINE, TestConversation, type TestEnvironment } from '../conversation.ts';
import { TestFault } from '../fault.ts';
import type { Setup, TestTurn } from '../format/test.ts';
import { withoutNetwork } from '../recording/isolation.ts';
import { isScripted, scriptFor } from '../script.ts';
import type { Symptom } from './finding.ts';
import { isJudged } from './goal.ts';
import type { Scenario } from './scenario.ts';
import { symptomOf } from './symptom.ts';

/** What a simulated conversation needs to run. */
export interface SimulationContext {
  runnable: RunnableBot;
  scenario: Scenario;
  signal: AbortSignal;
}

/** The environment that `troupe test` gives these turns when there is no API key. */
export function keylessEnvironment(setup: Setup, turns: TestTurn[]): TestEnvironment {
  return withoutNetwork(isScripted({ setup, turns }) ? scriptFor(setup) : OFFLINE);
}

/**
 * Plays the turns from the start with no model, up to the first symptom. Undefined if they can't
 * be played: a button is gone, there is nothing to release, or the script doesn't fit.
 */
export async function replay(
  { runnable, scenario, signal }: SimulationContext,
  turns: TestTurn[],
): Promise<
  (Pick<TestConversation, 'bot' | 'state' | 'exchanges'> & { symptom?: Symptom }) | undefined
> {
  const environment = keylessEnvironment(scenario.setup, turns);
  const unjudged = { ...scenario, always: scenario.always.filter((each) => !isJudged(each)) };
  const conversation = await TestConversation.open(runnable, scenario.setup, environment, signal);
  try {
    let symptom: Symptom | undefined;
    for (const [at, turn] of turns.entries()) {
      const { move } = turn;
      if (
        move.kind === 'click' &&
        !conversation.state.buttons.some(({ title }) => title === move.title)
      )
        return undefined;
      environment.beforeTurn?.(turn);
      if (isIdle(await conversation.play(move))) return undefined;
      signal.throwIfAborted();
      environment.afterTurn?.(turn);
      symptom = await symptomOf(conversation, unjudged, turns.slice(0, at + 1));
      if (symptom) break;
    }
    return {
      bot: conversation.bot,
      state: conversation.state,
      exchanges: conversation.exchanges,
      symptom,
    };
  } catch (error) {
    if (error instanceof TestFault) return undefined;
    throw error;
  } finally {
    await conversation.close();
  }
}
