import { spanOfAll, type Located } from '../../diagnostics/positions.ts';
import { stockConfirmation } from '../../language/phrases.ts';
import type { Expression } from '../../program/expression.ts';
import type { Scope } from '../scope.ts';
import { booleanOf, field, textOf, type Node } from '../yaml/node.ts';
import { compileHandlebars } from './handlebars/compile.ts';
import { compileSlot, slotsOf } from './slots.ts';

export function isTemplate(text: string): boolean {
  return text.includes('${') || text.includes('{{');
}

/** A reply or a prompt. Text that is exactly one `${...}` keeps the type of its value. */
export function compileTemplate(source: Located, scope: Scope): Expression {
  const { text, spanOf } = source;
  if (text.includes('{{')) return compileHandlebars(source, scope);

  const parts: Expression[] = [];
  let at = 0;
  const keepUpTo = (end: number): void => {
    if (end > at)
      parts.push({ kind: 'literal', value: text.slice(at, end), span: spanOf(at, end) });
  };
  const slots = slotsOf(text);
  for (const slot of slots) {
    keepUpTo(slot.start);
    parts.push(compileSlot(source, slot, scope));
    at = slot.end;
  }
  keepUpTo(text.length);

  const span = spanOfAll(source);
  if (slots.every(({ kind }) => kind === 'escape')) {
    return { kind: 'literal', value: text.replaceAll('\\${', '${'), span };
  }
  const [only] = parts;
  return only && parts.length === 1 ? only : { kind: 'text', parts, span };
}

/** The `confirm` of a call or of an entry in `uses`. */
export function compileConfirm(
  node: Node | undefined,
  tool: string,
  scope: Scope,
): { confirm?: Expression; hidesArgs?: true } {
  const written = textOf(field(node, 'text') ?? node);
  const isWanted = booleanOf(node);
  if (!written || isWanted === false) return {};
  return {
    confirm:
      isWanted || written.text.trim() === ''
        ? { kind: 'literal', value: stockConfirmation(tool), span: written.span }
        : scope.translator.template(written, { ...scope, confirming: tool }),
    ...(booleanOf(field(node, 'show_args')) === false && { hidesArgs: true }),
  };
}
