import { Option, type Command } from 'commander';
import type { CheckFlags } from '../commands/check.ts';

export function addCheck(program: Command): void {
  program
    .command('check')
    .description('find the faults in bots, without running them')
    .argument('[bots...]', 'files, folders or globs (default: the current folder)')
    .addOption(
      new Option('--format <format>', 'how to print the findings')
        .choices(['text', 'json', 'github', 'sarif'])
        .default('text'),
    )
    .option('--strict', 'fail on warnings too')
    .option('--fix', 'mend the faults that have one sure remedy')
    .option('--only-bots', 'pass over files that belong to no bot, as a commit hook must')
    .action(async (bots: string[], flags: CheckFlags) => {
      await (await import('../commands/check.ts')).check(bots, flags);
    });
}
