import type { Command } from 'commander';
import type { InitFlags } from '../commands/init.ts';

export function addInit(program: Command): void {
  program
    .command('init')
    .description('write a small working bot, with a tool, a test and a CI workflow')
    .argument('[folder]', 'where to write it', '.')
    .option('--python', 'write the tool in Python')
    .action(async (folder: string, flags: InitFlags) => {
      (await import('../commands/init.ts')).init(folder, flags);
    });
}
