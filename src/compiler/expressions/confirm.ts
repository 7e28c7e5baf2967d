import { stockConfirmation } from '../../language/phrases.ts';
import type { Expression } from '../../program/expression.ts';
import type { Scope } from '../scope.ts';
import { booleanOf, textOf, type Node } from '../yaml/node.ts';
import { compileTemplate } from './template.ts';

/** The `confirm` of a call or of an entry in `uses`. */
export function compileConfirm(
  node: Node | undefined,
  tool: string,
  scope: Scope,
): { confirm?: Expression } {
  const written = textOf(node);
  const isWanted = booleanOf(node);
  if (!written || isWanted === false) return {};
  return {
    confirm:
      isWanted || written.text.trim() === ''
        ? { kind: 'literal', value: stockConfirmation(tool), span: written.span }
        : compileTemplate(written, { ...scope, confirming: tool }),
  };
}
