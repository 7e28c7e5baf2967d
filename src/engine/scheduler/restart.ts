import { agentNamed, delegatesOf } from '../../program/bot.ts';
import { markArgsSpent } from '../args.ts';
import { hasAnswered, isGate } from '../place.ts';
import type { TaskRequest } from '../request.ts';
import { sayPhrase, tellOfEffects } from '../speech.ts';
import { currentTask, userWaitOf, type Frame } from '../state.ts';
import { newestBot, type Turn } from '../turn.ts';
import { candidatesOf } from '../understanding/candidates.ts';
import { ensemblesIn, followEdits, moveEntry, type LostPlace } from './edits.ts';
import { restoreArgs } from './ownership.ts';
import { isEarlier, reasonToLeave } from './pins.ts';
import { enter } from './stack.ts';

/* What becomes of a frame that an edit or a deploy has left without its place. */

/** Brings the conversation up to date with the bot. Returns the place that is still lost, if one is. */
export function settleEdits(turn: Turn): LostPlace | undefined {
  let lost = followEdits(turn);
  if (lost && restartAfterTasks(turn, lost.frame)) lost = followEdits(turn);
  if (!lost) reroute(turn);
  return lost;
}

/**
 * Tasks of an earlier version end first, though the agent that led to them must start again. An
 * ensemble waits at its first step meanwhile, so it holds every new request. Returns whether that is so.
 */
function restartAfterTasks(turn: Turn, lost: Frame): boolean {
  const { state, versions } = turn;
  const depth = state.stack.indexOf(lost);
  const tasks = state.stack.slice(depth).filter((frame) => isEarlier(versions, frame));
  const [first] = tasks;
  if (!versions || !first || tasks.some((frame) => reasonToLeave(versions, frame))) return false;
  const hosts = state.stack.slice(depth).filter((frame) => !tasks.includes(frame));
  if (first === lost || hosts.some(({ task }) => task)) return false;

  const { bot } = versions.newest;
  const [root = lost] = currentTask(state.stack.slice(0, depth + 1));
  const name = depth === 0 ? (state.alone ?? bot.start) : lost.agent;
  const waits = bot.agents.get(name)?.type === 'ensemble' && !lost.effects;
  // Otherwise the conversation ends with those tasks, and the next message starts it again.
  state.stack.length = waits ? depth : state.stack.indexOf(root);
  if (waits) {
    const queue = hosts.flatMap((frame) => frame.queue).map((each) => ({ ...each, isHeld: true }));
    Object.assign(enter(turn, name, lost.entry), { wait: { for: 'digression' }, held: {}, queue });
  }
  if (first.entry === 'called') first.entry = 'routed';
  state.stack.push(...tasks);
  return true;
}

/** A request that waits may have a path that is gone, or that would now miss an ensemble's steps. */
function reroute(turn: Turn): void {
  const { state } = turn;
  const bot = newestBot(turn);
  const ensembles = ensemblesIn(bot, state.stack);
  const isClosed = (): boolean =>
    state.stack[0]?.entry === 'routed' || ensembles.some((frame) => isGate(bot, frame));
  const isSound = ({ path }: TaskRequest): boolean => {
    const isActive = state.stack.some(({ agent }) => agent === path[0]);
    if (!bot.agents.has(path[0] ?? '') || (!isActive && isClosed())) return false;
    return path.slice(1).every((name, at) => {
      const owner = bot.agents.get(path[at] ?? '');
      return name === bot.escalation?.agent || (owner && delegatesOf(owner).includes(name));
    });
  };
  const mend = (request: TaskRequest): TaskRequest | undefined => {
    if (isSound(request)) return request;
    const path = pathTo(turn, request.path.at(-1));
    return path && { path, text: request.text, extracted: request.extracted };
  };
  for (const frame of state.stack) frame.queue = frame.queue.flatMap((each) => mend(each) ?? []);
  state.buttons = state.buttons.flatMap((button) => {
    const request = button.request && mend(button.request);
    return request ? { ...button, request } : button.request ? [] : button;
  });
}

function pathTo(turn: Turn, member: string | undefined): string[] | undefined {
  const bot = newestBot(turn);
  const candidates = candidatesOf(bot, ensemblesIn(bot, turn.state.stack));
  return candidates.find(({ agent }) => agent.name === member)?.path;
}

/**
 * Starts the lost agent again, and tells the user. If it has acted, that would repeat its effects, so
 * its whole task ends instead, and this returns false.
 */
export function restart(turn: Turn, { frame: lost, edit, reason }: LostPlace): boolean {
  const { state } = turn;
  const bot = newestBot(turn);
  const depth = state.stack.indexOf(lost);
  const [root = lost] = currentTask(state.stack.slice(0, depth + 1));
  const above = state.stack.slice(depth + 1);
  const hasActed = hasActedIn(lost, above);
  const dropped = state.stack.splice(hasActed ? state.stack.indexOf(root) : depth);
  state.buttons = [];
  turn.warn(
    reason
      ? `"${lost.agent}" can't end on version ${lost.version ?? ''}: ${reason}.`
      : `The bot has changed, and the conversation's place in "${lost.agent}" is gone.`,
  );
  sayPhrase(turn, lost.agent, hasActed ? 'cannot_resume' : 'restarted');
  const startsHere = !hasActed && mayStart(turn, lost);
  for (const frame of dropped) {
    if (frame === dropped[0] || frame.entry !== 'called') tellOfEffects(turn, frame);
    // Only the agent that starts again keeps what the user has told it.
    const agent = bot.agents.get(frame.agent);
    if (agent && (frame !== lost || !startsHere)) markArgsSpent(turn, agent);
  }

  if (startsHere) {
    const calls = lost.undoLog.filter(({ done }) => done?.result);
    Object.assign(enter(turn, lost.agent, lost.entry), {
      queue: lost.queue,
      ...(lost.task && { task: lost.task }),
      ...(lost.guarded !== undefined && { guarded: lost.guarded }),
      ...(lost.heard && { heard: lost.heard.map(({ name, args }) => ({ name, args })) }),
      // A call whose arguments are the same is not made again.
      undone: calls.flatMap((entry) => (edit ? (moveEntry(entry, edit) ?? []) : entry)),
    });
  } else {
    restoreArgs(turn);
  }
  reroute(turn);
  if (!hasActed) askAgainFor(turn, startsHere ? above : dropped);
  return !hasActed;
}

/** A person's work counts too: starting again would put the user back in the queue. */
function hasActedIn(frame: Frame, above: Frame[]): boolean {
  const end = above.findIndex(({ entry }) => entry !== 'called');
  const called = end < 0 ? above : above.slice(0, end);
  return [frame, ...called].some((each) => each.effects ?? userWaitOf(each)?.for === 'person');
}

/** False if it is gone, or a user could not get to it from here without other steps. */
function mayStart(turn: Turn, { agent: name, entry }: Frame): boolean {
  const { stack, alone } = turn.state;
  const bot = newestBot(turn);
  if (!bot.agents.has(name)) return false;
  if (entry === 'called') return stack.length > 0 || name === (alone ?? bot.start);
  if (entry !== 'routed' || name === bot.escalation?.agent) return true;
  return stack.some(
    (frame) =>
      bot.agents.has(frame.agent) &&
      delegatesOf(agentNamed(bot, frame.agent)).includes(name) &&
      !isGate(bot, frame),
  );
}

/** The first task that was dropped is asked for again, so it starts after any steps on its way. */
function askAgainFor(turn: Turn, dropped: Frame[]): void {
  const { stack, transcript } = turn.state;
  const bot = newestBot(turn);
  const at = dropped.findIndex((frame) => frame.entry === 'routed' && pathTo(turn, frame.agent));
  const task = dropped[at];
  const path = pathTo(turn, task?.agent);
  if (!task || !path || hasActedIn(task, dropped.slice(at + 1)) || hasAnswered(bot, task)) return;
  const text =
    transcript.slice(0, task.since).findLast((entry) => entry.kind === 'user')?.text ?? '';
  const request: TaskRequest = { path, text, extracted: { args: {}, claims: {} }, isHeld: true };
  ensemblesIn(bot, stack).at(-1)?.queue.unshift(request);
}
