import { isJsonObject, own, type Json, type JsonSchema } from '../json/json.ts';
import { show } from '../json/show.ts';
import { coerce, validationError } from '../json/validate.ts';
import type { CompiledBot } from './bot.ts';
import type { Choices } from './instruction.ts';
import { translated } from './languages.ts';

/* How a list becomes the choices of an `ask`. The engine and `check` both go by this. */

export interface Choice {
  title: string;
  value: Json;
}

export interface Offer {
  choices: Choice[];
  /** Why the list can't be offered. Then there are no choices. */
  error?: string;
}

/** A value that comes twice is one choice. */
export function offerFrom(
  bot: CompiledBot,
  variable: string,
  written: Choices,
  items: Json,
): Offer {
  if (!Array.isArray(items)) {
    return { choices: [], error: `"choices" takes a list, and this is ${JSON.stringify(items)}` };
  }
  const schema = itemSchemaOf(bot, variable);
  const byValue = new Map<string, Choice>();
  for (const [index, item] of items.entries()) {
    const choice = choiceOf(bot, item, written, schema);
    if (typeof choice === 'string') return { choices: [], error: `choice ${index + 1} ${choice}` };
    const key = JSON.stringify(choice.value);
    if (!byValue.has(key)) byValue.set(key, choice);
  }
  return { choices: [...byValue.values()] };
}

export function takesList({ variables }: CompiledBot, variable: string): boolean {
  return variables.get(variable)?.schema?.type === 'array';
}

/** The type of one choice's value. */
export function itemSchemaOf(bot: CompiledBot, variable: string): JsonSchema {
  const schema = bot.variables.get(variable)?.schema ?? {};
  if (!takesList(bot, variable)) return schema;
  return isJsonObject(schema.items) ? schema.items : {};
}

/** An item as a choice, or what is wrong with it. */
function choiceOf(
  bot: CompiledBot,
  item: Json,
  written: Choices,
  schema: JsonSchema,
): Choice | string {
  const fields = isJsonObject(item) ? item : {};
  const missing = [written.title, written.value].find((key) => key && !Object.hasOwn(fields, key));
  if (missing) return `has no "${missing}"`;

  // A list of `{title, value}` needs neither key named.
  const key = written.value ?? (written.title === undefined ? 'value' : undefined);
  const given = key === undefined ? undefined : own(fields, key);
  const value = coerce(given === undefined ? item : given, schema);
  if (value === null) return 'has no value';
  const error = validationError(value, schema);
  if (error !== undefined) return `does not fit its arg: it ${error}`;

  // A title is one line, so that a click can send it back unchanged.
  const title = [
    show(own(fields, written.title ?? 'title') ?? null),
    isJsonObject(value) ? '' : translated(bot, show(value)),
  ]
    .map((text) => text.replace(/\s+/g, ' ').trim())
    .find((text) => text !== '');
  return title === undefined ? 'has no title: name its key under "title"' : { title, value };
}
