import { expect, test } from 'vitest';
import { show } from '../../src/json/show.ts';
import type { Json } from '../../src/json/json.ts';
import { folderWith } from '../support/folder.ts';
import { compiled, print } from './support.ts';

/** Fills a prompt. `values` holds what each binding evaluates to, by its printed form. */
async function fill(
  prompt: string,
  values: Record<string, Json>,
  partials: Record<string, string> = {},
) {
  const args = ['a', 'b', 'items', 'claim number', 'log', '__proto__'];
  const definition = {
    main: { type: 'llm agent', prompt, args },
    shop: { type: 'flow agent', args: ['city', 'zip'], steps: ['user'] },
  };
  const agent = (await compiled({ definition, folder: folderWith(partials) }, 'bank')).agents.get(
    'main',
  );
  if (agent?.type !== 'llm' || agent.prompt.kind !== 'handlebars') throw new Error('no template');
  const { bindings, render } = agent.prompt;
  expect(new Set(bindings.map(([, value]) => print(value)))).toEqual(new Set(Object.keys(values)));
  const given = Object.fromEntries(bindings.map(([name, value]) => [name, values[print(value)]!]));
  return render(given, { show, format: () => null });
}

test('values print as they do in ${...}, with no escaping', async () => {
  const values = { '$main.a': 0.1 + 0.2, '$main.b': 2, '$main.items': ['<b>', null, { k: 1 }] };
  expect(await fill('{{a}}{{b}} ${{b}} {{items}}', values)).toBe('0.32 $2 <b>, , {"k":1}');
});

test('a value is never evaluated again', async () => {
  const values = { '$main.a': '{{b}} ${b} {{> secret}}' };
  expect(await fill('{{a}}|${a}', values)).toBe('{{b}} ${b} {{> secret}}|{{b}} ${b} {{> secret}}');
});

test('${...} works in blocks and beside braces, and both kinds can be escaped', async () => {
  const prompt = '{{#each items}}{"n": ${a + 1}}{{/each}} \\${a} \\{{a}}';
  expect(await fill(prompt, { '$main.items': [0], '($main.a + 1)': 5 })).toBe(
    '{"n": 5} ${a} {{a}}',
  );
});

test('it reads agents, tools, the input, and names of every kind', async () => {
  const prompt =
    '{{#with shop}}{{zip}}{{/with}} {{shop.city}} {{bank.card.last}} {{_user_input}} {{claim number}} {{log}} {{__proto__}}';
  const text = await fill(prompt, {
    '{city: $shop.city, zip: $shop.zip}': { city: 'Rome', zip: '00100' },
    '$shop.city': 'Rome',
    '<tool:bank>["card"]': { last: 42 },
    input: 'hi',
    '$main.claim number': 7,
    '$main.log': 'L',
    '$main.__proto__': 'P',
  });
  expect(text).toBe('00100 Rome 42 hi 7 L P');
});

test('blocks have their own names, and reach outward', async () => {
  const prompt = `{{#each items as |item|}}
  {{@index}} {{name}} \${item.name} {{../a}} {{@root.a}} {{lookup item "name"}}
{{else}}
  none
{{/each}}
{{#if b}}B{{else if a}}A{{/if}}`;
  const values = { '$main.items': [{ name: 'x' }], '$main.a': 1, '$main.b': null };
  expect(await fill(prompt, values)).toBe('  0 x x 1 1 x\nA');
});

test('prototypes are out of reach', async () => {
  const prompt = '[{{a.constructor}}{{a.__proto__}}{{lookup a "toString"}}] {{a.length}}';
  expect(await fill(prompt, { '$main.a': [1] })).toBe('[] 1');
});

test('partials take parameters, nest, and hold ${...}', async () => {
  const partials = {
    'prompts/greet.md': 'Be {{tone}} to ${who}. {{> parts/sign}}',
    'prompts/parts/sign.hbs': '{{tone}} ${b * 2} {{a}}',
  };
  const text = await fill(
    '{{> greet tone="kind" who=a}}',
    { '$main.a': 'Ann', '($main.b * 2)': 4 },
    partials,
  );
  expect(text).toBe('Be kind to Ann. kind 4 Ann');
});

test('a partial may recurse over data, and stops at a bound when the data never ends it', async () => {
  const partials = {
    'prompts/tree.md': '{{name}}({{#each kids}}{{> tree}}{{/each}})',
    'prompts/twice.md': '.{{#if a}}{{> twice}}{{> twice}}{{/if}}',
  };
  const tree = { name: 'a', kids: [{ name: 'b', kids: [{ name: 'c' }] }] };
  expect(await fill('{{> tree a}}', { '$main.a': tree }, partials)).toBe('a(b(c()))');
  expect(await fill('{{> twice}}', { '$main.a': true }, partials)).toHaveLength(10_000);
});
