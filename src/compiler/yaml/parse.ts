import { isScalar, type Document } from 'yaml';
import { locatorOf } from '../../diagnostics/positions.ts';
import type { Report } from '../../diagnostics/report.ts';
import { errorsOf, MOST_ERRORS, readDocuments } from './documents.ts';
import type { Node } from './node.ts';
import { lineAt, sentenceAt, type Sentence } from './quoting.ts';
import { nestsTooDeeply, syntaxProblem, tooDeep } from './syntax-errors.ts';
import { buildTree } from './tree.ts';

/** One fault can hide the next from the parser, so it runs again, this often at most. */
const ROUNDS = 8;

/** A file's YAML, or undefined after a fault that leaves its shape in doubt. */
export function parseYaml({ shown, text }: TextFile, report: Report): Node | undefined {
  const source = { text, spanOf: locatorOf(shown, text) };
  const deepAt = nestsTooDeeply(text);
  if (deepAt !== undefined) {
    report.error(tooDeep(source.spanOf(deepAt, deepAt + 1)));
    return undefined;
  }

  // Text that was pasted from a web page is often indented with spaces that only look ordinary.
  let readable = text.replace(/^[ \u00a0]+/gm, (indent) => ' '.repeat(indent.length));
  const sentences = new Map<number, Sentence>();
  for (let round = 1; ; round++) {
    const documents = readDocuments(readable);
    const [first, ...others] = documents.flatMap(errorsOf).sort((a, b) => a.pos[0] - b.pos[0]);
    if (!first) {
      const [document, second] = documents.filter(hasContent);
      if (!second) return buildTree(document?.contents ?? null, source, sentences, report);
      report.error({
        code: 'yaml-syntax',
        message: 'a second YAML document starts here',
        span: source.spanOf(second.range[0], second.range[0] + 3),
        remedy: 'remove the "---", so that the file is one document',
      });
      return undefined;
    }

    const current = { ...source, text: readable };
    const sentence = round < ROUNDS ? sentenceAt(current, first.pos[0]) : undefined;
    if (!sentence || sentences.has(sentence.start)) {
      report.error(syntaxProblem(current, first));
      return undefined;
    }
    const lines = new Set(others.slice(0, 200).map(({ pos }) => lineAt(readable, pos[0]).start));
    lines.delete(lineAt(readable, first.pos[0]).start);
    const later = [...lines].flatMap((start) => sentenceAt(current, start) ?? []);
    for (const each of [sentence, ...later.filter(({ isSure }) => isSure)]) {
      if (sentences.has(each.start)) continue;
      sentences.set(each.start, each);
      report.error(each.problem);
      // A stand-in of the same length keeps every other position true.
      const standIn = 'x'.repeat(each.end - each.start);
      readable = readable.slice(0, each.start) + standIn + readable.slice(each.end);
    }
    if (others.length >= MOST_ERRORS) return undefined;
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
