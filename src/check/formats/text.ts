import { formatDiagnostic } from '../../diagnostics/format.ts';
import { counted } from '../../diagnostics/report.ts';
import type { Findings } from '../findings.ts';

/** A code frame for each finding, and a closing count. */
export function asText(findings: Findings, options: { color: boolean }): string {
  const { diagnostics, texts } = findings;
  const frames = diagnostics.map((each) =>
    formatDiagnostic(each, texts.get(each.span.file), options).trimEnd(),
  );
  return [...frames, summaryOf(findings)].join('\n\n');
}

export function summaryOf({ bots, diagnostics, errors, warnings }: Findings): string {
  const checked = `Checked ${counted(bots.length, 'bot')}`;
  if (diagnostics.length === 0) return `${checked}: no problems.`;
  const fixable = diagnostics.filter(({ fix }) => fix).length;
  const offer = fixable > 0 ? ` ${fixable} may be mended with --fix.` : '';
  return `${checked}: ${counted(errors, 'error')}, ${counted(warnings, 'warning')}.${offer}`;
}
