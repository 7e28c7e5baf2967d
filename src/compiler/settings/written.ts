import type { WrittenSetting } from '../../program/settings.ts';
import { entriesOf, itemsOf, textOf, type MappingEntry, type Node } from '../yaml/node.ts';

/** Every value in a mapping, at any depth, or those under `only` one of its keys. */
export function settingsIn(node: Node | undefined, only?: string): WrittenSetting[] {
  return entriesOf(node)
    .filter(({ key }) => only === undefined || key.text === only)
    .flatMap((entry) => settingsUnder(entry, []));
}

function settingsUnder({ key, value }: MappingEntry, above: string[]): WrittenSetting[] {
  const path = [...above, key.text];
  return itemsOf(value).flatMap((item) => {
    const scalar = textOf(item);
    if (scalar) return [{ path, text: scalar.text, span: scalar.span, keySpan: key.span }];
    return entriesOf(item).flatMap((entry) => settingsUnder(entry, path));
  });
}
