import type { Command } from 'commander';
import type * as commands from '../commands/conversations.ts';
import { storeOption } from './options.ts';
import { duration } from './parsers.ts';

const load = (): Promise<typeof commands> => import('../commands/conversations.ts');

export function addConversations(program: Command): void {
  const parent = program
    .command('conversations')
    .description('list, export, delete or expire stored conversations');
  const command = (usage: string, description: string): Command =>
    parent.command(usage).description(description).addOption(storeOption());

  command('list [bot]', "list a bot's conversations, or those of all")
    .option('--json', 'print one JSON object a line')
    .action(async (bot: string | undefined, flags: commands.ListFlags) => {
      await (await load()).list(bot, flags);
    });
  command(
    'export <bot> [ids...]',
    'print conversations whole, one JSON object a line (default: all)',
  ).action(async (bot: string, ids: string[], flags: commands.StoreFlags) => {
    await (await load()).exportAll(bot, ids, flags);
  });
  command('delete <bot> <ids...>', 'delete conversations for good').action(
    async (bot: string, ids: string[], flags: commands.StoreFlags) => {
      await (await load()).deleteAll(bot, ids, flags);
    },
  );
  command('expire <bot> <ids...>', 'set how long conversations may be idle before they are deleted')
    .requiredOption('--after <duration>', 'such as 30d, or "never"', (text) =>
      text === 'never' ? text : duration(text),
    )
    .action(async (bot: string, ids: string[], flags: commands.ExpireFlags) => {
      await (await load()).expire(bot, ids, flags);
    });
}
