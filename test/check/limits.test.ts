import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { BOUNDS } from '../../src/compiler/bounds.ts';
import { diagnosticsOf } from './findings.ts';

const bot = (step: string) => `main:\n  args: [a]\n  steps:\n    - user\n    - ${step}\n`;
const when = (condition: string) => bot(`if: ${condition}\n      then: [bot: Hi]`);
const list = (item: string, count: number) => `[${Array(count).fill(item).join(', ')}]`;
const nest = (open: string, inner: string, close: string, depth: number) =>
  open.repeat(depth) + inner + close.repeat(depth);

const aliased = (value: string, count: number) => `x: &x ${value}\ny: ${list('*x', count)}\n`;

test.each([
  ['fileBytes', 'too-large', bot(`bot: ${'a'.repeat(BOUNDS.fileBytes)}`)],
  ['yamlDepth', 'too-deep', `main: ${nest('[', 'a', ']', BOUNDS.yamlDepth + 1)}`],
  ['aliasedValues', 'too-large', aliased(list('a', BOUNDS.aliasedValues / 100), 101)],
  ['aliasedCharacters', 'too-large', aliased('a'.repeat(BOUNDS.aliasedCharacters / 100), 101)],
  ['nesting of brackets', 'bad-expression', when(nest('(', 'a', ')', BOUNDS.nesting + 1))],
  [
    'nesting of blocks',
    'too-deep',
    `main:\n  type: llm agent\n  args: [a]\n  prompt: "${nest('{{#if a}}', 'x', '{{/if}}', BOUNDS.nesting + 1)}"`,
  ],
  ['terms', 'bad-expression', when(`a${' or a'.repeat(BOUNDS.terms)}`)],
  ['shortText', 'bad-pattern', when(`re.match("${'a'.repeat(BOUNDS.shortText + 1)}", a)`)],
])('input past the limit on %s is refused as %s', async (_, code, yaml) => {
  expect(await diagnosticsOf(yaml)).toContainEqual(
    expect.objectContaining({ severity: 'error', code }),
  );
});

test('a template with too many different partials is refused', async () => {
  const names = Array.from({ length: BOUNDS.terms + 1 }, (_, index) => `p${index}`);
  const prompt = names.map((name) => `{{> ${name}}}`).join(' ');
  const files = Object.fromEntries(names.map((name) => [`prompts/${name}.md`, 'Hi']));
  const found = await diagnosticsOf(`main:\n  type: llm agent\n  prompt: "${prompt}"`, files);
  expect(found.map(({ code }) => code)).toContain('too-deep');
});

test('a file of tools that is too long is refused', async () => {
  const found = await diagnosticsOf(bot('bot: Hi'), { 'tools.py': '#'.repeat(2_000_001) });
  expect(found.map(({ code }) => code)).toContain('unreadable-tools');
});

test.each(Object.entries(BOUNDS))('the docs state the limit on %s', (_, limit) => {
  const limits = readFileSync('docs/check.md', 'utf8').split('## Limits')[1];
  expect(limits).toContain(` ${limit.toLocaleString('en')} `);
});
