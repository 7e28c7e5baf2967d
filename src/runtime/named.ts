import { listed, quote } from '../diagnostics/report.ts';
import { closest } from '../diagnostics/suggest.ts';
import { UsageError } from './errors.ts';

/** What a user's flag names, or a `UsageError` that suggests. `kind` is such as "an agent". */
export function named<Thing>(
  things: ReadonlyMap<string, Thing>,
  name: string,
  kind: string,
): Thing {
  const thing = things.get(name);
  if (thing) return thing;
  const meant = closest(name, things.keys())?.name;
  const remedy = meant
    ? `Did you mean ${quote(meant)}?`
    : `It has ${listed([...things.keys()], 'and') || 'none'}.`;
  throw new UsageError(`${quote(name)} is not ${kind} of this bot. ${remedy}`);
}
