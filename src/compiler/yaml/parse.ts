import { isScalar, type Document } from 'yaml';
import { locatorOf } from '../../diagnostics/positions.ts';
import type { Report } from '../../diagnostics/report.ts';
import { errorsOf, MAX_ERRORS, readDocuments } from './documents.ts';
import type { Node } from './node.ts';
import { lineAt, unquotedTextAt, type UnquotedText } from './quoting.ts';
import { nestsTooDeeply, syntaxProblem, tooDeep } from './syntax-errors.ts';
import { buildTree } from './tree.ts';

/** One error can hide the next from the parser, so the parser runs up to this many times. */
const ROUNDS = 8;

/** A file's YAML, or undefined after an error that leaves its shape in doubt. */
export function parseYaml({ shown, text }: TextFile, report: Report): Node | undefined {
  const source = { text, spanOf: locatorOf(shown, text) };
  const deepAt = nestsTooDeeply(text);
  if (deepAt !== undefined) {
    report.error(tooDeep(source.spanOf(deepAt, deepAt + 1)));
    return undefined;
  }

  // Text that was pasted from a web page is often indented with spaces that only look ordinary.
  let readable = text.replace(/^[ \u00a0]+/gm, (indent) => ' '.repeat(indent.length));
  const unquotedTexts = new Map<number, UnquotedText>();
  for (let round = 1; ; round++) {
    const documents = readDocuments(readable);
    const [first, ...others] = documents.flatMap(errorsOf).sort((a, b) => a.pos[0] - b.pos[0]);
    if (!first) {
      const [document, second] = documents.filter(hasContent);
      if (!second) return buildTree(document?.contents ?? null, source, unquotedTexts, report);
      report.error({
        code: 'yaml-syntax',
        message: 'a second YAML document starts here',
        span: source.spanOf(second.range[0], second.range[0] + 3),
        remedy: 'remove the "---", so that the file is one document',
      });
      return undefined;
    }

    const current = { ...source, text: readable };
    const unquoted = round < ROUNDS ? unquotedTextAt(current, first.pos[0]) : undefined;
    if (!unquoted || unquotedTexts.has(unquoted.start)) {
      report.error(syntaxProblem(current, first));
      return undefined;
    }
    const lines = new Set(others.slice(0, 200).map(({ pos }) => lineAt(readable, pos[0]).start));
    lines.delete(lineAt(readable, first.pos[0]).start);
    const later = [...lines].flatMap((start) => unquotedTextAt(current, start) ?? []);
    for (const each of [unquoted, ...later.filter(({ isSure }) => isSure)]) {
      if (unquotedTexts.has(each.start)) continue;
      unquotedTexts.set(each.start, each);
      report.error(each.problem);
      // A placeholder of the same length keeps every other position correct.
      const placeholder = 'x'.repeat(each.end - each.start);
      readable = readable.slice(0, each.start) + placeholder + readable.slice(each.end);
    }
    if (others.length >= MAX_ERRORS) return undefined;
  }
}

function hasContent({ contents }: Document.Parsed): boolean {
  return contents !== null && !(isScalar(contents) && contents.value === null);
}

export interface TextFile {
  /** As the user would type it. */
  shown: string;
  text: string;
}
