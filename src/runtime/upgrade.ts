import type { TurnEvent } from '../engine/events.ts';
import type { State } from '../engine/state.ts';
import type { Input } from '../engine/turn.ts';
import { phraseOf } from '../language/phrases.ts';
import type { CompiledBot } from '../program/bot.ts';
import type { StoredMessage } from '../store/store.ts';

/* 0.1.0 stored no ids of questions, and no Yes and No with a confirmation. These functions add them. */

/** Its open question goes by the count of turns, as the button presses that 0.1.0 queued do. */
function questionAt(turns: number): string {
  return `turn.${turns}`;
}

function yesAndNo(bot: CompiledBot): string[] {
  return [phraseOf(bot, 'yes'), phraseOf(bot, 'no')];
}

export function upgradeQuestion<Saved extends Omit<State, 'transcript'>>(
  state: Saved,
  bot: CompiledBot,
): Saved {
  const { stack, buttons, askedIn, turns } = state;
  const isCurrent = askedIn !== undefined || state.question !== undefined;
  if (isCurrent || stack.length + buttons.length === 0) return state;
  const question = questionAt(turns);
  const frame = stack.at(-1);
  if (frame?.wait?.for !== 'confirmation') return { ...state, question };
  return {
    ...state,
    question,
    buttons: yesAndNo(bot).map((title) => ({ title })),
    stack: stack.with(-1, { ...frame, wait: { ...frame.wait, id: question } }),
  };
}

export function upgradeInput({ input, asOf }: Pick<StoredMessage, 'input' | 'asOf'>): Input {
  if (input.kind !== 'message' || asOf === undefined) return input;
  return { ...input, question: questionAt(asOf) };
}

export function upgradeEvent(event: TurnEvent, bot: CompiledBot): TurnEvent {
  if (event.type !== 'confirmation' || event.buttons) return event;
  return { ...event, buttons: yesAndNo(bot) };
}
