import type { Command } from 'commander';
import type { ChatFlags } from '../commands/chat.ts';
import { storeOption, talkCommand } from './options.ts';
import { conversationId } from './parsers.ts';

export function addChat(program: Command, signal: AbortSignal): void {
  talkCommand(program, 'chat')
    .description('chat with a bot; piped input is one message a line')
    .option(
      '--conversation <id>',
      'keep the conversation under this name, or resume it',
      conversationId,
    )
    .addOption(storeOption())
    .action(async (bot: string, flags: ChatFlags) => {
      await (await import('../commands/chat.ts')).chat(bot, flags, signal);
    });
}
