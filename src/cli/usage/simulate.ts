import type { Command } from 'commander';
import type { SimulateFlags } from '../commands/simulate.ts';
import { BOT, sandboxOption } from './options.ts';
import { count, each } from './parsers.ts';

export function addSimulate(program: Command, signal: AbortSignal): void {
  program
    .command('simulate')
    .description('let simulated users look for dead ends, loops and broken invariants')
    .argument('<bot>', BOT)
    .option('--seed <n>', 'the same seed gives the same walks', count, 1)
    .option('--runs <n>', 'conversations to hold (default: 50, or one a goal with a model)', count)
    .option('--max-turns <n>', 'end a conversation after so many turns', count, 20)
    .option('--user-model <provider/name>', 'this model plays the users, in place of the walker')
    .option('--goal <text>', 'what a user wants; may be repeated', each())
    .option('--manner <manner>', 'terse, changes-mind, wanders, or a description')
    .option('--live', 'give the bot its model')
    .option('--model <provider/name>', "with --live, use this in place of the bot's default")
    .option('--max-calls <n>', 'the most model calls, for the bot and users together', count, 200)
    .option('--price <in,out>', 'the price of a million tokens, to report money')
    .option('--user-price <in,out>', "the same for the users' model, where it differs")
    .option('--real-tools', 'run the tools themselves, in place of stand-ins')
    .addOption(sandboxOption())
    .option('--output <file>', "where the findings' tests go (default: simulated.test.yml)")
    .option('--json', 'print the report as JSON')
    .action(async (bot: string, flags: SimulateFlags) => {
      await (await import('../commands/simulate.ts')).simulate(bot, flags, signal);
    });
}
