import { isJsonObject, own, type Json } from '../../json/json.ts';
import type { CompiledBot } from '../../program/bot.ts';
import type { Setup } from '../format/test.ts';
import { isGuardrail } from '../stand-ins.ts';
import { readsOf, type ValueRead } from './reads.ts';
import { sampleOf } from './sample.ts';

/** Keys of a call's result that hold its status, and are not part of the returned value. */
const OUTCOMES = new Set<unknown>(['success', 'error', 'declined']);

/** For each tool that runs code, a success with all the parts that the bot's steps read. */
export function standInsFor(bot: CompiledBot): Setup['tools'] {
  const reads = readsOf(bot);
  return Object.fromEntries(
    [...bot.tools.values()]
      .filter(({ origin }) => origin.kind !== 'agent')
      .map(({ name, outputs = [] }) => {
        if (isGuardrail(bot, name)) return [name, [{ returns: true }]];
        const source = `tool:${name}`;
        const declared = outputs.map((key) => ({ source, path: [key], values: [] }));
        return [name, [{ returns: valueFor([...declared, ...partsRead(reads, source)]) ?? 'ok' }]];
      }),
  );
}

/** What is read of the value that a call returns, with paths from that value. */
export function partsRead(reads: ValueRead[], source: string): ValueRead[] {
  return reads
    .filter((read) => read.source === source && !OUTCOMES.has(read.path[0]))
    .map((read) => (read.path[0] === 'result' ? { ...read, path: read.path.slice(1) } : read));
}

/** A value with something at each of these paths. If a step tests for a value there, that one is used. */
export function valueFor(reads: ValueRead[]): Json | undefined {
  const weightOf = ({ values, schema }: ValueRead): number =>
    values.some((value) => value !== null) ? 2 : Number(schema !== undefined);
  return reads
    .toSorted((a, b) => a.path.length - b.path.length || weightOf(a) - weightOf(b))
    .reduce<Json | undefined>((whole, { path, values, schema }) => {
      const key = path.findLast((each) => typeof each === 'string') ?? 'result';
      const plain = schema ? sampleOf(schema) : `some ${key}`;
      return withPart(whole, path, values.find((value) => value !== null) ?? plain);
    }, undefined);
}

export function withPart(whole: Json | undefined, path: ValueRead['path'], part: Json): Json {
  const [key, ...rest] = path;
  if (key === undefined) return part;
  if (typeof key === 'number') {
    const [first, ...others] = Array.isArray(whole) ? whole : [];
    return [withPart(first, rest, part), ...others];
  }
  const fields = isJsonObject(whole) ? whole : {};
  return { ...fields, [key]: withPart(own(fields, key), rest, part) };
}
