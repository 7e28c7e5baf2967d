import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { formatDiagnostic } from '../diagnostics/format.ts';
import { listed, quote } from '../diagnostics/report.ts';
import { closest } from '../diagnostics/suggest.ts';

/** The bot has errors. The message shows them all. */
export class BotError extends Error {
  override name = 'BotError';
  readonly diagnostics: Diagnostic[];
  /** The files that were read, so that a watcher can wait for a fix. */
  readonly files: string[];
  readonly #texts: ReadonlyMap<string, string>;

  constructor(diagnostics: Diagnostic[], texts: ReadonlyMap<string, string>, files: string[]) {
    super(formatAll(diagnostics, texts, false));
    this.diagnostics = diagnostics;
    this.files = files;
    this.#texts = texts;
  }

  format({ color = false } = {}): string {
    return formatAll(this.diagnostics, this.#texts, color);
  }
}

/** The API was called wrongly. */
export class UsageError extends Error {
  override name = 'UsageError';
}

export function formatAll(
  diagnostics: Diagnostic[],
  texts: ReadonlyMap<string, string>,
  color: boolean,
): string {
  return diagnostics
    .map((each) => formatDiagnostic(each, texts.get(each.span.file), { color }).trimEnd())
    .join('\n\n');
}

/** Looks up a name, or throws a `UsageError` with a suggestion. `kind` is, for example, "an agent". */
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
