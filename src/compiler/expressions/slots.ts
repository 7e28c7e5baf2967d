import { slice, type Located } from '../../diagnostics/positions.ts';
import type { Expression } from '../../program/expression.ts';
import type { Scope } from '../scope.ts';
import { matchAt } from './cursor.ts';
import { parseValue } from './parse.ts';

/** A `${...}` in a text, or the `\${` that stands for those two signs themselves. */
export interface TemplateSlot {
  start: number;
  end: number;
  kind: 'value' | 'escape' | 'unclosed';
}

/** `${{amount}}` is a dollar sign in front of Handlebars, and no slot. */
const OPENING = /\\\$\{|\$\{(?!\{)/g;
const QUOTED = /"[^"\n]*"|(?<![\p{L}\p{N}])'[^'\n]*'/uy;
const LONGEST_SLOT = 10_000;

export function slotsOf(text: string): TemplateSlot[] {
  const slots: TemplateSlot[] = [];
  for (const { 0: opening, index: start } of text.matchAll(OPENING)) {
    if (start < (slots.at(-1)?.end ?? 0)) continue;
    const inside = start + opening.length;
    const length = opening === '${' ? bodyLength(text.slice(inside, inside + LONGEST_SLOT)) : 0;
    const kind = opening !== '${' ? 'escape' : length === undefined ? 'unclosed' : 'value';
    slots.push({ start, end: inside + (length ?? 0), kind });
  }
  return slots;
}

export function compileSlot(
  source: Located,
  { start, end, kind }: TemplateSlot,
  scope: Scope,
): Expression {
  if (kind === 'value') return parseValue(slice(source, start + 2, end - 1), scope);
  const span = source.spanOf(start, end);
  if (kind === 'unclosed') {
    scope.report.error({
      code: 'bad-template',
      message: 'this "${" is never closed',
      span,
      remedy: 'end it with "}", or write "\\${" for the signs themselves',
    });
  }
  return { kind: 'literal', value: '${', span };
}

/** Up to and with the closing brace. A brace in quotes closes nothing. */
function bodyLength(text: string): number | undefined {
  for (let at = 0; at < text.length && text[at] !== '{';) {
    if (text[at] === '}') return at + 1;
    at += matchAt(text, at, QUOTED)?.length ?? 1;
  }
  return undefined;
}
