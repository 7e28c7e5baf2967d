import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compileBot } from '../../src/compiler/compile.ts';
import type { Diagnostic } from '../../src/diagnostics/diagnostic.ts';
import { formatDiagnostic } from '../../src/diagnostics/format.ts';
import { codesOf, compiled } from './support.ts';

const fixtures = 'test/compiler/fixtures';
const names = readdirSync(fixtures);

test.each(names)('the wrong bot "%s" gets the output that lies beside it', async (name) => {
  const { diagnostics, texts } = await compileBot(join(fixtures, name));
  const frames = diagnostics.map((each) =>
    formatDiagnostic(each, texts.get(each.span.file), { color: false }),
  );
  await expect(`${frames.join('\n\n')}\n`).toMatchFileSnapshot(`fixtures/${name}/output.txt`);
});

test('the fixes of a bot full of slips make it a correct one', async () => {
  const yaml = `
main:
  typ: flow agent
  args: [amount]
  steps:
    - label: again
    - bto: "Say \\"when\\": \${amuont}"
    - bot: Choose: one or {{amount}}
    - if: amount = 3
      then:
        - next: 'agian'
`;
  const lines = yaml.split('\n');
  for (const { fix } of (await compileBot({ yaml })).diagnostics.reverse()) {
    const { span, text } = fix!;
    const line = lines[span.line - 1]!;
    lines[span.line - 1] = line.slice(0, span.column - 1) + text + line.slice(span.endColumn - 1);
  }
  const bot = await compiled({ yaml: lines.join('\n') });
  expect(bot.agents.get('main')!.program).toHaveLength(5);
});

test('a name between two others is suggested but not fixed', async () => {
  const yaml = 'main:\n  args: [card1, card2]\n  steps:\n    - bot: ${card3}';
  const [diagnostic] = (await compileBot({ yaml })).diagnostics;
  expect(diagnostic).toMatchObject({ remedy: 'did you mean "card1"?' });
  expect(diagnostic!.fix).toBeUndefined();
});

const say = (text: string) => ({ definition: { main: { steps: [{ bot: text }] } } });
const laughs = Array.from(
  { length: 20 },
  (_, n) => `x-${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`,
);

test.each([
  ['a large file', { yaml: `# ${'x'.repeat(3_000_000)}` }, 'too-large'],
  ['nested brackets', { yaml: `a: ${'['.repeat(500_000)}` }, 'too-deep'],
  ['nested dashes', { yaml: `${'- '.repeat(200)}a` }, 'too-deep'],
  ['aliases of aliases', { yaml: ['x-0: &a0 [ha]', ...laughs].join('\n') }, 'too-large'],
  ['an alias inside its own anchor', { yaml: 'main: &a\n  steps: [*a]' }, 'unknown-anchor'],
  ['a tag', { yaml: 'main:\n  steps: !!omap\n    - bot: Hello' }, 'yaml-syntax'],
  ['a deep expression', say(`\${${'('.repeat(99)}1${')'.repeat(99)}}`), 'bad-expression'],
  ['a long expression', say(`\${${'1+'.repeat(2000)}1}`), 'bad-expression'],
  ['a deep template', say('{{#if 1}}'.repeat(50_000)), 'too-deep'],
])('%s is refused', async (_, source, code) => {
  expect(await codesOf(source)).toEqual([`error ${code}`]);
});

test('no damage to a bot makes the loader throw, or point outside the file', async () => {
  const texts = names.map((name) => readFileSync(join(fixtures, name, 'agents.yml'), 'utf8'));
  const signs = ['', ...':-#"\'{}[]&*!|>\t\n \\$.', '{{', '${', '<<: ', '? ', '---\n'];
  const edit = fc.tuple(fc.nat(2000), fc.nat(12), fc.constantFrom(...signs));
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...texts),
      fc.array(edit, { maxLength: 3 }),
      async (text, edits) => {
        const yaml = edits.reduce((damaged, [place, length, sign]) => {
          const at = place % (damaged.length + 1);
          return damaged.slice(0, at) + sign + damaged.slice(at + length);
        }, text);
        const lines = yaml.split('\n');
        for (const { span, remedy } of (await compileBot({ yaml })).diagnostics) {
          expect(span.column).toBeGreaterThan(0);
          expect(span.column).toBeLessThanOrEqual(lines[span.line - 1]!.length + 1);
          expect(remedy).not.toBe('');
        }
      },
    ),
    { seed: 1, numRuns: 150 },
  );
});

function frameOf(line: string, word: string, color = false) {
  const column = line.indexOf(word) + 1;
  const span = { file: 'a.yml', line: 1, column, endLine: 1, endColumn: column + word.length };
  const diagnostic: Diagnostic = {
    severity: 'error',
    code: 'x',
    message: word,
    span,
    remedy: 'here',
  };
  return formatDiagnostic(diagnostic, line, { color });
}

test('carets stand under wide characters and after tabs', () => {
  expect(frameOf('\t你好 名前!', '名前').split('\n').slice(3)).toEqual([
    '1 |     你好 名前!',
    '  |          ^^^^ here',
  ]);
});

test('a long line is cut around the fault', () => {
  const [, , , line, carets] = frameOf(`${'a'.repeat(900)} word ${'b'.repeat(900)}`, 'word').split(
    '\n',
  );
  expect(line).toMatch(/^1 \| …a+ word b+…$/);
  expect(line).toHaveLength(104);
  expect(carets!.indexOf('^')).toBe(line!.indexOf('word'));
});

test("a file's control characters never reach the terminal, and colour does only on request", () => {
  const frame = frameOf('say \u001b[2J\u009b\u202e now', '\u001b[2J');
  expect(frame).toContain('1 | say ␛[2J\ufffd\ufffd now');
  expect(frame.replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
  expect(frameOf('say it', 'it', true)).toContain('\u001b[1;31m^^ here');
});
