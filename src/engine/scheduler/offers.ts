import type { KbAgent } from '../../program/bot.ts';
import type { TaskRequest } from '../request.ts';
import { phrase, sayPhrase } from '../speech.ts';
import { userWaitOf, userWords, type Frame } from '../state.ts';
import type { Turn } from '../turn.ts';
import { titlesOf } from '../understanding/titles.ts';
import type { Progress } from './scheduled-turn.ts';
import { interrupt } from './stack.ts';

/* Buttons that each start a request: "Which of these do you mean?", and what the bot can do. */

const MOST_QUESTIONS = 5;

export function askWhich(turn: Turn, frame: Frame, requests: TaskRequest[]): Progress {
  const isMenu = requests[0]?.text === '';
  const wayOut = isMenu && !userWaitOf(frame)?.question ? [] : [phrase(turn, 'none_of_these')];
  const titles = [...titlesOf(turn.bot, requests, wayOut), ...wayOut];
  const question = isMenu ? 'can_do' : requests.length > 1 ? 'which' : 'did_you_mean';
  sayPhrase(turn, frame.agent, question, titles);
  turn.state.buttons = titles.map((title, at) => {
    const request = requests[at];
    return request ? { title, request: isMenu ? { ...request, text: title } : request } : { title };
  });
  interrupt(turn, frame);
  return 'waiting';
}

/**
 * For a message that follows such buttons and chooses no request. If it only turns them down, no step
 * may read it, and the question that was open before is asked again.
 */
export function declineOffer(turn: Turn, frame: Frame): boolean {
  const { state, reader } = turn;
  const isWayOut = reader.language.isSameWording(userWords(state), phrase(turn, 'none_of_these'));
  if (userWaitOf(frame)?.question) return isWayOut || isYesOrNo(turn);
  if (isWayOut) sayPhrase(turn, frame.agent, 'listening');
  return isWayOut;
}

/** Such a message means nothing without its question, so no other question may take it. */
export function isYesOrNo({ state, reader: { language } }: Turn): boolean {
  return language.isClearYes(userWords(state)) || language.isClearNo(userWords(state));
}

/** A kb agent's title is no question to it, so it shows some that are. */
export function offerQuestions(turn: Turn, { name, examples, faq }: KbAgent): void {
  const questions = new Set([...examples, ...faq.map(({ question }) => question)]);
  sayPhrase(turn, name, 'listening', [...questions].slice(0, MOST_QUESTIONS));
}
