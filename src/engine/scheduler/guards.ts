import { otherwiseAgentOf, type Agent } from '../../program/bot.ts';
import { isRouting, type Place } from '../place.ts';
import { apologise, forgetQuestion, say, skipApology } from '../speech.ts';
import { currentTask, hasCaller, isInterrupted, userWaitOf, type Frame } from '../state.ts';
import { CANCELLED } from '../step.ts';
import {
  hasOtherwiseToRun,
  isAllowed,
  refusalText,
  unmetGuardOf,
  type CoveringAgent,
} from '../trust/guards.ts';
import type { ScheduledTurn } from './scheduled-turn.ts';
import { endDigression, enter, finish, interrupt, unwindTo } from './stack.ts';

/* `requires` and `otherwise` of agents. No instruction runs before `admit` has let it. */

/** Whether the place's instruction may run. If not, the stack has changed. */
export function admit(turn: ScheduledTurn, place: Place): boolean {
  const { frame } = place;
  if (isInterrupted(frame) && leaveNeedlessOtherwise(turn)) return false;
  // An agent may finish signing the user out, and an ensemble may then wait for the next message.
  const isIdle = isRouting(place) && frame.wait?.for === 'message' && !turn.unread;
  const unmet = isIdle || frame === turn.sessionWriter ? undefined : unmetGuardOf(turn, frame);
  if (!unmet) takeUpHeldRequest(turn, frame);
  else if (hasOtherwiseToRun(turn, unmet.agent)) runOtherwise(turn, place, unmet.agent);
  else refuse(turn, unmet);
  return !unmet;
}

/** The place waits while the agent's `otherwise` runs as a task of its own. */
export function runOtherwise(turn: ScheduledTurn, place: Place, guarded: Agent): void {
  const { frame } = place;
  const {
    unread,
    state: { message },
  } = turn;
  // An answer is not kept. Its question is asked again afterwards.
  if (!userWaitOf(frame) || isRouting(place))
    frame.held ??= { ...(message && { message }), ...(unread && { unread }) };
  turn.unread = undefined;
  turn.state.buttons = [];
  forgetQuestion(turn);
  interrupt(turn, frame);
  const name = otherwiseAgentOf(guarded) ?? '';
  turn.emit({ type: 'route', from: guarded.name, to: name });
  enter(turn, name, 'otherwise').guarded = guarded.name;
}

/** Ends the current task if it is an `otherwise` whose condition has been met in another way. */
export function leaveNeedlessOtherwise(turn: ScheduledTurn): boolean {
  const { bot, state } = turn;
  const [root] = currentTask(state.stack);
  const guarded = bot.agents.get(root?.guarded ?? '');
  const below = root && state.stack[state.stack.indexOf(root) - 1];
  if (!guarded || !below || !isAllowed(turn, guarded)) return false;
  unwindTo(turn, below);
  state.buttons = [];
  return true;
}

function takeUpHeldRequest(turn: ScheduledTurn, frame: Frame): void {
  const { held } = frame;
  if (!held) return;
  delete frame.held;
  endDigression(frame);
  forgetQuestion(turn);
  if (held.message) turn.state.message = held.message;
  else delete turn.state.message;
  turn.unread = held.unread;
}

function refuse(turn: ScheduledTurn, { agent, frame }: CoveringAgent): void {
  const text = refusalText(turn, agent);
  turn.emit({ type: 'refusal', agent: agent.name, text });
  turn.unread = undefined;
  turn.state.buttons = [];
  unwindTo(turn, frame);
  // The user has given up signing in, and has been answered.
  if (turn.otherwiseEndings.get(agent.name) === 'cancelled') {
    finish(turn, CANCELLED);
    return;
  }
  if (agent.guard?.otherwise?.kind === 'text') {
    say(turn, agent.name, text);
    skipApology(turn);
  } else if (!hasCaller(turn.state, frame)) {
    apologise(turn, agent.name, 'not_allowed');
  }
  finish(turn, { status: 'error', message: text, apology: 'not_allowed', outcome: 'gave_up' });
}
