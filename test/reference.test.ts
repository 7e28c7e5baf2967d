import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { reference } from '../scripts/reference.js';

test('docs/reference.md is what the schemas say', () => {
  expect(readFileSync('docs/reference.md', 'utf8'), 'run `npm run docs`').toBe(reference());
});
