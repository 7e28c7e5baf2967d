import type { KbAgent } from '../../program/bot.ts';
import { answerFromKb } from '../knowledge/answer.ts';
import { fieldsOfAnswer, NO_ANSWER } from '../knowledge/lookup.ts';
import { say } from '../speech.ts';
import { userWords } from '../state.ts';
import { keepWaiting, type Outcome, type StepContext } from '../step.ts';
import type { Turn } from '../turn.ts';

/** A kb agent that was called or routed to: it answers the current message, or fails. */
export async function runKb(turn: Turn, context: StepContext<KbAgent>): Promise<Outcome> {
  const { agent } = context;
  if (!turn.state.message) return keepWaiting(turn, context);

  const form = agent.answer ?? 'written';
  const found = await answerFromKb(turn, agent, { text: userWords(turn.state) }, form);
  if (!found) {
    turn.state.misses += 1;
    return {
      kind: 'end',
      ending: { status: 'error', message: NO_ANSWER, apology: 'no_answer', outcome: 'gave_up' },
    };
  }
  say(turn, agent.name, found.text, found);
  const fields = fieldsOfAnswer(found, form);
  return { kind: 'end', ending: { status: 'success', message: found.text, fields } };
}
