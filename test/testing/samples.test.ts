import { describe, expect, test } from 'vitest';
import type { JsonSchema } from '../../src/json/json.ts';
import { validationError } from '../../src/json/validate.ts';
import { compileToRun } from '../../src/runtime/compile.ts';
import { standInsFor } from '../../src/testing/samples/results.ts';
import { sampleOf, wordsFor } from '../../src/testing/samples/sample.ts';
import { folderWith } from '../support/folder.ts';

describe('a sample', () => {
  test.each<JsonSchema>([
    { type: 'integer', minimum: 18, maximum: 20 },
    { type: 'integer', exclusiveMaximum: 0 },
    { type: 'number', exclusiveMinimum: 0, exclusiveMaximum: 1 },
    { type: 'integer', multipleOf: 25, minimum: 30 },
    { type: 'string', pattern: '^[A-Z]{2}-\\d{4}(-x)?$' },
    { type: 'string', minLength: 12, maxLength: 12 },
    { type: 'string', format: 'date-time' },
    { anyOf: [{ type: 'null' }, { enum: ['red', 'blue'] }] },
    { type: 'array', minItems: 2, items: { type: 'string', format: 'email' } },
    { type: 'object', properties: { paid: { type: 'boolean' } }, required: ['paid'] },
  ])('fits %j', (schema) => {
    for (const random of [undefined, () => 0.5, () => 0.99]) {
      expect(validationError(sampleOf(schema, random), schema)).toBeUndefined();
    }
  });

  test('is put in words that have one reading', () => {
    expect(wordsFor('10:30', { format: 'time' })).toBe('10:30 am');
    expect(wordsFor([true, 3])).toBe('yes and 3');
  });
});

test("a tool's stand-in has the parts that the steps read, through a loop too", async () => {
  const folder = folderWith({
    'tools.js': 'export function find() {}',
    'agents.yml': `
main:
  type: flow agent
  args: [line]
  steps:
    - call: find
    - if: find.status == "shipped"
      then:
        - for: line
          in: find.lines
          do:
            - bot: \${line.title}
`,
  });
  const { bot } = await compileToRun(folder, {});
  expect(standInsFor(bot).find).toEqual([
    { returns: { status: 'shipped', lines: [{ title: 'some title' }] } },
  ]);
});
