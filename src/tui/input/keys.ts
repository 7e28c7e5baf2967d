import { printable } from '../../terminal/printable.ts';

const ESC = '\x1b';
const PASTE_START = `${ESC}[200~`;
const PASTE_END = `${ESC}[201~`;

/** What each key asks for, and the bytes that terminals send for it. `^[` is Escape. */
const BINDINGS = [
  ['enter', '\r', '^[OM'],
  ['newline', '\n', '^[\r', '^[[13;2u', '^[[27;2;13~'],
  ['escape', '^[', '^[[27u'],
  ['tab', '\t'],
  ['back-tab', '^[[Z'],
  ['up', '^[[A', '^[OA', '\x10'],
  ['down', '^[[B', '^[OB', '\x0e'],
  ['left', '^[[D', '^[OD', '\x02'],
  ['right', '^[[C', '^[OC', '\x06'],
  ['word-left', '^[b', '^[[1;5D', '^[[1;3D', '^[^[[D'],
  ['word-right', '^[f', '^[[1;5C', '^[[1;3C', '^[^[[C'],
  ['home', '\x01', '^[[H', '^[OH', '^[[1~', '^[[7~'],
  ['end', '\x05', '^[[F', '^[OF', '^[[4~', '^[[8~'],
  ['backspace', '\x7f', '\b'],
  ['delete', '^[[3~'],
  ['cut-to-space', '\x17'],
  ['cut-word-left', '^[\x7f', '^[\b'],
  ['cut-word-right', '^[d', '^[[3;5~', '^[[3;3~'],
  ['cut-to-home', '\x15'],
  ['cut-to-end', '\x0b'],
  ['yank', '\x19'],
  ['unfold', '\x0f'],
  ['redraw', '\x0c'],
  ['suspend', '\x1a'],
  ['ctrl-c', '\x03'],
  ['ctrl-d', '\x04'],
] as const;

export type KeyName = (typeof BINDINGS)[number][0];

export type KeyPress = { name: KeyName } | { name: 'text' | 'paste'; text: string };

const NAMES = new Map<string, KeyName>(
  BINDINGS.flatMap(([name, ...sequences]) =>
    sequences.map((sequence) => [sequence.replaceAll('^[', ESC), name] as const),
  ),
);

const TEXT = /^\P{Cc}+/u;
const UNFINISHED = new RegExp(String.raw`^${ESC}{1,2}(?:\[[0-?]*[ -/]*|O)?$`);
const SEQUENCE = new RegExp(
  String.raw`^(?:${ESC}{1,2}(?:\[[0-?]*[ -/]*[@-~]|O[@-~])|${ESC}[^${ESC}]|[^])`,
  'u',
);

/**
 * Reads keys from a terminal's input. `rest` is a sequence or a paste that has not ended, to be put
 * before the next input. Ink's own reader can't tell Backspace from Delete, nor a paste from typing.
 */
export function readKeys(input: string): { keys: KeyPress[]; rest: string } {
  const keys: KeyPress[] = [];
  let rest = input;
  while (rest !== '' && !UNFINISHED.test(rest)) {
    const text = TEXT.exec(rest)?.[0];
    if (text !== undefined) {
      keys.push({ name: 'text', text: printable(text) });
      rest = rest.slice(text.length);
    } else if (isPaste(rest)) {
      const end = rest.indexOf(PASTE_END);
      if (end < 0) break;
      keys.push({ name: 'paste', text: printable(rest.slice(PASTE_START.length, end)) });
      rest = rest.slice(end + PASTE_END.length);
    } else {
      const sequence = SEQUENCE.exec(rest)?.[0] ?? rest;
      const name = NAMES.get(sequence);
      if (name) keys.push({ name });
      rest = rest.slice(sequence.length);
    }
  }
  return { keys, rest };
}

export function isPaste(rest: string): boolean {
  return rest.startsWith(PASTE_START);
}

/** Reads an unfinished `rest`, once no more of it can come. */
export function finishKeys(rest: string): KeyPress[] {
  if (isPaste(rest)) return readKeys(rest + PASTE_END).keys;
  return rest.endsWith(ESC) ? [{ name: 'escape' }] : [];
}
