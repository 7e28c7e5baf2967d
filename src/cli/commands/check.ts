import { asGithub, asJson, asSarif, asText, checkBots, type Findings } from '../../check/output.ts';
import { VERSION } from '../../system/package.ts';
import { hasColor } from '../../terminal/color.ts';
import { printable, printableJson, printableLine } from '../../terminal/printable.ts';
import { checkWithTests } from '../../testing/format/check.ts';
import { EXIT } from '../exit.ts';
import { findBots } from '../find-bots.ts';

export interface CheckFlags {
  format: 'text' | 'json' | 'github' | 'sarif';
  strict?: boolean;
  fix?: boolean;
  onlyBots?: boolean;
}

export async function check(paths: string[], flags: CheckFlags): Promise<void> {
  const { entries, diagnostics } = await findBots(paths.length > 0 ? paths : ['.'], {
    onlyBots: flags.onlyBots ?? false,
  });
  // All are fixed before any is judged, since bots can share a file.
  if (flags.fix) for (const entry of entries) await fix(entry);
  const findings = await checkBots(entries, checkWithTests, diagnostics);
  const hasFailed = findings.errors > 0 || (flags.strict === true && findings.warnings > 0);
  process.stdout.write(`${formatted(findings, flags.format)}\n`);
  // On exit, so that a reader who leaves early, as `head` does, can't turn a failure into success.
  if (hasFailed) process.once('exit', (status) => (process.exitCode = status || EXIT.fault));
}

async function fix(entry: string): Promise<void> {
  const { fixBot } = await import('../../check/fixing/fix.ts');
  for (const { isApplied, code, span, detail } of await fixBot(entry, checkWithTests)) {
    const place = `${span.file}:${span.line}:${span.column}`;
    const note = `${isApplied ? 'fixed' : 'not fixed'}[${code}] ${place}: ${detail}`;
    process.stderr.write(`${printableLine(note)}\n`);
  }
}

function formatted(findings: Findings, format: CheckFlags['format']): string {
  const root = process.env.GITHUB_WORKSPACE || process.cwd();
  switch (format) {
    case 'text':
      return asText(findings, { color: hasColor(process.stdout) });
    case 'json':
      return printableJson(asJson(findings));
    case 'github':
      return printable(asGithub(findings, root));
    case 'sarif':
      return printableJson(asSarif(findings, root, VERSION));
  }
}
