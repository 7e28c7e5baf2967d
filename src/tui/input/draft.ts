import { graphemes, widthOf } from '../../terminal/wrap.ts';
import type { KeyPress } from './keys.ts';

/** A message that is being written. `cursor` is an offset in `text`, between two graphemes. */
export interface InputDraft {
  text: string;
  cursor: number;
  /** What was last cut, for Ctrl-Y. */
  cut: string;
}

const WORD = /[\p{L}\p{N}\p{M}_]/u;
const NOT_SPACE = /\S/;
const MAX_GRAPHEME_LENGTH = 256;
const segmenter = new Intl.Segmenter();

export function draftOf(text: string, cut = ''): InputDraft {
  return { text, cursor: text.length, cut };
}

/** The draft after a key. A key that does not edit returns the same object. */
export function edit(draft: InputDraft, key: KeyPress): InputDraft {
  const { text, cursor } = draft;
  switch (key.name) {
    case 'text':
    case 'paste':
      return insert(draft, key.text);
    case 'newline':
      return insert(draft, '\n');
    case 'yank':
      return insert(draft, draft.cut);
    case 'left':
      return { ...draft, cursor: before(text, cursor) };
    case 'right':
      return { ...draft, cursor: after(text, cursor) };
    case 'word-left':
      return { ...draft, cursor: wordStart(text, cursor, WORD) };
    case 'word-right':
      return { ...draft, cursor: wordEnd(text, cursor) };
    case 'home':
      return { ...draft, cursor: lineStart(text, cursor) };
    case 'end':
      return { ...draft, cursor: lineEnd(text, cursor) };
    case 'up':
      return toLine(draft, lineStart(text, cursor) - 1);
    case 'down':
      return toLine(draft, lineEnd(text, cursor) + 1);
    case 'backspace':
      return { ...cut(draft, before(text, cursor), cursor), cut: draft.cut };
    case 'delete':
    case 'ctrl-d':
      return { ...cut(draft, cursor, after(text, cursor)), cut: draft.cut };
    case 'cut-to-space':
      return cut(draft, wordStart(text, cursor, NOT_SPACE), cursor);
    case 'cut-word-left':
      return cut(draft, wordStart(text, cursor, WORD), cursor);
    case 'cut-word-right':
      return cut(draft, cursor, wordEnd(text, cursor));
    case 'cut-to-home':
      return cut(draft, Math.min(lineStart(text, cursor), before(text, cursor)), cursor);
    case 'cut-to-end':
      return cut(draft, cursor, Math.max(lineEnd(text, cursor), after(text, cursor)));
    default:
      return draft;
  }
}

export function lineStart(text: string, at: number): number {
  return at <= 0 ? 0 : text.lastIndexOf('\n', at - 1) + 1;
}

function lineEnd(text: string, at: number): number {
  const end = text.indexOf('\n', at);
  return end < 0 ? text.length : end;
}

function insert(draft: InputDraft, added: string): InputDraft {
  const { text, cursor } = draft;
  return {
    ...draft,
    text: text.slice(0, cursor) + added + text.slice(cursor),
    cursor: cursor + added.length,
  };
}

function cut(draft: InputDraft, from: number, to: number): InputDraft {
  const { text } = draft;
  if (from === to) return draft;
  return { text: text.slice(0, from) + text.slice(to), cursor: from, cut: text.slice(from, to) };
}

function before(text: string, at: number): number {
  const near = text.slice(Math.max(at - MAX_GRAPHEME_LENGTH, 0), at);
  return at - (segmenter.segment(near).containing(near.length - 1)?.segment.length ?? 0);
}

function after(text: string, at: number): number {
  return (
    at +
    (segmenter.segment(text.slice(at, at + MAX_GRAPHEME_LENGTH)).containing(0)?.segment.length ?? 0)
  );
}

function wordStart(text: string, from: number, word: RegExp): number {
  let at = from;
  for (const inWord of [false, true]) {
    while (at > 0 && word.test(text.slice(before(text, at), at)) === inWord) at = before(text, at);
  }
  return at;
}

function wordEnd(text: string, from: number): number {
  let at = from;
  for (const inWord of [false, true]) {
    while (at < text.length && WORD.test(text.slice(at, after(text, at))) === inWord) {
      at = after(text, at);
    }
  }
  return at;
}

/** Moves to the same column of the line that holds `at`, if there is such a line. */
function toLine(draft: InputDraft, at: number): InputDraft {
  const { text } = draft;
  if (at < 0 || at > text.length) return draft;
  let columns = widthOf(text.slice(lineStart(text, draft.cursor), draft.cursor));
  let cursor = lineStart(text, at);
  for (const grapheme of graphemes(text.slice(cursor, lineEnd(text, at)))) {
    columns -= widthOf(grapheme);
    if (columns < 0) break;
    cursor += grapheme.length;
  }
  return { ...draft, cursor };
}

/** The messages that were sent, and how far back the user has gone through them. */
export interface InputHistory {
  sent: string[];
  /** 0 is the message being written, 1 the last one sent. */
  back: number;
  /** The message being written, kept while older ones are shown. */
  unsent: string;
}

export const NO_HISTORY: InputHistory = { sent: [], back: 0, unsent: '' };

export function remember({ sent }: InputHistory, text: string): InputHistory {
  return { ...NO_HISTORY, sent: sent.at(-1) === text ? sent : [...sent, text] };
}

/** The message `steps` further back than the one shown, if there is one. */
export function recall(
  history: InputHistory,
  shown: string,
  steps: 1 | -1,
): { history: InputHistory; text: string } | undefined {
  const back = history.back + steps;
  if (back < 0 || back > history.sent.length) return undefined;
  const unsent = history.back === 0 ? shown : history.unsent;
  const text = history.sent[history.sent.length - back] ?? unsent;
  return { history: { ...history, back, unsent }, text };
}
