import fc from 'fast-check';
import { expect, test } from 'vitest';
import { draftOf, edit, NO_HISTORY, recall, remember } from '../../src/tui/input/draft.ts';
import { finishKeys, readKeys, type KeyPress } from '../../src/tui/input/keys.ts';
import { draftLines } from '../../src/tui/view/draft-lines.ts';

const [LEFT, UP, DELETE, BACKSPACE] = ['\x1b[D', '\x1b[A', '\x1b[3~', '\x7f'];
const ctrl = (letter: string) => String.fromCharCode(letter.charCodeAt(0) - 96);

/** The draft after these pieces of input, with a bar for the cursor. */
function typed(...pieces: string[]) {
  const keys: KeyPress[] = [];
  let rest = '';
  for (const piece of pieces) {
    const read = readKeys(rest + piece);
    keys.push(...read.keys);
    rest = read.rest;
  }
  const { text, cursor } = keys.reduce(edit, draftOf(''));
  return `${text.slice(0, cursor)}|${text.slice(cursor)}`;
}

test.each([
  [`a👩‍👩‍👧${BACKSPACE}`, 'a|'],
  [`🇫🇷🇩🇪e\u0301${LEFT}${LEFT}${DELETE}`, '🇫🇷|e\u0301'],
  [`one, café\x1bb`, 'one, |café'],
  [`one two${ctrl('a')}\x1bf${ctrl('k')}`, 'one|'],
  [`cat a/b.txt ${ctrl('w')}`, 'cat |'],
  [`one\ntwo${ctrl('u')}`, 'one\n|'],
  [`one two${ctrl('w')}${ctrl('a')}${ctrl('y')}`, 'two|one '],
  [`日本語\nabcd${UP}`, '日本|語\nabcd'],
  [`\nab${UP}${ctrl('a')}${BACKSPACE}`, '|\nab'],
  ['a\x1b[15~\x1b[<0;1;1M\x00b', 'ab|'],
  ['\x1b[200~a\r\nb\x03\x1b[31m\rc\x1b[201~', 'a\nb\nc|'],
])('%j leaves %j', (input, draft) => {
  expect(typed(input)).toBe(draft);
});

test('keys mean the same wherever their bytes are split', () => {
  const input = `ab${LEFT}\x1b[200~x\ry\x1b[201~\x1b[1;5D${DELETE}`;
  fc.assert(
    fc.property(fc.nat(input.length), (at) => {
      expect(typed(input.slice(0, at), input.slice(at))).toBe('ax\n|b');
    }),
    { seed: 1 },
  );
});

test('an Escape that nothing follows is the Esc key', () => {
  expect(finishKeys(readKeys('\x1b').rest)).toEqual([{ name: 'escape' }]);
});

test('going back through the history and forward again keeps the unsent message', () => {
  const history = ['one', 'two', 'two'].reduce(remember, NO_HISTORY);
  const two = recall(history, 'unsent', 1)!;
  const one = recall(two.history, two.text, 1)!;
  expect([two.text, one.text]).toEqual(['two', 'one']);
  expect(recall(one.history, one.text, 1)).toBeUndefined();
  expect(recall(two.history, two.text, -1)!.text).toBe('unsent');
});

test('a long draft shows the rows around its cursor', () => {
  const draft = draftOf(`${'line\n'.repeat(10_000)}日本語 日本語`);
  expect(draftLines(draft, 8, 3)).toEqual({
    lines: ['line', '日本語 ', '日本語'],
    cursor: { x: 6, y: 2 },
  });
});
