import { mayFit } from '../../check/analysis/values.ts';
import { isJsonObject, type Json, type JsonSchema } from '../../json/json.ts';
import { show } from '../../json/show.ts';
import { coerce } from '../../json/validate.ts';
import type { CompiledBot } from '../../program/bot.ts';
import { argAt, distinct, sessionAt, type ValuePath, type ValueRead } from '../samples/reads.ts';
import { valueFor, withPart } from '../samples/results.ts';
import { sampleOf } from '../samples/sample.ts';

const MOST_COMBINATIONS = 64;

/** The values worth giving an arg: an ordinary one, and those on each side of what is tested. */
export function valuesOfArg(variable: string, bot: CompiledBot, reads: ValueRead[]): Json[] {
  return valuesOf(argAt(variable), bot.variables.get(variable)?.schema, reads);
}

export function valuesOfSession(name: string, bot: CompiledBot, reads: ValueRead[]): Json[] {
  return valuesOf(sessionAt(name), bot.session.get(name)?.schema, reads);
}

function valuesOf(of: ValuePath, schema: JsonSchema | undefined, reads: ValueRead[]): Json[] {
  const own = reads.filter(({ source }) => source === of.source);
  const passedOn = own.find((read) => read.path.length === 0 && read.schema)?.schema;
  const hasParts = own.some(({ path }) => path.length > 0);
  const type = schema ?? passedOn ?? {};
  const isTested = own.some(({ values }) => values.length > 0);
  const choices = isTested && Array.isArray(type.enum) ? type.enum : [];
  const tested = hasParts ? variantsOf(own) : own.flatMap(({ values }) => values);
  const isTyped = type.type !== undefined || choices.length > 0;
  const shaped = tested.map((value) => {
    if (type.type === 'array' && Array.isArray(value)) {
      return value.map((item) =>
        mayFit([item], { items: type.items ?? {} }) ? item : sampleOf(type.items),
      );
    }
    if (type.type === 'array') return [value];
    return !hasParts && Array.isArray(value) ? value.map(show).join('') : value;
  });
  const extremes = isTested && isTyped ? [0, 0.999].map((at) => sampleOf(type, () => at)) : [];
  const all = isTyped
    ? [sampleOf(type), ...shaped, ...choices, ...extremes]
    : [...shaped, sampleOf(type)];
  return distinct(
    all.filter((value) => value !== null && mayFit(value, type)).map((it) => coerce(it, type)),
  );
}

/** Values with the parts that are read, which differ in those that are tested. The usual is first. */
export function variantsOf(reads: ValueRead[]): Json[] {
  const usual = valueFor(reads) ?? 'ok';
  const paths = distinct(reads.map(({ path }) => path)).sort((a, b) => b.length - a.length);
  const changes = paths.map((path) => {
    const isHere = (read: ValueRead): boolean => read.path.join() === path.join();
    const values = distinct(reads.filter(isHere).flatMap((read) => read.values));
    const isList = reads.some((read) => read.path.join() === [...path, 0].join());
    return [undefined, ...[...values, ...(isList ? [[]] : [])].map((value) => ({ path, value }))];
  });
  return distinct(
    combinationsOf(changes).map((combination) =>
      combination.reduce<Json>(
        (whole, change) => (change ? changed(whole, change.path, change.value) : whole),
        usual,
      ),
    ),
  );
}

/** A list that is only counted keeps the kind of items that it had. */
function changed(whole: Json, path: ValueRead['path'], value: Json): Json {
  const before = path.reduce<Json | undefined>(
    (part, key) => (Array.isArray(part) ? part[0] : isJsonObject(part) ? part[key] : undefined),
    whole,
  );
  const item = Array.isArray(before) && isJsonObject(before[0]) ? before[0] : undefined;
  return withPart(whole, path, item && Array.isArray(value) ? value.map(() => item) : value);
}

/** One from each list: first the firsts, then each single change, and then a bounded number more. */
export function combinationsOf<Item>(lists: Item[][]): Item[][] {
  const filled = lists.filter((list) => list.length > 0);
  const firsts = filled.flatMap((list) => list.slice(0, 1));
  const singles = filled.flatMap((list, at) => list.slice(1).map((item) => firsts.with(at, item)));
  const product = filled.reduce<Item[][]>(
    (heads, list) =>
      heads.flatMap((head) => list.map((item) => [...head, item])).slice(0, MOST_COMBINATIONS),
    [[]],
  );
  return distinct([firsts, ...singles, ...product]);
}
