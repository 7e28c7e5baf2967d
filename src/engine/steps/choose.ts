import { show } from '../../json/show.ts';
import { SEPARATOR } from '../../language/values/lists.ts';
import { takesList, type Choice } from '../../program/choices.ts';
import type { InstructionOf } from '../../program/instruction.ts';
import { writeArg } from '../args.ts';
import { choiceTitled, schemaOfTitles, titleAmong } from '../choices.ts';
import { phrase } from '../speech.ts';
import { userWaitOf, userWords, type Question } from '../state.ts';
import type { Turn } from '../turn.ts';
import { choicesByValue, itemsIn } from '../understanding/pick.ts';

/* The part of `ask` that deals with `choices`: pages of buttons, and the answers that need no reader. */

type Ask = InstructionOf<'ask'>;

export const MAX_BUTTONS = 10;
/** It leaves room for "More" and "Skip". */
const PAGE_SIZE = MAX_BUTTONS - 2;
const MAX_WORDS_FOR_MORE = 5;

/** The buttons of a page, and its number. The page after the last is the first. */
export function pageOf(
  turn: Turn,
  titles: string[],
  wanted: number,
): { buttons: string[]; page: number } {
  if (titles.length <= MAX_BUTTONS) return { buttons: titles, page: 0 };
  const page = wanted * PAGE_SIZE < titles.length ? wanted : 0;
  const end = (page + 1) * PAGE_SIZE;
  const more = end < titles.length ? [phrase(turn, 'more')] : [];
  return { buttons: [...titles.slice(end - PAGE_SIZE, end), ...more], page };
}

/** "More" or "show me more", unless the list has one page, or a title has those words. */
export function saysMore(turn: Turn, choices: Choice[]): boolean {
  if (choices.length <= MAX_BUTTONS) return false;
  const { wordsOf, isNegated } = turn.reader.language;
  const [text, more] = [userWords(turn.state), phrase(turn, 'more')];
  const words = wordsOf(text);
  return (
    text === more ||
    (words.length <= MAX_WORDS_FOR_MORE &&
      wordsOf(more).every((word) => words.includes(word)) &&
      !isNegated(text) &&
      turn.reader.find(text, schemaOfTitles(choices, false)).length === 0)
  );
}

/** Whether the user's words fitted several lists that are all on offer. They may amend a list that is gone now. */
export function isStillInDoubt(turn: Turn, { variable }: Ask, choices: Choice[]): boolean {
  const doubt = turn.state.values[variable]?.doubt ?? [];
  const titles = doubt.flatMap((list) => list.split(SEPARATOR));
  const isOffered = titles.length > 0 && titles.every((title) => choiceTitled(choices, title));
  return takesList(turn.bot, variable) && isOffered;
}

/** The title that "Do you mean this?" showed, if the user says yes to it. */
export function offerAccepted(turn: Turn): string | undefined {
  return turn.reader.language.isClearYes(userWords(turn.state)) ? titleOffered(turn) : undefined;
}

export function declinesOffer(turn: Turn): boolean {
  return titleOffered(turn) !== undefined && turn.reader.language.isClearNo(userWords(turn.state));
}

function titleOffered({ state }: Turn): string | undefined {
  const wait = userWaitOf(state.stack.at(-1));
  return wait?.for === 'value' && wait.among?.length === 1 ? wait.among[0] : undefined;
}

/** Clears a value that is not on offer, or no longer is, and gives any other its title. */
export function keepIfOffered(turn: Turn, { variable }: Ask, choices: Choice[]): void {
  const held = turn.state.values[variable];
  if (!held || held.value === null) return;
  const title = titleAmong(choices, held.value, takesList(turn.bot, variable));
  if (title === undefined) writeArg(turn, variable, null, 'user');
  else held.title = title;
}

/** The title, or the titles, that a message picks by a click, by position or by a value. */
export function wordsPicked(
  turn: Turn,
  question: Question | undefined,
  step: Ask,
  choices: Choice[],
): string | string[] | undefined {
  const { text = '', click } = turn.state.message ?? {};
  const others = [phrase(turn, 'more'), phrase(turn, 'skip')];
  const shown = question?.buttons.filter((title) => !others.includes(title)) ?? [];
  const titleAt = (words: string): string | undefined =>
    shown[turn.reader.language.positionIn(words, shown) ?? -1];
  // "The last one" is the last choice, and not the button after it.
  if (click !== undefined) {
    const isNamed = turn.reader.language.isSameWording(click, text);
    const title = (isNamed ? undefined : titleAt(text)) ?? click;
    return shown.includes(title) ? title : undefined;
  }

  const parts = takesList(turn.bot, step.variable) ? itemsIn(turn, text).map(show) : [];
  const positioned = parts.map(titleAt);
  if (parts.length > 1 && positioned.every((title) => title !== undefined)) return positioned;

  const [only, other] = choicesByValue(turn, step.variable, choices, text);
  return only && !other ? only.title : undefined;
}
