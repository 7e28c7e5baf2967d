import type { KbAgent } from '../../spec/bot.ts';
import type { Place } from '../place.ts';
import { apologise, awaitUser, say } from '../speech.ts';
import { finish } from '../stack.ts';
import type { Progress, Turn } from '../turn.ts';
import { understand } from '../understanding/understand.ts';

/** A kb agent that was called or handed to: it answers the current message, or passes. */
export async function answer(turn: Turn, { frame, agent }: Place<KbAgent>): Promise<Progress> {
  if (!turn.state.message) return awaitUser(turn, frame);
  turn.unread = false;

  const candidates = [{ agent, path: [agent.name], within: [] }];
  const meaning = await understand(turn, agent, { candidates });
  const found = meaning.intent === 'route' ? meaning.requests[0]?.answer : undefined;
  if (found) {
    say(turn, agent.name, found.text, { sources: found.sources });
    finish(turn, { status: 'success', message: found.text });
    return 'go-on';
  }
  turn.state.misses += 1;
  finish(turn, { status: 'error', message: 'It found no answer.', apology: 'no_answer' });
  // An ensemble has its fallback for this, and a caller its steps.
  const below = turn.state.stack.at(-1);
  if ((!below || below.interrupted) && turn.owesReply) apologise(turn, agent.name, 'no_answer');
  return 'go-on';
}
