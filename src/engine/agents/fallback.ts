import { agentNamed, type Agent, type Fallback } from '../../program/bot.ts';
import { evaluateText } from '../evaluate.ts';
import { readerFor } from '../model/call.ts';
import { say, sayPhrase } from '../speech.ts';
import { endConversation } from '../stack.ts';
import { userWords } from '../state.ts';
import type { Turn } from '../turn.ts';
import { understandByModel } from '../understanding/by-model.ts';
import { candidatesOf } from '../understanding/candidates.ts';
import { startRequest } from './dispatch.ts';

interface Reply {
  text: string;
  ends: boolean;
}

const MOST_SUGGESTIONS = 5;

/** Answers a message that nothing could take. `written` is what a model has already made of it. */
export async function fallBack(
  turn: Turn,
  agent: Agent,
  written: Reply | undefined,
): Promise<void> {
  const { state } = turn;
  const { isCancelling, isClearNo, isFarewell, isGreeting, isThanks } = turn.reader.language;
  const text = userWords(state);
  const misses = state.misses + 1;
  // A fallback agent that passes too can't be the answer again.
  const fallback: Fallback = turn.fellBack ? { kind: 'default' } : fallbackInForce(turn);
  turn.fellBack = true;

  if (fallback.kind === 'agent') {
    await startRequest(turn, { path: [agent.name, fallback.agent], text });
  } else if (fallback.kind === 'text') {
    const policy = evaluateText(state, fallback.text);
    const reply = written ?? (await followPolicy(turn, agent, text, policy));
    say(turn, agent.name, reply.text);
    if (reply.ends) endConversation(turn);
  } else if (written) {
    say(turn, agent.name, written.text);
  } else if (isFarewell(text)) {
    sayPhrase(turn, agent.name, 'goodbye');
  } else if (isThanks(text) || isClearNo(text) || isCancelling(text)) {
    sayPhrase(turn, agent.name, isThanks(text) ? 'welcome' : 'okay');
  } else {
    sayPhrase(
      turn,
      agent.name,
      isGreeting(text) ? 'listening' : 'fallback',
      suggestions(turn, agent),
    );
  }

  state.misses = misses;
}

/** The fallback's text, so that the call that reads a message can also follow it. */
export function fallbackTextFor(turn: Turn): string | undefined {
  const fallback = fallbackInForce(turn);
  return fallback.kind === 'text' ? evaluateText(turn.state, fallback.text) : undefined;
}

/** That of the innermost agent that has one. */
function fallbackInForce({ bot, state }: Turn): Fallback {
  const fallbacks = state.stack.flatMap((frame) => {
    const agent = agentNamed(bot, frame.agent);
    return ('fallback' in agent && agent.fallback) || [];
  });
  return fallbacks.at(-1) ?? { kind: 'default' };
}

async function followPolicy(
  turn: Turn,
  agent: Agent,
  text: string,
  policy: string,
): Promise<Reply> {
  const caller = readerFor(turn, agent);
  const { state, reader } = turn;
  const situation = { state, reader, text, isClick: false, options: [], fallback: policy };
  const meaning = caller && (await understandByModel(turn, caller, situation));
  return (meaning?.intent === 'none' && meaning.reply) || { text: policy, ends: false };
}

/** An example of each member, to show what can be asked. */
function suggestions({ bot, state }: Turn, agent: Agent): string[] {
  if (agent.type !== 'ensemble') return [];
  const examples = candidatesOf(bot, state.stack).flatMap((each) =>
    each.agent.examples.slice(0, 1),
  );
  return examples.slice(0, MOST_SUGGESTIONS);
}
