import type { Report } from '../diagnostics/report.ts';
import type { CompiledBot } from '../program/bot.ts';

/** One analysis of a compiled bot. To add one, write its file in `rules/` and list it in `rules.ts`. */
export interface Rule {
  /** Set where the steps that an error left out of the bot would lead the rule astray. */
  needsWholeBot: boolean;
  check: (bot: CompiledBot, report: Report, texts: ReadonlyMap<string, string>) => void;
  /** Where errors keep `check` from running: what holds of the intact agents, whatever the others do. */
  checkPart?: (part: CompiledBot, report: Report) => void;
}
