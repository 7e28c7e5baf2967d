import { Option, type Command } from 'commander';
import type { ServeFlags } from '../commands/serve.ts';
import { dataOption, sandboxOption, storeOption } from './options.ts';
import { duration, each, hostName, origin, size, wholeNumber } from './parsers.ts';

export function addServe(program: Command, signal: AbortSignal): void {
  program
    .command('serve')
    .description('serve bots over HTTP, and keep their conversations')
    .argument('[bots...]', 'YAML files, or folders that hold one')
    .option('--host <address>', 'where to listen; beyond loopback, set TROUPE_TOKEN', '127.0.0.1')
    .option('--port <n>', '0 takes any that is free', wholeNumber(0, 65_535), 5001)
    .option('--public', 'let strangers start a visit')
    .option('--dev', 'add the workbench, and reload a bot when it changes')
    .option('--allow-host <name>', 'answer under this name too; may be repeated', each(hostName))
    .option('--allow-origin <url>', 'let pages of this origin call; may be repeated', each(origin))
    .option('--trust-proxy <addresses>', 'believe X-Forwarded-For from these addresses or ranges')
    .option('--expire <duration>', 'delete conversations that are idle so long, as 30d', duration)
    .addOption(
      new Option('--max-body <size>', 'the largest request or socket frame')
        .argParser(size)
        .default(1024 ** 2, '1mb'),
    )
    .option('--rate <n>', 'requests a minute from one client', wholeNumber(1), 120)
    .option('--max-waiting <n>', 'unanswered messages in one conversation', wholeNumber(1), 20)
    .option('--max-turns <n>', 'turns in flight in this process', wholeNumber(1), 1000)
    .option('--max-streams <n>', 'open event streams and sockets', wholeNumber(1), 10_000)
    .option(
      '--tool-processes <n>',
      "a bot's tool calls at once, for each language",
      wholeNumber(1, 1000),
      4,
    )
    .option('--drain <seconds>', 'how long turns get after SIGTERM', wholeNumber(0, 86_400), 25)
    .option(
      '--grant <what>',
      'let deployed bots ask for this, such as net or read=PATH; may be repeated',
      each(),
    )
    .addOption(new Option('--cap', 'hold the bots named here to --grant too').conflicts('dev'))
    .addOption(storeOption())
    .option('--model <provider/name>', "use this model in place of the bots' default")
    .addOption(sandboxOption())
    .addOption(dataOption())
    .action(async (bots: string[], flags: ServeFlags) => {
      await (await import('../commands/serve.ts')).serve(bots, flags, signal);
    });
}
