import type { TurnEvent } from '../engine/events.ts';
import { DISPLACED } from '../engine/scheduler/people.ts';
import { isOperatorInput, type Input } from '../engine/turn.ts';
import { phraseOf } from '../language/phrases.ts';
import type { CompiledBot } from '../program/bot.ts';
import type { AnsweredTurn } from '../store/store.ts';
import { botOfTurn } from './language.ts';

/* What every interface tells its user about a turn that failed. */

type MessageInput = Extract<Input, { kind: 'message' }>;

/** The words for a message that was not taken. */
export interface NotTaken {
  text: string;
  /** The title of the button that sends it again. A message that is itself at fault gets none. */
  button?: string;
}

export function isDropped(events: TurnEvent[]): boolean {
  return events.some((event) => event.type === 'end' && event.dropped);
}

/** A person's input was refused, because it was meant for an earlier customer. */
export function isDisplaced(events: TurnEvent[]): boolean {
  return events.some((event) => event.type === 'error' && event.text === DISPLACED);
}

/** An event, a reminder or a person has started the turn. If it fails, the user hears only what the bot says. */
export function isUnasked({ message: { input }, events }: AnsweredTurn): boolean {
  if (input.kind === 'timer') return events.some(({ type }) => type === 'event');
  // After a release the bot goes on with the user's own task.
  const isReleased = events.some(
    (each) => each.type === 'escalation' && each.status === 'released',
  );
  return isOperatorInput(input) && !isReleased;
}

export function notTakenIn(events: TurnEvent[], bot: CompiledBot): NotTaken | undefined {
  if (!isDropped(events)) return undefined;
  const isAtFault = events.some((event) => event.type === 'error' && event.fault === 'input');
  const speaking = botOfTurn(bot, events);
  return {
    text: phraseOf(speaking, 'not_taken'),
    ...(!isAtFault && { button: phraseOf(speaking, 'send_again') }),
  };
}

/** The same where there are no buttons. */
export function notTakenLine(events: TurnEvent[], bot: CompiledBot): string | undefined {
  const notTaken = notTakenIn(events, bot);
  return notTaken?.button ? `${notTaken.text} ${notTaken.button}.` : notTaken?.text;
}

/** The tools that succeeded before the turn failed. The bot has said so, and nothing may invite a retry. */
export function completedIn(events: TurnEvent[]): string[] | undefined {
  return events.findLast((event) => event.type === 'error')?.completed;
}

/** The dropped message as it is sent again: for the question that it was meant for, or for none. */
export function inputToResend(input: MessageInput, events: TurnEvent[]): MessageInput {
  const question = input.question ?? events.find((event) => event.type === 'end')?.question;
  return { ...input, ...(question !== undefined && { question }) };
}
