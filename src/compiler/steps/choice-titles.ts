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
  // Then an item's value is, or holds, its title.
  const isTitleInValue = title === value || (choices.title !== undefined && !choices.value);
  if (from.kind !== 'list' || isTitleInValue) return choices;

  const nodes = itemsOf(field(written, 'from') ?? written);
  const items = from.items.map((item, at): Expression => {
    const node = nodes[at];
    const source = textOf(field(node, value) ? field(node, title) : node);
    if (typeof source?.value !== 'string') return item;
    const shown = scope.translator.template(source, scope);
    // The title of a plain text is looked up as it is offered.
    if (item.kind !== 'text' && item.kind !== 'object') return item;
    const given = item.kind === 'object' ? item.entries : [[value, item] as const];
    return { kind: 'object', entries: [...new Map(given).set(title, shown)], span: item.span };
  });
  return { ...choices, from: { ...from, items } };
}
