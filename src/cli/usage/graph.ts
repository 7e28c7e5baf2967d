import { Option, type Command } from 'commander';
import type { GraphFlags } from '../commands/graph.ts';
import { BOT } from './options.ts';

export function addGraph(program: Command): void {
  program
    .command('graph')
    .description("draw a bot, or one agent's steps")
    .argument('<bot>', BOT)
    .option('--agent <name>', "draw this agent's steps")
    .addOption(new Option('--format <format>', 'how to draw').choices(['tree', 'mermaid', 'svg']))
    .option('--output <file>', 'write to this file; .svg and .mmd choose the format')
    .action(async (bot: string, flags: GraphFlags) => {
      await (await import('../commands/graph.ts')).graph(bot, flags);
    });
}
