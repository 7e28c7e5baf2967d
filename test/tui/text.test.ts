import fc from 'fast-check';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { markdownLines } from '../../src/terminal/markdown.ts';
import { escapeInvisible, printable, printableJson } from '../../src/terminal/printable.ts';
import { valueText } from '../../src/terminal/value.ts';
import { breakLine } from '../../src/terminal/wrap.ts';

const CONTROL = /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/u;
const textOf = (...pieces: string[]) =>
  fc.array(fc.constantFrom(...pieces), { size: 'medium' }).map((chosen) => chosen.join(''));
const awkward = textOf(
  ...['\x1b', '[', ']', '2J', '\x07', '\x9b', '\r', '\u202e', '&#27;', '&#x202e;', '\\', '\t'],
  ...['\n', '\n\n', ' ', 'word', '日本', '👍', '*', '**', '`', '```', '- ', '1. ', '> ', '# '],
  ...['|a|b|\n|-|-|\n', '|', '](', ')', '<', '>', 'https://example.com/'],
);

test('Markdown is laid out by blocks', () => {
  const source = [
    '## Stock',
    'We have **two** kinds, see [the list](https://example.com) &amp; `<b>`.',
    '9. green\n   - [x] loose\n10. black',
    '> Steep it\n> briefly.',
    '```py\nif tea:\n    pour()\n```',
    '| tea | price |\n| - | -: |\n| 緑茶 | 4 |',
  ];
  expect(markdownLines(source.join('\n\n'), 40).join('\n')).toMatchInlineSnapshot(`
    "Stock

    We have two kinds, see the list
    (https://example.com) & <b>.

     9. green
        [x] loose
    10. black

    │ Steep it
    │ briefly.

      py
      if tea:
          pour()

    ╭──────┬───────╮
    │ tea  │ price │
    ├──────┼───────┤
    │ 緑茶 │     4 │
    ╰──────┴───────╯"
  `);
});

test('a table too wide for the terminal becomes records', () => {
  const table = '| name | colour | country |\n|-|-|-|\n| Sencha | green | Japan |';
  expect(markdownLines(table, 20)).toEqual(['name: Sencha', 'colour: green', 'country: Japan']);
});

test('any Markdown fits the width, and holds no control character', () => {
  fc.assert(
    fc.property(awkward, fc.integer({ min: 14, max: 60 }), (source, width) => {
      for (const line of markdownLines(source, width)) {
        expect(line).not.toMatch(CONTROL);
        expect(line).not.toMatch(/[\n\t]/);
        expect(stringWidth(line)).toBeLessThanOrEqual(width);
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('no way of showing text lets a control character through', () => {
  fc.assert(
    fc.property(awkward, (text) => {
      expect(printable(text) + escapeInvisible(text) + printableJson(text)).not.toMatch(CONTROL);
      expect(JSON.parse(printableJson(text))).toBe(text);
    }),
    { seed: 1 },
  );
});

test('an escape sequence goes whole, and one that never ends hides nothing', () => {
  expect(printable('\x1b[1;31mred\x1b]8;;https://example.com\x1b\\ link\x1b[3')).toBe('red link');
  expect(printable('\x1b]0;the rest\nof the reply')).toBe('0;the rest\nof the reply');
});

test('a confirmation spells out what would be unseen', () => {
  expect(escapeInvisible('ls\r\x1b[Krm\u200b x')).toBe(String.raw`ls\x0d\x1b[Krm\u{200b} x`);
});

test('breaking a line loses nothing and splits no grapheme', () => {
  const family = '👩‍👩‍👧';
  expect(breakLine(family.repeat(100), 5)).toEqual(Array(50).fill(family.repeat(2)));
});

test("a command's exit code comes before its output, which keeps its lines", () => {
  const result = { stdout: '\x1b[34mdocs\x1b[0m\nsrc\n', stderr: '', exit_code: 2 };
  expect(valueText(result)).toBe('exit_code: 2\nstdout:\n  docs\n  src');
});
