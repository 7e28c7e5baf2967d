import { agentNamed } from '../../program/bot.ts';
import { isRouting, placeOf } from '../place.ts';
import { say, sayPhrase } from '../speech.ts';
import { candidatesOf } from '../understanding/candidates.ts';
import { understand } from '../understanding/understand.ts';
import type { FollowUp, ScheduledTurn } from './scheduled-turn.ts';
import { schedule } from './scheduler.ts';
import { interrupt, runningAgent } from './stack.ts';

/** Answers the question in "Yes. What is their address?", now that the yes has been acted on. */
export async function answerFollowUp(
  turn: ScheduledTurn,
  { text, after }: FollowUp,
): Promise<void> {
  const { bot, state } = turn;
  const agent = runningAgent(turn);
  const frame = state.stack.at(-1);
  // A question about the payment must not start another.
  const candidates = candidatesOf(bot, state.stack).filter(
    (each) => !after.includes(each.agent.name),
  );
  const { message } = state;
  state.message = { text, claims: {} };
  const meaning =
    frame && candidates.length > 0
      ? await understand(turn, agentNamed(bot, agent), { candidates })
      : undefined;
  state.message = message;

  if (meaning?.intent === 'none' && meaning.reply) say(turn, agent, meaning.reply.text);
  else if (meaning?.intent !== 'route') sayPhrase(turn, agent, 'no_answer');
  if (!frame) return;
  if (meaning?.intent === 'route') frame.queue.unshift(...meaning.requests);
  if (!isRouting(placeOf(bot, frame))) interrupt(turn, frame);
  await schedule(turn);
}
