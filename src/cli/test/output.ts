import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { hasColor } from '../../terminal/color.ts';
import { printableJson, printableLine } from '../../terminal/printable.ts';
import { formatGithub } from '../../testing/report/github.ts';
import { jsonReport } from '../../testing/report/json.ts';
import type { TestReport } from '../../testing/report/report.ts';
import { formatOutcome } from '../../testing/report/text.ts';
import type { TestFlags } from './flags.ts';

/** In text, the list of tests has been printed as they ran. */
export async function printReport(report: TestReport, { format, junit }: TestFlags): Promise<void> {
  process.stdout.write(`${formatted(report, format)}\n`);
  for (const bot of report.untested) {
    const note = `note: ${bot} has no tests. Write a NAME.test.yml beside it, or run "troupe test ${bot} --generate".`;
    process.stderr.write(`${printableLine(note)}\n`);
  }
  if (junit !== undefined) await writeJunit(junit, report);
}

function formatted(report: TestReport, format: TestFlags['format']): string {
  switch (format) {
    case 'text': {
      const gap = report.verdicts.length > 0 ? '\n' : '';
      return gap + formatOutcome(report, { color: hasColor(process.stdout) });
    }
    case 'json':
      return printableJson(jsonReport(report));
    case 'github':
      return formatGithub(report, process.env.GITHUB_WORKSPACE || process.cwd());
  }
}

async function writeJunit(path: string, report: TestReport): Promise<void> {
  const { formatJunit: asJunit } = await import('../../testing/report/junit.ts');
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFileAtomic(path, asJunit(report));
  } catch (cause) {
    const code = cause instanceof Error && 'code' in cause ? ` (${String(cause.code)})` : '';
    throw new Error(`can't write ${path}${code}. Give --junit a file that can be written.`, {
      cause,
    });
  }
}
