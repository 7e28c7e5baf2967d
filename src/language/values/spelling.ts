const KEYBOARD = ['qwertyuiop', 'asdfghjkl', 'zxcvbnm'];

/**
 * Whether a word is another with one slip of the fingers. Edit distance alone would take "Ireland"
 * for "Iceland" and "back" for "black". So the first letter and the ending must stand, and a slip
 * that often makes another word counts only in a long one.
 */
export function isMisspelling(typed: string, word: string): boolean {
  const extra = typed.length - word.length;
  if (Math.abs(extra) > 1 || word.length < 5 || typed[0] !== word[0]) return false;
  if (typed === word || /\d/.test(typed + word)) return false;

  let at = 1;
  while (typed[at] === word[at]) at++;
  if (extra !== 0) {
    const [longer, shorter] = extra > 0 ? [typed, word] : [word, typed];
    if (longer.slice(at + 1) !== shorter.slice(at)) return false;
    const isDoubled = longer[at] === longer[at - 1];
    return isDoubled || word.length >= (at === shorter.length ? 8 : 6);
  }
  const [wrong, right] = [typed.charAt(at), word.charAt(at)];
  if (typed.slice(at + 1) === word.slice(at + 1))
    return word.length >= 7 && at < word.length - 1 && areConfused(wrong, right);
  return typed.slice(at) === word.charAt(at + 1) + right + word.slice(at + 2);
}

/** Whether one letter is added, lost, changed or swapped with the next. The first must stand. */
export function isOneEditFrom(typed: string, word: string): boolean {
  if (typed === word || typed[0] !== word[0] || Math.abs(typed.length - word.length) > 1)
    return false;
  let at = 1;
  while (typed[at] === word[at]) at++;
  const [rest, expected] = [typed.slice(at), word.slice(at)];
  const swapped = rest.charAt(1) + rest.charAt(0) + rest.slice(2);
  return (
    [rest.slice(1), swapped].includes(expected) || [rest, rest.slice(1)].includes(expected.slice(1))
  );
}

/** Two vowels, or two keys that touch. */
function areConfused(one: string, other: string): boolean {
  if (/^[aeiouy]{2}$/.test(one + other)) return true;
  const [from, to] = [one, other].map((letter) => {
    const row = KEYBOARD.findIndex((keys) => keys.includes(letter));
    return { row, column: (KEYBOARD[row]?.indexOf(letter) ?? NaN) + row / 2 };
  });
  return (
    !!from && !!to && Math.abs(from.row - to.row) <= 1 && Math.abs(from.column - to.column) <= 1
  );
}
