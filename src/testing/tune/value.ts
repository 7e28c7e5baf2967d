import { isNode, isScalar, visit, type Scalar, type YAMLMap } from 'yaml';
import type { Edit } from '../../check/fixing/edit.ts';
import { readDocuments } from '../../compiler/yaml/documents.ts';
import type { Span } from '../../diagnostics/diagnostic.ts';
import { locatorOf } from '../../diagnostics/positions.ts';

/** A YAML value that can be replaced while all around it stays as it is. */
export interface WrittenValue {
  file: string;
  line: number;
  /** Empty for `true`. */
  text: string;
  editFor(text: string): Edit;
}

/** The value of a key in the mapping around a place. Undefined if an anchor lets others share it. */
export function valueAt(place: Span, source: string, key: string): WrittenValue | undefined {
  const found = entryAt(source, offsetOf(place, source), key);
  if (!found) return undefined;
  const { scalar, keyStart } = found;
  const [start = 0, rangeEnd = 0] = scalar.range ?? [];
  const written = source.slice(start, rangeEnd).trimEnd();
  const valueEnd = start + written.length;
  const locate = locatorOf(place.file, source);

  const header = /^([|>]\S*)(.*)/.exec(written);
  const after = /^[ \t]+#.*/.exec(source.slice(valueEnd))?.[0] ?? '';
  const comment = header?.[2] ?? after;
  const end = valueEnd + after.length;
  const keyIndent = locate(keyStart, keyStart).column - 1;
  const indent = (header && /\n( +)\S/.exec(written)?.[1]) ?? ' '.repeat(keyIndent + 2);

  return {
    file: place.file,
    line: locate(start, start).line,
    text: typeof scalar.value === 'string' ? scalar.value.trim() : '',
    editFor(text) {
      const lines = text.split('\n').map((line) => line && indent + line);
      const block = [`${header?.[1] === '|' ? '|' : '|-'}${comment}`, ...lines].join('\n');
      // No block can stand between braces, and one would swallow a comment that is indented far.
      const read = entryAt(source.slice(0, start) + block + source.slice(end), keyStart, key);
      const fits = !found.isFlow && String(read?.scalar.value).trimEnd() === text;
      return { span: locate(start, end), text: fits ? block : JSON.stringify(text) + comment };
    },
  };
}

function entryAt(
  source: string,
  offset: number,
  key: string,
): { scalar: Scalar; keyStart: number; isFlow: boolean } | undefined {
  const around: YAMLMap[] = [];
  for (const document of readDocuments(source)) {
    visit(document, {
      Map(_, map) {
        if (map.range && map.range[0] <= offset && offset < map.range[1]) around.push(map);
      },
    });
  }
  const map = around.at(-1);
  const pair = map?.items.find((each) => isScalar(each.key) && each.key.value === key);
  if (!pair || !isNode(pair.key) || !isScalar(pair.value)) return undefined;
  if (pair.value.anchor ?? around.some(({ anchor }) => anchor)) return undefined;
  return { scalar: pair.value, keyStart: pair.key.range?.[0] ?? 0, isFlow: map?.flow === true };
}

function offsetOf({ line, column }: Span, source: string): number {
  return source.split('\n', line - 1).reduce((sum, each) => sum + each.length + 1, column - 1);
}
