import { homedir } from 'node:os';
import { dirname, sep } from 'node:path';
import { absolutePath } from '../../compiler/files/paths.ts';
import { quote } from '../../diagnostics/report.ts';
import type { Rule } from '../rule.ts';

const SYSTEM_FOLDER = /^\/(?:etc|home|Users|root|usr|var|opt|bin|mnt|Volumes)\/?$/;
/** Each runs whatever command it is given, so to trust it is to trust them all. */
const RUNS_ANYTHING =
  /^(?:(?:ba|z|da)?sh|python3?|node|perl|ruby)(?: -[ce])?$|^(?:sudo|env|xargs|eval|npx)$/;

/** A permission so wide that little is left of the sandbox. */
export const broadAllow: Rule = {
  needsWholeBot: false,
  check(bot, report) {
    for (const { path, text, span } of bot.settings) {
      const setting = path.join('.');
      if (setting === 'trusted_commands' && RUNS_ANYTHING.test(text.trim())) {
        report.warning({
          code: 'broad-allow',
          message: `${quote(text)} can run any command, and would do so without a question`,
          span,
          remedy: 'trust whole commands that only read, such as "git status"',
        });
      }
      if (setting !== 'allow.read' && setting !== 'allow.write') continue;
      const reach = reachOf(absolutePath(bot, text), text);
      if (reach === undefined) continue;
      report.warning({
        code: 'broad-allow',
        message: `this lets every tool ${path[1] ?? ''} ${reach}`,
        span,
        remedy: 'name only the files or folders that the tools need',
      });
    }
  },
};

function reachOf(path: string, written: string): string | undefined {
  if (dirname(path) === path) return 'the whole disk';
  if ((homedir() + sep).startsWith(path + sep)) return 'the whole home folder';
  return SYSTEM_FOLDER.test(written) ? `all of ${written}` : undefined;
}
