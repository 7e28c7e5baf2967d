import type { Command } from 'commander';
import type { BotFlags } from '../load.ts';
import { botCommand } from './options.ts';

export function addMcp(program: Command, signal: AbortSignal): void {
  botCommand(program, 'mcp')
    .description("offer a bot's agents to an MCP client, over stdio")
    .action(async (bot: string, flags: BotFlags) => {
      await (await import('../commands/mcp.ts')).mcp(bot, flags, signal);
    });
}
