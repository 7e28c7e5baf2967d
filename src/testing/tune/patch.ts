import { readFileSync } from 'node:fs';
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { applyEdits } from '../../check/fixing/edit.ts';
import { UsageError } from '../../runtime/errors.ts';
import { encodingOf } from '../../system/decode.ts';
import type { WrittenValue } from './target.ts';

/** A file as it is saved, and as it would be. */
export interface FileChange {
  /** Absolute. */
  path: string;
  before: string;
  after: string;
}

export interface Patch {
  text: string;
  /** The folder that its paths start from. */
  root: string;
}

/** Reads the values' files once. Returns a function from new texts for the values to changed files. */
export function editorOf(
  values: WrittenValue[],
  compiled: ReadonlyMap<string, string>,
): (texts: string[]) => FileChange[] {
  const saved = [...new Set(values.map(({ file }) => file))].map((file) => {
    const bytes = readFileSync(file);
    if (encodingOf(bytes) === 'utf-8') return { file, bytes };
    throw new UsageError(`${file} is not in UTF-8, so git can't patch it. Save it as UTF-8.`);
  });
  return (texts) =>
    saved.flatMap(({ file, bytes }) => {
      const edits = values
        .flatMap((value, at) => {
          const text = texts[at] ?? value.text;
          return value.file === file && text !== value.text ? [value.editFor(text)] : [];
        })
        .sort(({ span: a }, { span: b }) => a.line - b.line || a.column - b.column);
      if (edits.length === 0) return [];
      const after = applyEdits(bytes, compiled.get(file) ?? '', edits);
      if (!after) throw new Error(`${file} changed while it was being read. Run this again.`);
      return [{ path: resolve(file), before: bytes.toString(), after: after.toString() }];
    });
}

/** Paths are relative to the working folder, unless that needs `..`, which git forbids. */
export function patchOf(changes: FileChange[]): Patch {
  const holdsAll = (folder: string): boolean =>
    changes.every(({ path }) => {
      const way = relative(folder, path);
      return !isAbsolute(way) && way.split(sep)[0] !== '..';
    });
  let root = holdsAll('.') ? resolve() : dirname(changes[0]?.path ?? '.');
  while (!holdsAll(root) && root !== dirname(root)) root = dirname(root);

  const parts = changes.map(({ path, before, after }) => {
    const name = relative(root, path).replaceAll(sep, '/');
    // The tab after an empty header tells git where a name with spaces ends.
    return createTwoFilesPatch(`a/${name}`, `b/${name}`, before, after, '', '', {
      headerOptions: FILE_HEADERS_ONLY,
    });
  });
  return { text: parts.join(''), root };
}
