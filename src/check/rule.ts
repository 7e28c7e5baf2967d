import type { Report } from '../diagnostics/report.ts';
import type { CompiledBot } from '../program/bot.ts';

/** One analysis of a compiled bot. To add one, write its file in `rules/` and list it in `rules.ts`. */
export interface Rule {
  /** Set if the rule would report wrongly on a bot that lacks the steps which failed to compile. */
  needsWholeBot: boolean;
  /** The engine relies on it, so no comment can silence its findings. */
  isBinding?: true;
  check: (bot: CompiledBot, report: Report, texts: ReadonlyMap<string, string>) => void;
  /** Runs on the agents without errors, when errors in others keep `check` from running. */
  checkPart?: (part: CompiledBot, report: Report) => void;
}
