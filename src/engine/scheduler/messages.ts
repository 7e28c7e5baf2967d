import { effectsOf } from '../../program/effects.ts';
import type { Instruction } from '../../program/instruction.ts';
import { sayPhrase } from '../speech.ts';
import { isInterrupted, type Confirmation, type Place } from '../state.ts';
import { CANCELLED, type StepInput } from '../step.ts';
import { readForAsk } from '../steps/ask.ts';
import { readForConfirmation } from '../steps/call.ts';
import { readForUser } from '../steps/user.ts';
import { yesOrNo } from '../tools/confirm.ts';
import type { Input, Turn } from '../turn.ts';
import type { Meaning } from '../understanding/situation.ts';
import { applyExtraction } from './extraction.ts';
import { askWhich, digress, queueForLater } from './requests.ts';
import type { Progress, ScheduledTurn } from './scheduled-turn.ts';
import { endDigression, finish } from './stack.ts';

/* The user's message, from its arrival until one step has taken it. */

const CLICK = /^\s*\/click:\s*(.*?)\s*$/s;

/** Makes the message the current one, and unread. */
export function receive(
  turn: ScheduledTurn,
  { text, images }: Extract<Input, { kind: 'message' }>,
): void {
  const { state } = turn;
  const click = CLICK.exec(text)?.[1] ?? chosenButton(turn, text);
  const request = state.buttons.find(({ title }) => title === click)?.request;
  const frame = state.stack.at(-1);

  state.message = { text, claims: {}, ...(click !== undefined && { click }) };
  state.transcript.push({
    kind: 'user',
    text: click ?? text,
    ...(images.length > 0 && { images }),
    ...(frame?.round && { roundOf: frame.agent }),
  });
  state.buttons = [];
  if (frame && request) {
    frame.queue.unshift(request);
    return;
  }
  turn.unread = 'new';
  // Its question was the last thing asked, so it need not be asked again.
  if (frame) endDigression(frame);
}

/** The title of the button that a typed message names, or gives the position of. */
function chosenButton(turn: Turn, text: string): string | undefined {
  const { buttons } = turn.state;
  const { isClearYes, isSameWording, positionIn } = turn.reader.language;
  const [suggestion, ...others] = buttons.filter(({ request }) => request);
  if (suggestion && others.length === 0 && isClearYes(text)) return suggestion.title;

  const titles = buttons.map(({ title }) => title);
  const named =
    titles.find((title) => title.toLowerCase() === text.trim().toLowerCase()) ??
    titles.find((title) => isSameWording(title, text));
  // Among buttons such as "10" and "20", a "2" is not a position.
  const isNumber = /^\s*\d+\s*$/.test(text) && titles.some((title) => /^\W*\d/.test(title));
  return named ?? (isNumber ? undefined : titles[positionIn(text, titles.length) ?? -1]);
}

/**
 * The input for the instruction that is about to run. If it takes the unread message, that is read
 * here. A message that corrects, cancels or digresses is handled here too: then the instruction does
 * not run, and the result says whether the turn goes on.
 */
export async function inputFor(
  turn: ScheduledTurn,
  place: Place,
  step: Instruction,
): Promise<StepInput | Progress> {
  const { frame } = place;
  const { unread } = turn;
  const isResumed = endDigression(frame);
  if (frame.wait?.for === 'confirmation') return confirmationInput(turn, place, frame.wait);
  if (!unread || !isListening(turn, place, step)) return { kind: isResumed ? 'resumed' : 'none' };

  const message: StepInput = { kind: 'message', isRouted: unread === 'routed' };
  if (effectsOf(step).wait?.leavesMessage) return message;
  turn.unread = undefined;
  // An agent's own work reads the message in its own way.
  if (unread === 'routed' || step.op === 'work') return message;
  const meaning = await (step.op === 'ask'
    ? readForAsk(turn, place, step)
    : readForUser(turn, place));
  return actOn(turn, place, meaning);
}

function isListening(turn: Turn, { frame, agent }: Place, step: Instruction): boolean {
  const { wait, asks } = effectsOf(step);
  if (!wait || frame.round) return false;
  // An ensemble or llm agent that has not asked yet keeps the message for its own work.
  if (asks !== undefined) return agent.type === 'flow' || frame.wait?.for === 'value';
  // A question that was just asked is answered by the next message, not by this one.
  return !wait.always || !turn.speech.question;
}

async function confirmationInput(
  turn: ScheduledTurn,
  place: Place,
  asked: Confirmation,
): Promise<StepInput | Progress> {
  const { state } = turn;
  // A confirmation takes one answer at most.
  place.frame.wait = { for: 'message', question: asked.question };
  if (turn.unread !== 'new') return { kind: 'confirmation', asked };
  turn.unread = undefined;
  turn.hasAnsweredConfirmation = true;

  const clear = yesOrNo(turn);
  // The model is told the user's words, and makes of them what it can.
  if (place.frame.round) return { kind: 'confirmation', asked, answer: clear ?? 'no' };
  const answer = clear ?? (await readUnclearAnswer(turn, place));
  // The steps go on with the message that led to the call, not with the answer.
  if (asked.message && !isInterrupted(state.stack.at(-1))) state.message = asked.message;
  return answer === 'yes' || answer === 'no' ? { kind: 'confirmation', asked, answer } : answer;
}

/** It may be a correction or a digression. A negation that changes nothing is a no. */
async function readUnclearAnswer(turn: ScheduledTurn, place: Place): Promise<'no' | Progress> {
  const { state } = turn;
  const before = JSON.stringify(state.values);
  const input = actOn(turn, place, await readForConfirmation(turn, place));
  if (typeof input === 'string') return input;
  const isUnchanged = JSON.stringify(state.values) === before;
  const { isNegated } = turn.reader.language;
  return isUnchanged && isNegated(state.message?.text ?? '') ? 'no' : 'running';
}

function actOn(turn: ScheduledTurn, { frame }: Place, meaning: Meaning): StepInput | Progress {
  switch (meaning.intent) {
    case 'continue': {
      queueForLater(turn, meaning.requests);
      const hasGoneBack = applyExtraction(turn, meaning.extracted);
      return hasGoneBack ? 'running' : { kind: 'answer', extracted: meaning.extracted };
    }
    case 'none':
      return { kind: 'unmatched', reply: meaning.reply };
    case 'route':
      if (meaning.extracted) applyExtraction(turn, meaning.extracted);
      digress(turn, meaning.requests);
      return 'running';
    case 'ambiguous':
      return askWhich(turn, frame, meaning.requests);
    case 'cancel':
      sayPhrase(turn, frame.agent, 'cancelled');
      queueForLater(turn, meaning.requests);
      finish(turn, CANCELLED);
      return 'running';
  }
}
