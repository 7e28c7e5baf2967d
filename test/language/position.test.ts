import { expect, test } from 'vitest';
import { positionIn } from '../../src/language/en/choices.ts';

test.each([
  ['2', 1],
  ['２', 1],
  ['one', 0],
  ['2nd', 1],
  ['Option 2', 1],
  ["I'll take the second one", 1],
  ['the last one, please', 2],
  ['second to last', 1],
  ['not the second one', undefined],
  ['4', undefined],
  ['0', undefined],
  ['2.5', undefined],
  ['that one', undefined],
  ['one second', undefined],
  ['2 tickets', undefined],
])('among three buttons, %j chooses %j', (text, expected) => {
  expect(positionIn(text, ['Tea', 'Coffee', 'Milk'])).toBe(expected);
});
