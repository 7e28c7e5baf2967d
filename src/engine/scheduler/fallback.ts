import { show } from '../../json/show.ts';
import { clausesOf } from '../../language/words.ts';
import type { Agent, Fallback } from '../../program/bot.ts';
import { readerFor } from '../model/call.ts';
import type { Place } from '../place.ts';
import { composed, noteMiss, owesReply, say, sayPhrase, wording } from '../speech.ts';
import { isInterrupted, userWords } from '../state.ts';
import type { FallbackReply } from '../step.ts';
import type { Turn } from '../turn.ts';
import { understandByModel } from '../understanding/by-model.ts';
import { candidatesOf, needsPerson } from '../understanding/candidates.ts';
import { fallbackInForce } from '../understanding/understand.ts';
import { startExitTimer } from './exit.ts';
import { personRequest } from './people.ts';
import { startRequest } from './requests.ts';
import type { Progress, ScheduledTurn } from './scheduled-turn.ts';
import { endConversation, finish } from './stack.ts';

/* What the bot does when no agent has an answer, or nothing is left to do. */

const MAX_SUGGESTIONS = 5;

/** Answers a message that no agent could handle. `written` is what a model has already made of it. */
export async function fallBack(
  turn: ScheduledTurn,
  agent: Agent,
  written: FallbackReply | undefined,
): Promise<void> {
  const { state } = turn;
  const text = userWords(state);
  const misses = state.misses + 1;
  // A fallback agent that had no answer either is not tried again.
  const fallback: Fallback = turn.hasFallenBack ? { kind: 'default' } : fallbackInForce(turn);
  turn.hasFallenBack = true;
  // An llm or kb agent may well have an answer.
  if (fallback.kind !== 'agent' || turn.bot.agents.get(fallback.agent)?.type === 'flow')
    noteMiss(turn);
  const forPerson = needsPerson(turn) && personRequest(turn);

  if (forPerson) {
    delete state.misunderstood;
    await startRequest(turn, forPerson);
    return;
  }
  if (fallback.kind === 'agent') {
    await startRequest(turn, { path: [agent.name, fallback.agent], text });
  } else if (fallback.kind === 'text') {
    const policy = wording(turn, fallback.text);
    const reply = written ?? (await followPolicy(turn, agent, text, policy));
    say(turn, agent.name, reply.text);
    if (reply.ends) endConversation(turn);
  } else if (written) {
    say(turn, agent.name, written.text);
  } else {
    sayStockReply(turn, agent, text);
  }
  state.misses = misses;
}

/** An ensemble has nothing left to route. */
export async function idle(turn: ScheduledTurn, { frame, agent }: Place): Promise<Progress> {
  const { state } = turn;
  const isAwaited = state.stack.some((below) => isInterrupted(below) || below.queue.length > 0);
  if (frame.entry !== 'called' && isAwaited) {
    finish(turn, { status: 'success', message: '' });
    return 'running';
  }
  if (owesReply(turn) && state.misses > 0 && !turn.hasFallenBack) {
    // The member that had no answer has counted this message already.
    state.misses -= 1;
    await fallBack(turn, agent, undefined);
    return 'running';
  }
  if (owesReply(turn)) acknowledge(turn, agent.name);
  // The silence is counted afresh after a task, and after a message that stopped the timer.
  if (turn.lastEnding || (turn.hasBrokenSilence && !state.timer)) startExitTimer(turn);
  frame.wait = { for: 'message' };
  return 'waiting';
}

/** Says something when no agent had anything to say to a message. */
export function acknowledge(turn: ScheduledTurn, agent: string): void {
  const { misses, alone, results } = turn.state;
  // An agent that runs alone has no caller to read what it returns.
  const result = alone === undefined ? '' : show(results[`agent:${alone}`]?.result ?? null);
  if (misses > 0) noteMiss(turn);
  if (misses > 0) sayPhrase(turn, agent, 'fallback');
  else if (result !== '')
    say(
      turn,
      alone ?? agent,
      composed(turn, (value) => value(result)),
    );
  else sayPhrase(turn, agent, turn.lastEnding === 'error' ? 'failed' : 'done');
}

async function followPolicy(
  turn: Turn,
  agent: Agent,
  text: string,
  policy: string,
): Promise<FallbackReply> {
  const caller = readerFor(turn, agent);
  const { bot, state, reader } = turn;
  const situation = { bot, state, reader, text, isClick: false, options: [], fallback: policy };
  const meaning = caller && (await understandByModel(turn, caller, situation));
  return (meaning?.intent === 'none' && meaning.reply) || { text: policy, ends: false };
}

function sayStockReply(turn: Turn, agent: Agent, text: string): void {
  const { isFarewell, isThanks, isClearNo, isCancelling, isGreeting } = turn.reader.language;
  if (isFarewell(text) || isFarewell(clausesOf(text).at(-1) ?? ''))
    sayPhrase(turn, agent.name, 'goodbye');
  else if (isThanks(text)) sayPhrase(turn, agent.name, 'welcome');
  else if (isCancelling(text)) sayPhrase(turn, agent.name, 'nothing_to_cancel');
  else if (isClearNo(text)) sayPhrase(turn, agent.name, 'okay');
  else
    sayPhrase(
      turn,
      agent.name,
      isGreeting(text) ? 'listening' : 'fallback',
      suggestions(turn, agent),
    );
}

/** An example of each member, to show what can be asked. */
function suggestions({ bot, state }: Turn, agent: Agent): string[] {
  if (agent.type !== 'ensemble') return [];
  return candidatesOf(bot, state.stack)
    .flatMap((each) => each.agent.examples.slice(0, 1))
    .slice(0, MAX_SUGGESTIONS);
}
