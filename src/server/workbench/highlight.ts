import { CST, Lexer } from 'yaml';
import type { YamlToken } from './view.ts';

const LITERAL = /^(?:-?\d[\d_.]*|true|false|null|none|~)$/i;
const SLOT = /(\$\{[^}\n]*\}|\{\{[^}\n]*\}\}+)/;
const BEFORE_VALUE = /[ \t]*:(?:\s|$)/y;

/** Splits YAML, valid or not, into lines of tokens. Joined, they give the text back. */
export function highlightYaml(text: string): YamlToken[][] {
  let line: YamlToken[] = [];
  const lines = [line];
  for (const { kind, text: whole } of tokensOf(text)) {
    for (const [index, piece] of whole.split(/\r?\n/).entries()) {
      if (index > 0) lines.push((line = []));
      if (piece !== '') line.push({ kind, text: piece });
    }
  }
  return line.length === 0 ? lines.slice(0, -1) : lines;
}

export function* tokensOf(text: string): Generator<YamlToken> {
  let offset = 0;
  let isScalar = false;
  for (const source of new Lexer().lex(text)) {
    const type: CST.TokenType | null = isScalar ? null : CST.tokenType(source);
    isScalar = type === 'scalar';
    // The lexer inserts these markers. They are not in the text.
    if (isScalar || type === 'doc-mode' || type === 'flow-error-end') continue;
    offset += source.length;
    BEFORE_VALUE.lastIndex = offset;
    if (type === 'comment') yield { kind: 'comment', text: source };
    else if (type && !type.endsWith('quoted-scalar')) yield { kind: 'mark', text: source };
    else if (BEFORE_VALUE.test(text)) yield { kind: 'key', text: source };
    else if (LITERAL.test(source)) yield { kind: 'literal', text: source };
    else yield* source.split(SLOT).map(textOrSlot);
  }
}

function textOrSlot(text: string, index: number): YamlToken {
  return { kind: index % 2 === 0 ? 'text' : 'slot', text };
}
