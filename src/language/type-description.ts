import { isJsonObject, own, type Json, type JsonSchema } from '../json/json.ts';
import { show } from '../json/show.ts';
import type { TYPE_WORDS } from './en/phrases.ts';
import { fillIn } from './words.ts';

/** The pieces that tell a user what an arg accepts. Every pack has the placeholders of English. */
export type TypeWords = typeof TYPE_WORDS;

/** How a description gets its words. A bot's translations come in through this. */
export interface TypeWording {
  piece: (name: keyof TypeWords) => string;
  /** The author's own description of the arg, as it reads within a sentence. */
  description: (text: string) => string;
}

const MOST_CHOICES = 20;

/** By a schema's format, or else its type. */
const KINDS: Record<string, keyof TypeWords> = {
  number: 'number',
  integer: 'integer',
  boolean: 'boolean',
  date: 'date',
  time: 'time',
  'date-time': 'dateTime',
  email: 'email',
  uri: 'uri',
  money: 'money',
  phone: 'phone',
  duration: 'duration',
};

const BOUNDS = ['exclusiveMinimum', 'minimum', 'exclusiveMaximum', 'maximum'] as const;

/** What an arg accepts, as a user is told it: "a whole number from 1 to 9". */
export function describeType(schema: JsonSchema, wording: TypeWording): string | undefined {
  const say = (name: keyof TypeWords, values: Record<string, Json | undefined> = {}): string =>
    fillIn(wording.piece(name), (key, whole) => show(own(values, key) ?? whole));
  const { enum: members, currency, minimum, maximum, multipleOf, items } = schema;
  if (Array.isArray(members)) return say('oneOf', { choices: members.slice(0, MOST_CHOICES) });

  const count = countOf(schema);
  if (count) {
    const list = say(count, { min: schema.minItems, max: schema.maxItems });
    const item = isJsonObject(items) ? describeType(items, wording) : undefined;
    if (item === undefined) return list;
    return count === 'oneItem' ? item : say('eachItem', { list, item });
  }

  const kind = currency ? 'amountIn' : own(KINDS, show(schema.format ?? schema.type ?? null));
  if (kind === undefined) {
    const description = show(schema.description ?? null);
    return (description && wording.description(description).replace(/\.$/, '')) || undefined;
  }
  const [first, second] =
    minimum !== undefined && maximum !== undefined
      ? [say('range', { min: minimum, max: maximum })]
      : BOUNDS.filter((key) => key in schema).map((key) => say(key, { bound: schema[key] }));
  const bounds = second ? say('both', { first, second }) : first;
  // Cents go without saying.
  const isCents = currency !== undefined && multipleOf === 0.01;
  const steps = multipleOf !== undefined && !isCents && say('steps', { step: multipleOf });
  return [say(kind, { currency }), bounds, steps].filter(Boolean).join(' ');
}

/** The piece that says how long a list must be. Any answer has one item, so that is no bound. */
function countOf({ minItems, maxItems }: JsonSchema): keyof TypeWords | undefined {
  const hasLeast = typeof minItems === 'number' && minItems > 1;
  if (maxItems === undefined) return hasLeast ? 'minItems' : undefined;
  if (!hasLeast) return maxItems === 1 ? 'oneItem' : 'maxItems';
  return minItems === maxItems ? 'exactItems' : 'itemRange';
}
