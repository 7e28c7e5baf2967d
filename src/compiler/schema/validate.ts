import type { ErrorObject } from 'ajv';
import type { Problem, Report } from '../../diagnostics/report.ts';
import { closest } from '../../diagnostics/suggest.ts';
import { isJsonObject, own, type Json, type JsonSchema } from '../../json/json.ts';
import { booleanOf, numberOf, toJson, type Mapping, type Node } from '../yaml/node.ts';
import { choicesOf, explain, keysOf, typesOf, unknownKey, type SchemaLocation } from './explain.ts';
import { SCHEMAS } from './schemas.ts';
import { validatorOf } from './validators.ts';

/** A schema file, or one of its definitions. */
export type SchemaName = 'config' | 'test' | `bot#/definitions/${string}`;

/** A fixed key can reveal errors in its value, so validation runs again, up to this many times. */
const ROUNDS = 6;

/**
 * Reports where a node fails its schema. It also fixes the node where the intent is clear,
 * so that a misspelt key gives one error, and not one more for everything that relied on it.
 */
export function validate(top: SchemaLocation, name: SchemaName, report: Report): void {
  const [file = name] = name.split('#');
  const check = validatorOf(name);
  if (!check) throw new Error(`There is no schema ${name}`);
  for (let round = 1; !check(toJson(top.node)); round++) {
    const faults = (check.errors ?? [])
      .filter(({ keyword }) => keyword !== 'if')
      .map((error) => ({ error, place: locationOf(top, error.instancePath) }));
    // Options that are not indented under their name would each be taken for another name.
    const crowded = faults.filter(({ error }) => error.keyword === 'maxProperties');
    const isCrowded = (path: string): boolean =>
      crowded.some(({ error }) => path.startsWith(`${error.instancePath}/`));
    const real = faults.filter(({ error }) => !isCrowded(error.instancePath));
    const left = real.filter(({ error, place }) => !fixNode(error, place, file, report));
    if (left.length < real.length && round < ROUNDS) continue;
    const resolve = (schema: Json | undefined): JsonSchema => resolveRef(schema, file);
    for (const { error, place } of left) report.error(explain(error, place, resolve));
    return;
  }
}

/** The keys that a definition of the bot's schema lists. */
export function keysOfDefinition(definition: string): string[] {
  return keysOf(resolveRef({ $ref: `#/definitions/${definition}` }, 'bot'));
}

/** Takes a key out of its mapping, or renames it to the one that was meant, and says so. */
export function fixKey(mapping: Mapping, key: string, known: string[], owner: string): Problem[] {
  const entry = mapping.entries.get(key);
  if (!entry) return [];
  const free = known.filter((each) => !mapping.entries.has(each));
  const meant = closest(key, free)?.name;
  mapping.entries.delete(key);
  if (meant !== undefined)
    mapping.entries.set(meant, { ...entry, key: { ...entry.key, text: meant } });
  return [unknownKey(entry.key, owner, free)];
}

function fixNode(error: ErrorObject, place: SchemaLocation, file: string, report: Report): boolean {
  const { node } = place;
  const schema: JsonSchema = error.parentSchema ?? {};
  if (error.keyword === 'additionalProperties' && node.kind === 'mapping') {
    const key = String(error.params.additionalProperty);
    // A config may hold keys for other programs that read it.
    const say = file === 'config' ? report.warning : report.error;
    const misplaced = besideItsParent(node, key, schema, file);
    for (const problem of fixKey(node, key, keysOf(schema), place.name)) {
      say(misplaced && !problem.fix ? { ...problem, remedy: misplaced } : problem);
    }
    return true;
  }
  if (node.kind !== 'scalar' || node.value === null) return false;
  const types = error.keyword === 'type' ? typesOf(schema) : [];
  const readings = [
    types.includes('string') ? node.text : undefined,
    types.includes('boolean') ? booleanOf(node) : undefined,
    types.includes('number') || types.includes('integer') ? numberOf(node) : undefined,
    choicesOf(schema).find((choice) => choice === node.text.toLowerCase()),
  ];
  const value = readings.find((reading) => reading !== undefined && reading !== node.value);
  if (value !== undefined) node.value = value;
  // Readers go by the text, so a known word must have the schema's spelling there too.
  if (typeof value === 'string') node.text = value;
  return value !== undefined;
}

/** The remedy for a key that belongs one level down, under one of the keys beside it. */
function besideItsParent(
  { entries }: Mapping,
  key: string,
  { properties }: JsonSchema,
  file: string,
): string | undefined {
  for (const [name, { value }] of entries) {
    const parent = resolveRef(isJsonObject(properties) ? own(properties, name) : undefined, file);
    if (!keysOf(parent).includes(key)) continue;
    const [main] = keysOf(parent);
    if (value.kind === 'mapping' || main === key) return `indent it under "${name}"`;
    return `it belongs under "${name}", like this:\n${name}: { ${main}: ..., ${key}: ... }`;
  }
  return undefined;
}

function locationOf(top: SchemaLocation, pointer: string): SchemaLocation {
  return pointer
    .split('/')
    .slice(1)
    .map((part) => part.replaceAll('~1', '/').replaceAll('~0', '~'))
    .reduce((place, part): SchemaLocation => {
      const { node, name } = place;
      const entry = node.kind === 'mapping' ? node.entries.get(part) : undefined;
      if (entry) return { node: entry.value, key: entry.key, name: `"${part}"` };
      const item: Node | undefined = node.kind === 'list' ? node.items[Number(part)] : undefined;
      if (!item) return place;
      return {
        node: item,
        name: /^"(steps|then|else)"$/.test(name) ? 'a step' : `an item of ${name}`,
      };
    }, top);
}

/** The schema that a `$ref` leads to, or else the schema itself. */
function resolveRef(schema: Json | undefined, file: string): JsonSchema {
  if (!isJsonObject(schema)) return {};
  if (typeof schema.$ref !== 'string') return schema;
  const target = schema.$ref
    .split('/')
    .slice(1)
    .reduce<Json | undefined>(
      (at, key) => (isJsonObject(at) ? own(at, key) : undefined),
      SCHEMAS[file],
    );
  return resolveRef(target, file);
}
