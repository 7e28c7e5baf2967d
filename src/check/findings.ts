import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { inOrder } from '../diagnostics/report.ts';
import { checkWithTests } from '../testing/format/check.ts';
import { isError } from './check.ts';

/** What one run found in all of its bots. */
export interface Findings {
  /** Their entries. */
  bots: string[];
  diagnostics: Diagnostic[];
  errors: number;
  warnings: number;
  /** The text of each file that a diagnostic is about. */
  texts: ReadonlyMap<string, string>;
}

/** `earlier` is what went wrong in finding the bots. A fault in a shared file is given once. */
export async function checkBots(bots: string[], earlier: Diagnostic[]): Promise<Findings> {
  const all = [...earlier];
  const texts = new Map<string, string>();
  for (const bot of bots) {
    const checked = await checkWithTests(bot);
    for (const diagnostic of checked.diagnostics) {
      all.push(diagnostic);
      const text = checked.texts.get(diagnostic.span.file);
      if (text !== undefined) texts.set(diagnostic.span.file, text);
    }
  }
  const diagnostics = inOrder(all, [...new Set(all.map(({ span }) => span.file))]);
  const errors = diagnostics.filter(isError).length;
  return { bots, diagnostics, errors, warnings: diagnostics.length - errors, texts };
}
