import { ModelError } from '../../engine/errors.ts';
import { phraseOf } from '../../language/phrases.ts';
import { TestConversation, type TestEnvironment } from '../conversation.ts';
import type { Move, TestTurn } from '../format/test.ts';
import { observe } from '../observe.ts';
import { withCopiedMcpTools } from '../recording/isolation.ts';
import { addDepth, type Depth } from './depth.ts';
import { isJudged, isReached, type Goal } from './goal.ts';
import { OutOfCalls } from './meter.ts';
import type { SimulationContext } from './replay.ts';
import type { ObservedSymptom } from './shrink.ts';
import { symptomOf } from './symptom.ts';
import { positionOf, trapAfter } from './trap.ts';
import type { LeaveMove, User } from './user.ts';

export interface RunOptions {
  user: User;
  /** The goal that the user came for, and leaves on reaching. A walker has none. */
  goal?: Goal;
  environment: TestEnvironment;
  isLive: boolean;
  maxTurns: number;
  /** The conversation's counts are added to it. */
  depth?: Depth;
}

export interface ConversationResult {
  /** The user's moves. */
  turns: number;
  /** After how many of them each goal was reached. */
  reached: Map<Goal, number>;
  observed?: ObservedSymptom;
  /** Why it was cut short, through no fault of the bot's. */
  cutShort?: 'out-of-calls' | 'needs-model';
}

/** One simulated conversation, up to its first symptom. `cleared` holds positions that are no trap. */
export async function converse(
  context: SimulationContext,
  runOptions: RunOptions,
  cleared: Set<string>,
): Promise<ConversationResult> {
  const { runnable, scenario, signal } = context;
  const { user, goal, environment, isLive, maxTurns } = runOptions;
  const watched = {
    ...scenario,
    always: scenario.always.filter((each) => isLive || !isJudged(each)),
  };
  const result: ConversationResult = { turns: 0, reached: new Map() };
  const turns: TestTurn[] = [];
  const visited = new Set<string>();
  const conversation = await TestConversation.open(
    withCopiedMcpTools(runnable),
    scenario.setup,
    environment,
    signal,
  );

  async function play(move: Move): Promise<void> {
    const turn: TestTurn = { move, model: [], expectations: [] };
    environment.beforeTurn?.(turn);
    const { events } = await conversation.play(move);
    signal.throwIfAborted();
    result.turns = turns.push(turn) - 1;
    const error = events.find((event) => event.type === 'error');
    if (isLive && error?.fault === 'model') throw new ModelError(error.text);
    const excuse = phraseOf(runnable.bot, 'needs_model');
    const lacksModel = error?.fault === 'model' || observe(events).messages.includes(excuse);
    if (lacksModel && !isLive && !scenario.setup.hostile) result.cutShort = 'needs-model';
    else result.observed = await findSymptom();
  }

  async function findSymptom(): Promise<ObservedSymptom | undefined> {
    const symptom = await symptomOf(conversation, watched, turns);
    if (symptom) return { symptom, turns, isTrap: false };
    if (scenario.setup.hostile) return undefined;
    const position = positionOf(conversation.state);
    const isSuspect = visited.has(position) && !cleared.has(position);
    visited.add(position);
    if (!isSuspect) return undefined;
    const trap = await trapAfter(context, turns);
    if (!trap) cleared.add(position);
    return trap && { symptom: trap, turns, isTrap: true };
  }

  async function noteGoals(mayJudge: boolean): Promise<void> {
    for (const each of goal ? [goal] : scenario.goals) {
      if (result.reached.has(each) || !(await isReached(each, conversation, mayJudge))) continue;
      result.reached.set(each, result.turns);
    }
  }

  try {
    let move: Move | LeaveMove = { kind: 'start' };
    for (; move.kind !== 'leave'; move = await user(conversation)) {
      await play(move);
      await noteGoals(false);
      if (result.observed ?? result.cutShort) return result;
      if (goal && result.reached.has(goal)) return result;
      // A bot that starts with no question waits for its first message all the same.
      const { stack, escalation, events } = conversation.state;
      const hasEnded = stack.length === 0 && !escalation && !events && result.turns > 0;
      const isOver = (hasEnded && !scenario.setup.hostile) || result.turns >= maxTurns;
      if (!isOver) continue;
      if (goal?.kind === 'claimed') move = await user(conversation);
      break;
    }
    if (goal?.kind === 'claimed' && move.kind === 'leave' && move.isSatisfied) {
      result.reached.set(goal, result.turns);
    }
    await noteGoals(isLive);
    return result;
  } catch (error) {
    if (error instanceof OutOfCalls) return { ...result, cutShort: 'out-of-calls' };
    throw error;
  } finally {
    if (runOptions.depth) addDepth(runOptions.depth, conversation);
    await conversation.close();
  }
}
