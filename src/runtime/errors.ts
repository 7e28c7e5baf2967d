import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { formatDiagnostic } from '../diagnostics/format.ts';

/** The bot has errors. The message shows them all. */
export class BotError extends Error {
  override name = 'BotError';
  readonly diagnostics: Diagnostic[];
  /** The files that were read, so that a watcher can wait for the mend. */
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

/** The program that uses the API asked for something that can't be. */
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
