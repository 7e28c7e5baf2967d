import type { CompiledBot } from '../../program/bot.ts';
import { agentsOfTask, obstacleTo } from '../../program/carry-over.ts';
import { calledStepsOf } from '../../program/passed-steps.ts';
import { hasAnswered } from '../place.ts';
import { currentTask, type Frame } from '../state.ts';
import type { Turn } from '../turn.ts';
import { botAt, earlierOf, portsAt, type Versions } from '../versions.ts';

/* Which frames keep their version through a deploy. See `versions.ts`. */

/** Makes the turn's `bot` and `ports` follow the top frame, if it has tasks of an earlier version. */
export function followVersions<Running extends Turn>(turn: Running): Running {
  const { versions } = turn;
  if (!versions?.earlier.size) return turn;
  return Object.defineProperties(turn, {
    bot: { enumerable: true, get: () => botAt(versions, turn.state.stack) },
    ports: { enumerable: true, get: () => portsAt(versions, turn.state.stack) },
  });
}

/** Call it first and last in a turn. It leaves a `version` on each frame of a task, and on no other. */
export function pinTasks({ state, versions }: Turn): void {
  if (versions) state.botVersion = versions.name;
  else delete state.botVersion;
  for (const [depth, frame] of state.stack.entries()) {
    const earlier = versions && earlierOf(versions, frame)?.bot;
    const agent = earlier?.agents.get(frame.agent);
    // A frame that an older Troupe saved does not know what its callees were.
    const calledSteps = earlier && agent && calledStepsOf(earlier)(agent);
    if (calledSteps !== undefined) frame.calledSteps ??= calledSteps;
    if (!versions || !isPinned(earlier ?? versions.newest.bot, frame, state.stack[depth - 1]))
      delete frame.version;
    else if (!isEarlier(versions, frame)) frame.version = versions.name;
  }
}

/**
 * Call it when the turn has been reported. A model's task that has given its answer has nothing to
 * finish, and would otherwise keep its prompt for as long as the conversation lasts.
 */
export function unpinAnswered({ bot, state }: Turn): void {
  const top = state.stack.at(-1);
  if (!top?.task || !hasAnswered(bot, top)) return;
  for (const frame of currentTask(state.stack)) delete frame.version;
}

/**
 * An agent that leads to an ensemble outlives every task, so it is none. What it calls, and an
 * `otherwise`, decide who gets in, so they are as new as the policies.
 */
function isPinned(bot: CompiledBot, frame: Frame, below: Frame | undefined): boolean {
  const agent = bot.agents.get(frame.agent);
  if (frame.entry === 'otherwise' || frame.entry === 'exit') return false;
  if (agent && agentsOfTask(bot)(agent).some(({ type }) => type === 'ensemble')) return false;
  // It has waited for an `otherwise` since it was asked for, and has not begun.
  if (frame.held && frame.at === agent?.program[0]?.id && frame.entry !== 'called') return false;
  if (frame.entry !== 'called' || !below || below.version !== undefined) return true;
  const caller = bot.agents.get(below.agent);
  const isMember =
    caller?.type === 'ensemble' && caller.members.some((m) => m.agent === frame.agent);
  return isMember && agent?.type === 'llm';
}

export function isEarlier(versions: Versions | undefined, { version }: Frame): boolean {
  return version !== undefined && versions?.earlier.has(version) === true;
}

/** Why a frame of an earlier version can't go on with that, if it can't. */
export function reasonToLeave(versions: Versions | undefined, frame: Frame): string | undefined {
  if (!versions || !isEarlier(versions, frame)) return undefined;
  const earlier = earlierOf(versions, frame)?.bot;
  const agent = earlier?.agents.get(frame.agent);
  if (!earlier || !agent) return 'that version has been withdrawn';
  return obstacleTo(versions.newest.bot, earlier, agent);
}

/** The version of the task that is at work, or else of the last one that was. */
export function answeringVersion(
  versions: Versions,
  stack: Frame[],
  ended: Frame | undefined,
): string {
  const top = stack.at(-1);
  const frame = top?.version === undefined ? ended : top;
  return (earlierOf(versions, frame) && frame?.version) ?? versions.name;
}
