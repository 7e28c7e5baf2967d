import { append, memo } from '../collections.ts';
import type { Json, JsonSchema } from '../json/json.ts';
import { coerce } from '../json/validate.ts';
import { phraseOf } from '../language/phrases.ts';
import type { CompiledBot } from '../program/bot.ts';
import { offerFrom, takesList, type Choice, type Offer } from '../program/choices.ts';
import { flatten } from '../program/expression.ts';
import type { Choices, InstructionOf } from '../program/instruction.ts';
import { evaluate, type Environment } from './evaluate.ts';
import { currentTask, type Value } from './state.ts';

/* What an `ask` with `choices` offers. The user and the model see titles, and the arg gets values. */

type Ask = InstructionOf<'ask'>;

/** By the list that they were made from. A turn asks many times, and a list may be long. */
const offers = new WeakMap<Json[], { written: Choices; offer: Offer }>();

/** The choices as things stand. No two have the same title, in any case of letters. */
export function offerOf(environment: Environment, variable: string, written: Choices): Offer {
  const { bot } = environment;
  const items = evaluate(environment, written.from) ?? [];
  const known = Array.isArray(items) ? offers.get(items) : undefined;
  if (known?.written === written) return known.offer;

  const { choices, error } = offerFrom(bot, variable, written, items);
  const reserved = [phraseOf(bot, 'more'), phraseOf(bot, 'skip')];
  const offer = { choices: withDistinctTitles(choices, reserved), error };
  if (Array.isArray(items)) offers.set(items, { written, offer });
  return offer;
}

/**
 * The choices that a value for this variable must be among, or undefined if any value will do.
 * They are `'unknown'` before its `ask` is reached, since the steps on the way may fetch them.
 */
export function choicesFor(
  environment: Environment,
  variable: string,
): Choice[] | 'unknown' | undefined {
  const { bot, state } = environment;
  const asks = asksOf(bot).get(variable) ?? [];
  const offering = asks.find(({ step }) => step.choices);
  if (!offering) return undefined;

  const visited = currentTask(state.stack).flatMap(({ agent, at, undoLog }) =>
    [...undoLog.map((entry) => entry.at), at].flatMap((id) =>
      asks.filter((ask) => ask.agent === agent && ask.step.id === id),
    ),
  );
  const isFixed = asks.length === 1 && readsNothing(offering.step);
  const ask = visited.at(-1) ?? ((isFixed || wasPicked(state.values[variable])) && offering);
  if (!ask) return 'unknown';
  return ask.step.choices && offerOf(environment, variable, ask.step.choices).choices;
}

/** The title of a value that an llm agent reports, or an error if it is not among known choices. */
export function checkChoice(
  environment: Environment,
  variable: string,
  value: Json,
): Pick<Value, 'title'> & { error?: string } {
  const { bot } = environment;
  const choices = choicesFor(environment, variable);
  if (!Array.isArray(choices)) return {};
  const given = coerce(value, bot.variables.get(variable)?.schema);
  const title = titleAmong(choices, given, takesList(bot, variable));
  if (title !== undefined) return { title };
  return { error: `${variable} must be the value of one of these: ${JSON.stringify(choices)}` };
}

export function wasPicked(held: Value | undefined): boolean {
  return held?.title !== undefined && !held.spent;
}

/** The title of a value, or those of a list's items. Undefined if any of them is not on offer. */
export function titleAmong(choices: Choice[], value: Json, isList: boolean): Value['title'] {
  const byValue = new Map(choices.map(({ title, value }) => [JSON.stringify(value), title]));
  const titleOf = (item: Json): string | undefined => byValue.get(JSON.stringify(item));
  if (!isList) return titleOf(value);
  const titles = [value].flat().map(titleOf);
  return titles.every((title) => title !== undefined) ? titles : undefined;
}

/** The type that a reader looks for in a message: one of the titles, or several. */
export function schemaOfTitles(choices: Choice[], isList: boolean): JsonSchema {
  const one = { type: 'string', enum: titlesOf(choices) };
  return isList ? { type: 'array', items: one } : one;
}

export function choiceTitled(choices: Choice[], title: string): Choice | undefined {
  return byTitle(choices).get(title.toLowerCase());
}

export const titlesOf = memo((choices: Choice[]) => choices.map(({ title }) => title));

const byTitle = memo(
  (choices: Choice[]) => new Map(choices.map((choice) => [choice.title.toLowerCase(), choice])),
);

/** Titles that are alike, or like a button of the runtime's, get their place in the list: "Kettle #2". */
function withDistinctTitles(choices: Choice[], reserved: string[]): Choice[] {
  const counts = new Map<string, number>();
  for (const title of [...reserved, ...choices.map((choice) => choice.title)]) {
    counts.set(title.toLowerCase(), (counts.get(title.toLowerCase()) ?? 0) + 1);
  }
  return choices.map((choice, index) => {
    if (counts.get(choice.title.toLowerCase()) === 1) return choice;
    let { title } = choice;
    while (counts.has(title.toLowerCase())) title += ` #${index + 1}`;
    return { ...choice, title };
  });
}

function readsNothing({ choices }: Ask): boolean {
  const parts = choices ? flatten(choices.from) : [];
  return parts.every(({ kind }) => kind === 'literal' || kind === 'list' || kind === 'object');
}

/** Every `ask` of a bot, by its variable. */
const asksOf = memo(({ agents }: CompiledBot) => {
  const asks = new Map<string, { agent: string; step: Ask }[]>();
  for (const { name, program } of agents.values()) {
    for (const step of program) {
      if (step.op === 'ask') append(asks, step.variable, { agent: name, step });
    }
  }
  return asks;
});
