import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { isJsonObject, type Json, type JsonObject } from '../../src/json/json.ts';
import { PHRASES } from '../../src/language/en/phrases.ts';
import { compiled } from './support.ts';

const schemaOf = (name: string) => JSON.parse(readFileSync(`schemas/${name}.schema.json`, 'utf8'));

const editor = () =>
  new Ajv({ strictTypes: false }).addSchema(schemaOf('config'), 'config.schema.json');

/** A key that takes its examples from the schema that it refers to. */
const isBorrowed = (schema: JsonObject) => !schema.examples && Boolean(schema.$ref ?? schema.else);

/** Each key that a schema describes in place, by its pointer. */
function keysIn(schema: Json, pointer = '#'): [string, JsonObject][] {
  if (!isJsonObject(schema)) return [];
  const isKey = /\/(properties|definitions)\/[^/]+$/.test(pointer) && !isBorrowed(schema);
  const inner = Object.entries(schema)
    .filter(([name]) => name !== 'if' || pointer.endsWith('/properties'))
    .flatMap(([name, value]) => keysIn(value, `${pointer}/${encodeURIComponent(name)}`));
  return isKey ? [[pointer, schema], ...inner] : inner;
}

test.each(['bot', 'config', 'test'])(
  'each key of the %s schema has a description, and examples that fit',
  (name) => {
    const ajv = editor().addSchema(schemaOf(name), name);
    const keys = keysIn(schemaOf(name));
    expect(keys.length).toBeGreaterThan(15);
    for (const [pointer, { description, examples }] of keys) {
      expect(description, pointer).toMatch(/\.$/);
      if (/^#\/definitions\/(settings|agent)$/.test(pointer)) continue;
      expect(examples, pointer).not.toHaveLength(0);
      for (const example of examples as Json[])
        expect(ajv.validate(name + pointer, example), pointer).toBe(true);
    }
  },
);

test('an editor that has the schema agrees with the loader', async () => {
  const yaml = `
x-model: &small { name: echo }
limits: { seconds: 5 }
tools: { type: LLM_Agent, prompt: Help., model: *small }
desk: { type: ensemble agent, contains: [tools], exit: default }
main:
  steps: [user, { if: the user claims "hi", then: [call: desk], else: [next: bye] }]
  bye: [bot: Bye]`;
  await compiled({ yaml });
  const isValid = editor().compile(schemaOf('bot'));
  expect(isValid(parse(yaml))).toBe(true);
  for (const [right, wrong] of [
    ['prompt', 'promt'],
    ['bot:', 'bto:'],
    ['LLM_', 'LMM_'],
    ['5', 'five'],
  ]) {
    expect(isValid(parse(yaml.replace(right!, wrong!))), wrong).toBe(false);
  }
});

test("the schema lists the runtime's phrases, each with its wording", () => {
  const { properties } = schemaOf('bot').definitions.phrases;
  const listed = Object.keys(properties).map((name) => [name, properties[name].examples[0]]);
  expect(Object.fromEntries(listed)).toEqual(PHRASES);
});
