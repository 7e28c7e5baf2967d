import type { EnsembleAgent } from '../../program/bot.ts';
import type { Place } from '../place.ts';
import { acknowledge } from '../speech.ts';
import { finish } from '../stack.ts';
import type { Progress, Turn } from '../turn.ts';
import { candidatesOf, type Candidate } from '../understanding/candidates.ts';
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
  const text = state.message?.text ?? '';
  const only = onlyTaker(turn, candidates, text);
  if (only) {
    frame.queue.push({ path: only.path, text });
    return 'go-on';
  }

  const meaning = await understand(turn, agent, { candidates, fallback: fallbackTextFor(turn) });
  if (meaning.intent === 'ambiguous') return askWhich(turn, frame, meaning.requests);
  if (meaning.intent === 'none') await fallBack(turn, agent, meaning.reply);
  else frame.queue.push(...meaning.requests);
  return 'go-on';
}

/** A lone member takes every message, except the thanks or goodbye that follow its task. */
function onlyTaker(
  turn: Turn,
  [only, ...others]: Candidate[],
  text: string,
): Candidate | undefined {
  if (!only || others.length > 0 || only.agent.type === 'kb') return undefined;
  const hasRun = `agent:${only.agent.name}` in turn.state.results;
  const { isThanks, isClearNo, isFarewell } = turn.reader.language;
  return hasRun && [isThanks, isClearNo, isFarewell].some((is) => is(text)) ? undefined : only;
}

/** Nothing is left to route. */
async function rest(turn: Turn, { frame, agent }: Place<EnsembleAgent>): Promise<Progress> {
  const isAwaited = turn.state.stack.some((below) => below.interrupted || below.queue.length > 0);
  if (frame.entry !== 'called' && isAwaited) {
    finish(turn, { status: 'success', message: '' });
    return 'go-on';
  }
  if (turn.owesReply && turn.state.misses > 0 && !turn.fellBack) {
    // The member that passed has counted this message already.
    turn.state.misses -= 1;
    await fallBack(turn, agent, undefined);
    return 'go-on';
  }
  if (turn.owesReply) acknowledge(turn, agent.name);
  if (turn.taskEnded) startExitTimer(turn);
  return 'wait';
}
