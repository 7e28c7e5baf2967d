import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { asGithub } from '../../testing/report/github.ts';
import { asJson } from '../../testing/report/json.ts';
import { formatOutcome } from '../../testing/report/overview.ts';
import type { Report } from '../../testing/report/report.ts';
import { hasColor } from '../../terminal/color.ts';
import { printableJson, printableLine } from '../../terminal/printable.ts';
import type { TestFlags } from './flags.ts';

/** In text, the list of tests has been printed as they ran. */
export async function printReport(report: Report, { format, junit }: TestFlags): Promise<void> {
  process.stdout.write(`${formatted(report, format)}\n`);
  for (const bot of report.untested) {
    const note = `note: ${bot} has no tests. Write a NAME.test.yml beside it, or run "troupe test ${bot} --generate".`;
    process.stderr.write(`${printableLine(note)}\n`);
  }
  if (junit !== undefined) await writeJunit(junit, report);
}

function formatted(report: Report, format: TestFlags['format']): string {
  switch (format) {
    case 'text': {
      const gap = report.verdicts.length > 0 ? '\n' : '';
      return gap + formatOutcome(report, { color: hasColor(process.stdout) });
    }
    case 'json':
      return printableJson(asJson(report));
    case 'github':
      return asGithub(report, process.env.GITHUB_WORKSPACE || process.cwd());
  }
}

async function writeJunit(path: string, report: Report): Promise<void> {
  const { asJunit } = await import('../../testing/report/junit.ts');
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
