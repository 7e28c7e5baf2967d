import { basename, dirname } from 'node:path';
import { CONFIG_FILE, realPathOf } from '../../compiler/files/includes.ts';
import { LOCALES_FOLDER } from '../../compiler/languages/locale-file.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { locatorOf } from '../../diagnostics/positions.ts';
import { redactSource, redactUrlPasswords, type Redact } from '../../diagnostics/redact.ts';
import { couldBeSecret, isPlaceholder } from '../../diagnostics/secrets.ts';
import { isSetting, kindAt, showKey, showValue, stars } from './harmless.ts';
import { piecesOf, type Piece } from './pieces.ts';

export interface MaskedFile {
  written: string;
  /** With stars, so that each line and column stays where it was. */
  shown: string;
}

/** A local server takes a short word for a key, such as `ollama`, and that is no secret elsewhere. */
const MIN_KEY_LENGTH = 8;
const SETTING_IN_COMMENT =
  /(?:\b(?:config|llm|mcp|server|url|headers|env)|key|token|secret|password|authorization)["']?(?:\s*[:=]|\s+(?:is|was)\b)|:\/\/\S*[?@]/i;
const WORD = /[\p{L}\p{N}]+/gu;
/** Where a message or a remedy repeats the file: in quotes, on later lines, or in the parser's words. */
const QUOTATION = /".*?"|\n.*|(?<=not valid YAML:).*/g;

/** The YAML files among the texts. */
export function maskFiles(
  texts: ReadonlyMap<string, string>,
  redact: Redact,
): Map<string, MaskedFile> {
  return new Map(
    yamlFilesIn(texts).map(({ file, written, section }) => {
      const shown = starredInEither(maskYaml(written, section), redact(written));
      return [file, { written, shown }];
    }),
  );
}

/** Stars for all that is not known to be harmless. `section` is as for `piecesOf`. */
export function maskYaml(text: string, section?: string): string {
  const pieces = piecesOf(text, section);
  const hiddenComments = commentsOnSettings(pieces, text, section);
  const characters = stars(text).split('');
  const earlier = new Map<number, string>();
  for (const piece of pieces) {
    const { role, offset } = piece;
    let shown = hiddenComments.has(piece) ? `#${stars(piece.text.slice(1))}` : show(piece);
    if (role === 'key' || role === 'value') {
      shown = starredInEither(shown, earlier.get(offset) ?? shown);
      earlier.set(offset, shown);
    }
    for (let at = 0; at < shown.length; at++) characters[offset + at] = shown.charAt(at);
  }
  // What looks like a key is hidden in prompts and steps too.
  const byLook = text.replace(/.+/g, (line) => redactUrlPasswords(redactSource(line)));
  return starredInEither(characters.join(''), byLook);
}

/** The keys that are written into the files, which a tool or a server may repeat. */
export function keysWrittenIn(texts: ReadonlyMap<string, string>): string[] {
  return yamlFilesIn(texts)
    .flatMap(({ written, section }) => piecesOf(written, section))
    .flatMap((piece) => {
      if (piece.role !== 'value') return [];
      const isForKeys = ['secret', 'url', 'source'].includes(kindAt(piece.path));
      return hiddenIn(piece.text, show(piece)).filter((run) =>
        isForKeys ? run.length >= MIN_KEY_LENGTH && !isPlaceholder(run) : couldBeSecret(run),
      );
    });
}

/** A diagnostic may not quote what is starred in its lines, whole or cut short. */
export function maskQuotations(
  { message, remedy, span }: Pick<Diagnostic, 'message' | 'remedy' | 'span'>,
  file: MaskedFile | undefined,
): Pick<Diagnostic, 'message' | 'remedy'> {
  if (!file) return { message, remedy };
  const linesOf = (text: string): string =>
    text
      .split('\n', span.endLine)
      .slice(span.line - 1)
      .join('\n');
  const runs = hiddenIn(linesOf(file.written), linesOf(file.shown));
  const hidden = new Set(runs.flatMap((run) => run.toLowerCase().match(WORD) ?? []));
  const isHidden = (word: string, next: string): boolean =>
    hidden.has(word) || (next === '…' && [...hidden].some((each) => each.startsWith(word)));
  const maskAll = (text: string): string =>
    text.replace(WORD, (word, at: number) =>
      isHidden(word.toLowerCase(), text.charAt(at + word.length)) ? stars(word) : word,
    );
  // Outside quotations, a short word is more likely the message's own.
  const long = runs.filter((run) => run.length >= MIN_KEY_LENGTH);
  // A quote in the hidden text leaves no way to tell where a quotation ends.
  const quotation = runs.some((run) => run.includes('"'))
    ? /(?:["\n]|(?<=not valid YAML:))[^]*/g
    : QUOTATION;
  const mask = (text: string): string =>
    long.reduce((rest, run) => rest.replaceAll(run, stars), text).replace(quotation, maskAll);
  return { message: mask(message), remedy: mask(remedy) };
}

function yamlFilesIn(
  texts: ReadonlyMap<string, string>,
): { file: string; written: string; section?: string }[] {
  return [...texts].flatMap(([file, written]) => {
    if (!/\.ya?ml$/i.test(realPathOf(file))) return [];
    if (CONFIG_FILE.test(basename(file))) return { file, written, section: 'config' };
    const isLocale = basename(dirname(file)) === LOCALES_FOLDER;
    return { file, written, ...(isLocale && { section: 'phrases' }) };
  });
}

function show({ role, text, path }: Piece): string {
  if (role === 'key') return showKey(text, path);
  if (role === 'value') return showValue(text, path);
  if (role === 'mark') return text;
  return text.replace(/[\w+=-]{16,}/g, (word) => (/\d/.test(word) ? stars(word) : word));
}

/** Those in or right beside a block of settings, and those that are settings, commented out. */
function commentsOnSettings(pieces: Piece[], text: string, section?: string): Set<Piece> {
  const comments = pieces.filter(({ role }) => role === 'comment');
  if (section === 'config') return new Set(comments);
  const locate = locatorOf('', text);
  const isSettingByLine = new Map<number, boolean>();
  for (const { role, offset, text: own, path } of pieces) {
    if (role !== 'key' && role !== 'value') continue;
    const { line, endLine } = locate(offset, offset + own.trimEnd().length);
    for (const each of [line, endLine]) {
      isSettingByLine.set(each, isSettingByLine.get(each) === true || isSetting(kindAt(path)));
    }
  }

  const blocks: { first: number; last: number; column: number; comments: Piece[] }[] = [];
  for (const comment of comments) {
    const { line, column } = locate(comment.offset, comment.offset);
    const block = blocks.at(-1);
    if (block?.last === line - 1 && !isSettingByLine.has(line)) {
      block.last = line;
      block.comments.push(comment);
    } else blocks.push({ first: line, last: line, column, comments: [comment] });
  }
  const lineCount = locate(text.length, text.length).line;
  function isSettingFrom(line: number, step: number): boolean {
    let at = line;
    while (at > 0 && at <= lineCount && !isSettingByLine.has(at)) at += step;
    return isSettingByLine.get(at) === true;
  }
  const hidden = blocks.filter(({ first, last, column, comments }) => {
    if (comments.some((comment) => SETTING_IN_COMMENT.test(comment.text))) return true;
    if (isSettingByLine.has(first)) return isSettingByLine.get(first);
    if (isSettingByLine.get(first - 1) || isSettingByLine.get(last + 1)) return true;
    // Between blank lines, it is in the block above if it is indented, or if that block goes on.
    return isSettingFrom(first, -1) && (column > 1 || isSettingFrom(last, 1));
  });
  return new Set(hidden.flatMap((block) => block.comments));
}

/** Each stretch of the text that is starred. */
function hiddenIn(written: string, shown: string): string[] {
  return Array.from(shown.matchAll(/\*+/g), ({ 0: run, index }) =>
    written.slice(index, index + run.length),
  ).filter((run) => /[^*]/.test(run));
}

/** Joins two maskings of one text. */
function starredInEither(first: string, second: string): string {
  if (first === second) return first;
  return first.replace(/[^*]/g, (character, at: number) => (second[at] === '*' ? '*' : character));
}
