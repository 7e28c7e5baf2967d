import type { Expression } from '../../program/expression.ts';
import type { Choices } from '../../program/instruction.ts';
import type { Scope } from '../scope.ts';
import { field, itemsOf, textOf, type Node } from '../yaml/node.ts';

/** Choices that are written out, with their titles translated and their values as they are. */
export function withTranslatedTitles(
  choices: Choices,
  written: Node | undefined,
  scope: Scope,
): Choices {
  const { from, title = 'title', value = 'value' } = choices;
  if (from.kind !== 'list') return choices;
  const nodes = itemsOf(field(written, 'from') ?? written);
  const items = from.items.map((item, at): Expression => {
    const node = nodes[at];
    const source = textOf(field(node, title) ?? node);
    if (typeof source?.value !== 'string') return item;
    const shown = scope.translator.template(source, scope);
    // The engine looks up the title of a plain text by itself.
    if (item.kind === 'text')
      return {
        kind: 'object',
        entries: [
          [title, shown],
          [value, item],
        ],
        span: item.span,
      };
    // Without a value of its own, an item would change with its title.
    if (item.kind !== 'object' || title === value || !field(node, value)) return item;
    return {
      ...item,
      entries: item.entries.map(([key, each]) => [key, key === title ? shown : each]),
    };
  });
  return { ...choices, from: { ...from, items } };
}
