import { numberIn, type Json } from '../../json/json.ts';
import { show } from '../../json/show.ts';
import { coerce } from '../../json/validate.ts';
import { SEPARATOR } from '../../language/values/lists.ts';
import type { Found } from '../../language/values/spans.ts';
import { itemSchemaOf, takesList, type Choice } from '../../program/choices.ts';
import { isSame, parseArg } from '../args.ts';
import { choiceTitled, schemaOfTitles, titlesOf, wasPicked } from '../choices.ts';
import { userWaitOf, userWords, type Value } from '../state.ts';
import type { Turn } from '../turn.ts';
import { listsMeant } from './amend.ts';

/* Which of an `ask`'s choices some words stand for. */

/** `error` says why the words were refused. */
export type ResolvedValue = Omit<Value, 'from' | 'spent'> & { error?: string };

/** The words may be a title, a part of one, a value, or for a list several of those. */
export function pick(turn: Turn, variable: string, choices: Choice[], words: Json): ResolvedValue {
  const fitting = (part: Json): Choice[] => choicesFitting(turn, variable, choices, part);
  const refusal = { value: null, doubt: [], error: `${JSON.stringify(words)} is not on offer` };
  if (!takesList(turn.bot, variable)) {
    const [only, ...others] = fitting(words);
    if (!only) return refusal;
    const meant = others.length > 0 ? [only, ...others] : guessedFrom(turn, choices, only);
    return meant ? { value: null, doubt: meant.map(({ title }) => title) } : only;
  }

  const parts = splitsOf(turn, choices, words)
    .map((split) => [...new Set(split)])
    .find((split) => split.length > 0 && split.every((part) => fitting(part).length > 0));
  if (!parts) return refusal;
  const fits = parts.map(fitting);
  const unsure = fits.findIndex(({ length }) => length > 1);
  if (unsure >= 0) {
    const titles = fits.map(([only, other], at) =>
      only && !other ? only.title : show(parts[at] ?? null),
    );
    const doubt = fits[unsure]?.map(({ title }) => titles.with(unsure, title).join(SEPARATOR));
    return { value: null, doubt };
  }
  const lists = picksMeant(turn, variable, choices, [...new Set(fits.flat())]);
  const [picked, other] = lists;
  if (!picked) return { value: null };
  if (other) {
    const doubt = lists.map((list) => titlesOf(list).join(SEPARATOR));
    return { value: null, doubt };
  }
  const { value, error } = parseArg(
    turn,
    variable,
    picked.map((choice) => choice.value),
  );
  if (error !== undefined) return { ...refusal, error };
  return { value, title: titlesOf(picked) };
}

/** A user who has picked before may name what to add and what to take away. */
function picksMeant(turn: Turn, variable: string, choices: Choice[], named: Choice[]): Choice[][] {
  const { state, reader } = turn;
  const picked = state.values[variable];
  if (!wasPicked(picked)) return [named];
  const text = userWords(state);
  const held = titlesOf(choices).filter((title) => [picked?.title].flat().includes(title));
  const found = reader
    .find(text, schemaOfTitles(choices, false))
    .map((each) => ({ ...each, titles: titlesOf(choicesIn(turn, choices, [each])) }));
  return listsMeant({ text, held, named: titlesOf(named), found }, reader.language).map((titles) =>
    titles.flatMap((title) => choiceTitled(choices, title) ?? []),
  );
}

/** The choices whose value the words are, as written or as the arg's type reads them. */
export function choicesByValue(
  turn: Turn,
  variable: string,
  choices: Choice[],
  words: Json,
): Choice[] {
  const { bot, reader } = turn;
  const schema = itemSchemaOf(bot, variable);
  const text = show(words).trim();
  const exact = choices.filter(
    ({ value }) => isSame(value, coerce(words, schema)) || show(value) === text,
  );
  const read = (exact.length > 0 ? [] : reader.find(text, schema))
    .filter((found) => reader.language.values.isAlone(text, found))
    .flatMap(({ readings }) =>
      choices.filter(({ value }) => readings.some((each) => isSame(each.value, value))),
    );
  return [...exact, ...read].filter((choice) => !mayMeanAnother(turn, choices, choice));
}

/** A user who says "2" may mean the second choice, or the title with a 2 in it, and not the id 2. */
function mayMeanAnother({ state, reader }: Turn, choices: Choice[], choice: Choice): boolean {
  const number = numberIn(choice.value);
  const holds = (text: string): boolean =>
    reader
      .find(text, { type: 'number' })
      .some(({ readings }) => readings.some(({ value }) => value === number));
  if (number === undefined || holds(choice.title) || !holds(userWords(state))) return false;
  return (choices[number - 1] ?? choice) !== choice || choices.some(({ title }) => holds(title));
}

/** The items of a sentence that lists them: "the first and the third". */
export function itemsIn({ reader }: Turn, text: string): Json[] {
  const [found] = reader.find(text, { type: 'array', items: { type: 'string' } });
  return [found?.readings[0]?.value ?? text].flat();
}

function choicesFitting(turn: Turn, variable: string, choices: Choice[], words: Json): Choice[] {
  const text = show(words).trim();
  const titled = choiceTitled(choices, text);
  const exact = titled ? [titled] : choicesByValue(turn, variable, choices, words);
  if (exact.length > 0 || typeof words !== 'string') return exact;

  const { values, termsOf } = turn.reader.language;
  const found = turn.reader.find(text, schemaOfTitles(choices, false));
  const named = choicesIn(turn, choices, found);
  const [only] = named;
  if (!only || named.length > 1 || text === userWords(turn.state).trim()) return named;
  // A model's "red kettle" is not the blue one, though it shares a word with no other title.
  const isWhole =
    found.some((each) => values.isAlone(text, each)) ||
    termsOf(text).every((term) => termsOf(only.title).includes(term));
  return isWhole ? named : [];
}

/** If the user's own words fit this choice and others too, whoever picked it has guessed. */
function guessedFrom(turn: Turn, choices: Choice[], picked: Choice): Choice[] | undefined {
  const sources = turn.reader
    .find(userWords(turn.state), schemaOfTitles(choices, false))
    .map((found) => choicesIn(turn, choices, [found]))
    .filter((named) => named.includes(picked));
  return sources.every(({ length }) => length > 1) ? sources[0] : undefined;
}

/** After "Which of these do you mean?", those that it showed go before any others. */
function choicesIn({ state }: Turn, choices: Choice[], found: Found[]): Choice[] {
  const titles = new Set(found.flatMap(({ readings }) => readings.map(({ value }) => value)));
  const named = choices.filter(({ title }) => titles.has(title));
  const wait = userWaitOf(state.stack.at(-1));
  const among = new Set(wait?.for === 'value' ? wait.among : []);
  const narrowed = named.filter(({ title }) => among.has(title));
  return narrowed.length > 0 ? narrowed : named;
}

/** The ways to take words for a list of choices, the surest first. A title may hold a comma or "and". */
function splitsOf(turn: Turn, choices: Choice[], words: Json): Json[][] {
  const given = coerce(words, { type: 'array' });
  if (typeof given !== 'string') return [[given].flat()];
  if (choiceTitled(choices, given)) return [[given]];
  // What a model wrote must fit part by part, since a reader passes over words that fit nothing.
  const isUsers = userWords(turn.state).includes(given);
  const [found] = isUsers ? turn.reader.find(given, schemaOfTitles(choices, true)) : [];
  const read = found?.readings.length === 1 ? found.readings.flatMap(({ value }) => value) : [];
  return [given.includes(SEPARATOR) ? given.split(SEPARATOR) : [], read, itemsIn(turn, given)];
}
