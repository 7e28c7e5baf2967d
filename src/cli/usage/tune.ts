import { Option, type Command } from 'commander';
import type { TuneFlags } from '../commands/tune.ts';
import { BOT, modelOption, sandboxOption } from './options.ts';
import { count } from './parsers.ts';

export function addTune(program: Command, signal: AbortSignal): void {
  program
    .command('tune')
    .description("improve a prompt against the bot's tests, and write a patch for review")
    .argument('<bot>', BOT)
    .addOption(new Option('--agent <name>', "tune this llm agent's prompt").conflicts('tool'))
    .option('--tool <name>', 'tune the "infer" of the steps that call this tool')
    .option('--budget <n>', 'the most model calls to make', count, 200)
    .option('--seed <n>', 'chooses the held-out tests', count, 1)
    .option('--teacher <provider/name>', "the model that rewrites (default: the bot's)")
    .option('--output <file>', 'where to write the patch (default: NAME.tune.patch)')
    .addOption(modelOption())
    .addOption(sandboxOption())
    .action(async (bot: string, flags: TuneFlags) => {
      await (await import('../commands/tune.ts')).tune(bot, flags, signal);
    });
}
