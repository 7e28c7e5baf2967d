import type { EnsembleAgent } from '../../spec/bot.ts';
import type { Place } from '../place.ts';
import { apologise, sayPhrase } from '../speech.ts';
import { finish } from '../stack.ts';
import type { Progress, Turn } from '../turn.ts';
import { candidatesOf } from '../understanding/candidates.ts';
import { understand } from '../understanding/understand.ts';
import { askWhich } from './dispatch.ts';
import { answerExitQuestion, startExitTimer } from './exit.ts';
import { fallBack, fallbackTextFor } from './fallback.ts';

/** An ensemble's own work: each message goes to the member that fits. */
export async function route(turn: Turn, place: Place<EnsembleAgent>): Promise<Progress> {
  const { frame, agent } = place;
  const { state } = turn;
  delete frame.interrupted;
  if (!turn.unread) return rest(turn, place);
  turn.unread = false;
  if (answerExitQuestion(turn, agent)) return 'go-on';

  const candidates = candidatesOf(turn.bot, state.stack);
  const [only] = candidates;
  if (only && candidates.length === 1 && only.agent.type !== 'kb') {
    frame.queue.push({ path: only.path, text: state.message?.text ?? '' });
    return 'go-on';
  }

  const meaning = await understand(turn, agent, { candidates, fallback: fallbackTextFor(turn) });
  if (meaning.intent === 'ambiguous') return askWhich(turn, frame, meaning.requests);
  if (meaning.intent === 'none') await fallBack(turn, agent, meaning.reply);
  else frame.queue.push(...meaning.requests);
  return 'go-on';
}

/** Nothing is left to route. */
async function rest(turn: Turn, { frame, agent }: Place<EnsembleAgent>): Promise<Progress> {
  const isAwaited = turn.state.stack.some((below) => below.interrupted || below.queue.length > 0);
  if (frame.entry !== 'called' && isAwaited) {
    finish(turn, { status: 'success', message: '' });
    return 'go-on';
  }
  if (turn.owesReply) {
    if (turn.toolCalls === 0) {
      await fallBack(turn, agent, undefined);
      return 'go-on';
    }
    if (turn.taskEnded === 'error') apologise(turn, agent.name, 'failed');
    else sayPhrase(turn, agent.name, 'done');
  }
  if (turn.taskEnded) startExitTimer(turn);
  return 'wait';
}
