import { Option, type Command } from 'commander';
import type { ServeFlags } from './commands/serve.ts';

/** The flags that bound what served bots may do. They take hold before any bot is opened. */
export function withCaps(command: Command): Command {
  return command
    .option(
      '--grant <what>',
      'let deployed bots ask for this, such as net or read=PATH; may be repeated',
      (text: string, earlier: string[] | undefined) => [...(earlier ?? []), text],
    )
    .addOption(new Option('--cap', 'hold the bots named here to --grant too').conflicts('dev'))
    .hook('preAction', async () => {
      const [{ confine }, { optionsOf, storeLocation }] = await Promise.all([
        import('../server/deploy/caps.ts'),
        import('./load.ts'),
      ]);
      const flags = command.opts<ServeFlags>();
      const store = storeLocation(flags.store);
      await confine({ ...flags, paths: command.args, store, botOptions: optionsOf(flags) });
    });
}
