import type { TurnEvent } from '../../engine/events.ts';
import { isUserInput, type Input } from '../../engine/turn.ts';
import type { AnsweredTurn, ConversationKey, TurnStore } from '../../store/store.ts';

/* Where a protocol can't push, what a person or the bot said unasked goes with the next answer. */

/** Mostly the turn before is the user's, so the first read is small. */
const FIRST_PAGE = 2;
const PAGE = 100;

/** No question has this id. */
export const NO_QUESTION = 'none';

export interface Meanwhile {
  /** The user's last turn. Missing if there is none, or it was an earlier customer's. */
  last?: AnsweredTurn;
  /** The turns since then that the user did not start, in order. */
  since: AnsweredTurn[];
}

export function isUsersTurn({ message }: AnsweredTurn): boolean {
  return isUserInput(message.input);
}

/** What lies between this turn and the user's last one that `counts`. */
export async function meanwhileBefore(
  store: TurnStore,
  key: ConversationKey,
  turn: number,
  counts: (usersTurn: AnsweredTurn) => boolean = () => true,
): Promise<Meanwhile> {
  const since: AnsweredTurn[] = [];
  for (let upTo = turn - 1, size = FIRST_PAGE; upTo > 0; upTo -= size, size = PAGE) {
    const count = Math.min(size, upTo);
    for (const each of ((await store.answered(key, upTo - count, count)) ?? []).reverse()) {
      if (isUsersTurn(each) && counts(each)) return { last: each, since };
      if (!isUsersTurn(each) && isWorthTelling(each)) since.unshift(forThisCustomer(each));
    }
  }
  return { since };
}

/** "Anything else?" after a silence is of no use once the user is back. */
export function isWorthTelling({ message, events }: AnsweredTurn): boolean {
  return !message.isSilence || events.some(({ type }) => type === 'event');
}

function forThisCustomer(turn: AnsweredTurn): AnsweredTurn {
  const change = turn.events.findLastIndex((each) => each.type === 'session' && each.isNewCustomer);
  return { ...turn, events: turn.events.slice(change + 1) };
}

/** A "yes" must not confirm what the user has not seen. Such a message runs nothing, and the bot asks again. */
export function withoutBlindConsent(input: Input, { last, since }: Meanwhile): Input {
  if (input.kind !== 'message' || input.question !== undefined) return input;
  const unseen = since.flatMap(({ events }) => events);
  const open = questionAfter(unseen);
  const isConfirming = unseen.some(
    (each) => each.type === 'confirmation' && each.question === open,
  );
  const isNew = open !== questionAfter(last?.events ?? []);
  return isConfirming && isNew ? { ...input, question: NO_QUESTION } : input;
}

export function questionAfter(events: TurnEvent[]): string | undefined {
  return events.findLast((event) => event.type === 'end')?.question;
}

/** A message's text where there is no field for its author. */
export function signedText({ text, author }: { text: string; author?: string }): string {
  return author === undefined ? text : `${author}: ${text}`;
}
