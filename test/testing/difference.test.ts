import { expect, test } from 'vitest';
import { formatDifference } from '../../src/testing/report/difference.ts';

const plain = (expected: string, actual: string) =>
  formatDifference({ expected, actual }, { color: false });

test('one change in a long text is shown with the lines around it', () => {
  const rules = Array.from({ length: 20 }, (_, at) => `Rule ${at + 1} holds.`).join('\n');
  expect(plain(rules, rules.replace('9 holds', '9 is void'))).toMatchInlineSnapshot(`
    "- expected  + actual

      … 6 equal lines
      Rule 7 holds.
      Rule 8 holds.
    - Rule 9 holds.
             ^^^^^
    + Rule 9 is void.
             ^^^^^^^
      Rule 10 holds.
      Rule 11 holds.
      … 9 equal lines"
  `);
});

test('differences that have no look of their own are spelled out', () => {
  expect(plain('Hi', 'Hi ')).toContain('+ Hi␣');
  expect(plain('Hi', 'H\u200bi\x1b[2J')).toContain(String.raw`+ H\u{200b}i\x1b[2J`);
});
