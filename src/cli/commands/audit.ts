import { wideningsOf } from '../../check/audit/compare.ts';
import { auditOf } from '../../check/audit/of-bot.ts';
import { checkBot, isError } from '../../check/check.ts';
import { BotError } from '../../runtime/errors.ts';
import { printableJson } from '../../terminal/printable.ts';
import { readAudit } from '../audit/earlier.ts';
import { auditAsText, wideningsAsText } from '../audit/text.ts';
import { EXIT } from '../exit.ts';

export interface AuditFlags {
  format: 'text' | 'json';
  against?: string;
}

export async function audit(path: string, { format, against }: AuditFlags): Promise<void> {
  const earlier = against === undefined ? undefined : await readAudit(against);
  const { bot, diagnostics, texts } = await checkBot(path);
  if (!bot || diagnostics.some(isError)) throw new BotError(diagnostics, texts, bot?.files ?? []);
  const now = auditOf(bot, texts);
  const widenings = earlier && wideningsOf(earlier, now);

  const { stdout } = process;
  const width = (stdout.isTTY && stdout.columns) || 100;
  const lines =
    format === 'json'
      ? [printableJson({ ...now, widenings }, { indent: 2 })]
      : widenings
        ? wideningsAsText(now.bot, widenings, against ?? '', width)
        : auditAsText(now, width);
  stdout.write(`${lines.join('\n')}\n`);
  // On exit, so that a reader who leaves early, as `head` does, can't turn a failure into success.
  if (widenings?.length)
    process.once('exit', (status) => (process.exitCode = status || EXIT.fault));
}
