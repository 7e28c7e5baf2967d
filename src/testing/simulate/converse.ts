import { ModelError } from '../../engine/errors.ts';
import { phraseOf } from '../../language/phrases.ts';
import type { Move, TestTurn } from '../format/test.ts';
import { observe } from '../observe.ts';
import { withOwnServers } from '../recording/isolation.ts';
import { Rehearsal, type Wiring } from '../rehearsal.ts';
import { isJudged, isReached, type Goal } from './goal.ts';
import { OutOfCalls } from './meter.ts';
import type { Stage } from './replay.ts';
import type { Sighting } from './shrink.ts';
import { symptomOf } from './symptom.ts';
import { positionOf, trapAfter } from './trap.ts';
import type { Leaving, User } from './user.ts';

export interface Casting {
  user: User;
  /** The goal that the user came for, and leaves on reaching. A walker has none. */
  goal?: Goal;
  wiring: Wiring;
  isLive: boolean;
  maxTurns: number;
}

export interface Conversation {
  /** The user's moves. */
  turns: number;
  /** After how many of them each goal was reached. */
  reached: Map<Goal, number>;
  sighting?: Sighting;
  /** Why it was cut short, through no fault of the bot's. */
  cutShort?: 'out-of-calls' | 'needs-model';
}

/** One simulated conversation, up to its first symptom. `cleared` holds positions that are no trap. */
export async function converse(
  stage: Stage,
  casting: Casting,
  cleared: Set<string>,
): Promise<Conversation> {
  const { runnable, scene, signal } = stage;
  const { user, goal, wiring, isLive, maxTurns } = casting;
  const watched = { ...scene, always: scene.always.filter((each) => isLive || !isJudged(each)) };
  const conversation: Conversation = { turns: 0, reached: new Map() };
  const turns: TestTurn[] = [];
  const visited = new Set<string>();
  const rehearsal = await Rehearsal.open(withOwnServers(runnable), scene.setup, wiring, signal);

  async function play(move: Move): Promise<void> {
    const turn: TestTurn = { move, model: [], expectations: [] };
    wiring.beforeTurn?.(turn);
    const { events } = await rehearsal.play(move);
    signal.throwIfAborted();
    conversation.turns = turns.push(turn) - 1;
    const error = events.find((event) => event.type === 'error');
    if (isLive && error?.fault === 'model') throw new ModelError(error.text);
    const excuse = phraseOf(runnable.bot, 'needs_model');
    const lacksModel = error?.fault === 'model' || observe(events).messages.includes(excuse);
    if (lacksModel && !isLive) conversation.cutShort = 'needs-model';
    else conversation.sighting = await sighting();
  }

  async function sighting(): Promise<Sighting | undefined> {
    const symptom = await symptomOf(rehearsal, watched, turns);
    if (symptom) return { symptom, turns, isTrap: false };
    const position = positionOf(rehearsal.state);
    const isSuspect = visited.has(position) && !cleared.has(position);
    visited.add(position);
    if (!isSuspect) return undefined;
    const trap = await trapAfter(stage, turns);
    if (!trap) cleared.add(position);
    return trap && { symptom: trap, turns, isTrap: true };
  }

  async function noteGoals(mayJudge: boolean): Promise<void> {
    for (const each of goal ? [goal] : scene.goals) {
      if (conversation.reached.has(each) || !(await isReached(each, rehearsal, mayJudge))) continue;
      conversation.reached.set(each, conversation.turns);
    }
  }

  try {
    let move: Move | Leaving = { kind: 'start' };
    for (; move.kind !== 'leave'; move = await user(rehearsal)) {
      await play(move);
      await noteGoals(false);
      if (conversation.sighting ?? conversation.cutShort) return conversation;
      if (goal && conversation.reached.has(goal)) return conversation;
      // A bot that starts with no question waits for its first message all the same.
      const hasEnded = rehearsal.state.stack.length === 0 && conversation.turns > 0;
      const isOver = hasEnded || conversation.turns >= maxTurns;
      if (!isOver) continue;
      if (goal?.kind === 'claimed') move = await user(rehearsal);
      break;
    }
    if (goal?.kind === 'claimed' && move.kind === 'leave' && move.isSatisfied) {
      conversation.reached.set(goal, conversation.turns);
    }
    await noteGoals(isLive);
    return conversation;
  } catch (error) {
    if (error instanceof OutOfCalls) return { ...conversation, cutShort: 'out-of-calls' };
    throw error;
  } finally {
    await rehearsal.close();
  }
}
