import { loadBot, BotError, type Diagnostic } from '../../src/index.ts';
import { folderWith } from '../support/folder.ts';
import { dedent } from '../support/talk.ts';

/** All that loading this bot finds. */
export function diagnosticsOf(yaml: string, files: Record<string, string> = {}) {
  return loadBot(folderWith({ 'agents.yml': dedent(yaml), ...files })).then(
    (bot): Diagnostic[] => bot.warnings,
    (error) => {
      if (error instanceof BotError) return error.diagnostics;
      throw error;
    },
  );
}

/** The same, each as `line severity code`. */
export async function findings(yaml: string, files?: Record<string, string>) {
  const diagnostics = await diagnosticsOf(yaml, files);
  return diagnostics.map(({ span, severity, code }) => `${span.line} ${severity} ${code}`);
}
