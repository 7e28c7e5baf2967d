// The commands that talk to one bot.
import { Option, type Command } from 'commander';
import type { ChatFlags } from '../commands/chat.ts';
import type { McpFlags } from '../commands/mcp.ts';
import type { RunFlags } from '../load.ts';
import {
  botCommand,
  conversationId,
  count,
  namedValues,
  repeatable,
  sessionOption,
  storeOption,
  talkCommand,
} from './options.ts';

export function addChat(program: Command, signal: AbortSignal): void {
  talkCommand(program, 'chat')
    .description('chat with a bot; piped input is one message a line')
    .option(
      '--conversation <id>',
      'keep the conversation under this name, or resume it',
      conversationId,
    )
    .addOption(storeOption())
    .addOption(sessionOption())
    .action(async (bot: string, flags: ChatFlags) => {
      await (await import('../commands/chat.ts')).chat(bot, flags, signal);
    });
}

export function addRun(program: Command, signal: AbortSignal): void {
  talkCommand(program, 'run')
    .description('send a bot one message, or a file of them, and print its reply')
    .argument('[message]', 'what the user says')
    .option('--agent <name>', 'run this agent alone')
    .option('--arg <name=value>', 'set an arg; may be repeated', namedValues)
    .addOption(sessionOption())
    .option('--system <text>', "add this to the llm agents' prompts")
    .option('--image <file|url>', 'attach an image; may be repeated', repeatable())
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

export function addMcp(program: Command, signal: AbortSignal): void {
  botCommand(program, 'mcp')
    .description("offer a bot's agents to an MCP client, over stdio")
    .addOption(sessionOption())
    .option('--store <path|url>', "keep conversations in a server's store, for people and events")
    .action(async (bot: string, flags: McpFlags) => {
      await (await import('../commands/mcp.ts')).mcp(bot, flags, signal);
    });
}
