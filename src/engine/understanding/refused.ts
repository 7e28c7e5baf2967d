import { isJsonObject, leavesOf, numberIn, type Json, type JsonSchema } from '../../json/json.ts';
import { show } from '../../json/show.ts';
import { coerce, validationError } from '../../json/validate.ts';
import { isSame } from '../args.ts';
import { userWords } from '../state.ts';
import type { Turn } from '../turn.ts';
import type { OpenArg } from './lookahead.ts';
import { resolveValue } from './resolve.ts';

/* Which of a model's invalid values are its own mistakes, so that it can fix them. */

/** The validation error, unless the value is valid or the user's own. Then it must not be bent to fit. */
export function mistakeIn(turn: Turn, arg: OpenArg, given: Json): string | undefined {
  const { error } = resolveValue(turn, arg.variable, given);
  if (error === undefined) return undefined;
  const value = coerce(given, arg.schema);
  const parts = arg.schema.type === 'array' ? [value].flat() : value;
  const isUsers =
    validationError(parts, shapeOf(arg.schema)) === undefined &&
    leavesOf(value).every((leaf) => wasSaid(turn, leaf, arg.schema));
  return isUsers ? undefined : error;
}

/** Whether a second value has a number that is neither the user's nor the first value's. */
export function isBent(turn: Turn, first: Json[], second: Json[]): boolean {
  const numbersOf = (values: Json[]): number[] =>
    values
      .flatMap((value) => leavesOf(coerce(value, { type: ['object', 'array'] })))
      .flatMap((leaf) => numberIn(leaf) ?? []);
  const before = numbersOf(first);
  const isNew = (number: number): boolean => !before.includes(number) && !wasSaid(turn, number, {});
  return before.length > 0 && numbersOf(second).some(isNew);
}

function wasSaid({ state, reader }: Turn, leaf: Json, schema: JsonSchema): boolean {
  const text = userWords(state);
  const number = numberIn(leaf);
  const isRead = (type: JsonSchema, value: Json): boolean =>
    reader
      .find(text, type)
      .some(({ readings }) => readings.some((reading) => isSame(reading.value, value)));
  if (isRead(schema, number ?? leaf)) return true;
  if (typeof leaf !== 'number' && text.toLowerCase().includes(show(leaf).toLowerCase()))
    return true;
  return number !== undefined && isRead({ type: 'number' }, number);
}

/** A schema's lists, objects and keys, without its rules for single values. */
function shapeOf(schema: Json | undefined): JsonSchema {
  if (!isJsonObject(schema)) return {};
  const { type, items, properties, required = [], additionalProperties } = schema;
  if (type === 'array') return { type, items: shapeOf(items) };
  if (type !== 'object') return type === undefined ? {} : { type: ['string', 'number', 'boolean'] };
  const fields = Object.entries(isJsonObject(properties) ? properties : {});
  return {
    type,
    properties: Object.fromEntries(fields.map(([key, field]) => [key, shapeOf(field)])),
    required,
    additionalProperties: additionalProperties !== false,
  };
}
