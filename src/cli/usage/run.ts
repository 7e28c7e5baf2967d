import { Option, type Command } from 'commander';
import type { RunFlags } from '../run/flags.ts';
import { talkCommand } from './options.ts';
import { count, each, namedValues } from './parsers.ts';

export function addRun(program: Command, signal: AbortSignal): void {
  talkCommand(program, 'run')
    .description('send a bot one message, or a file of them, and print its reply')
    .argument('[message]', 'what the user says')
    .option('--agent <name>', 'run this agent alone')
    .option('--arg <name=value>', 'set an arg; may be repeated', namedValues)
    .option('--system <text>', "add this to the llm agents' prompts")
    .option('--image <file|url>', 'attach an image; may be repeated', each())
    .option('--max-steps <n>', "use this in place of the llm agents' max_steps", count)
    .addOption(
      new Option('--batch <file>', 'run each row of JSON Lines or CSV').conflicts([
        'image',
        'json',
      ]),
    )
    .option('--output <file>', 'write the batch to this file, or resume it')
    .option('--concurrency <n>', 'rows of the batch to run at once (default: 1)', count)
    .action(async (bot: string, message: string | undefined, flags: RunFlags) => {
      await (await import('../commands/run.ts')).run(bot, message, flags, signal);
    });
}
