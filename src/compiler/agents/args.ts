import { placeFrom, quote, type Report } from '../../diagnostics/report.ts';
import type { Arg } from '../../program/bot.ts';
import { readType } from '../types/read.ts';
import {
  entriesOf,
  field,
  itemsOf,
  namedItemsOf,
  textOf,
  type Mapping,
  type Node,
  type Scalar,
} from '../yaml/node.ts';

/** The args that an agent declares, each with a variable of its own for now. */
export function declareArgs(agent: string, node: Mapping, report: Report): Map<string, Arg> {
  const written = field(node, 'args');
  const items =
    written?.kind === 'mapping'
      ? entriesOf(written).map(({ key, value }) => ({ name: key, options: value }))
      : namedItemsOf(written);
  const args = new Map<string, Arg>();
  for (const { name, options } of items) {
    const { text, span } = name;
    const first = args.get(text);
    if (first) {
      report.warning({
        code: 'duplicate-name',
        message: `${quote(text)} is already an arg, on ${placeFrom(span, first.span)}`,
        span,
        remedy: 'remove one of the two',
      });
      continue;
    }
    const schema = options ? readType(options, report) : {};
    const isTyped = Object.keys(schema).length > 0;
    args.set(text, { name: text, variable: `${agent}.${text}`, span, ...(isTyped && { schema }) });
  }
  for (const { text, span } of itemNamesIn(node)) {
    if (!args.has(text)) args.set(text, { name: text, variable: `${agent}.${text}`, span });
  }
  return args;
}

/** The names that `for` steps give their items, which need no declaration. */
function itemNamesIn(node: Node): Scalar[] {
  if (node.kind === 'list') return itemsOf(node).flatMap(itemNamesIn);
  const name = field(node, 'do') && textOf(field(node, 'for'));
  return [...(name ? [name] : []), ...entriesOf(node).flatMap(({ value }) => itemNamesIn(value))];
}
