import { addAbortSignal } from 'node:stream';
import type { Bot } from '../../index.ts';
import { loadChat } from '../../tui/load-chat.ts';
import { linesOf } from '../lines.ts';
import { loaderOf, printWarnings, type BotFlags } from '../load.ts';
import { printerFor } from '../print.ts';

export type ChatFlags = BotFlags;

export async function chat(path: string, flags: ChatFlags, signal: AbortSignal): Promise<void> {
  const load = loaderOf(path, flags);
  const bot = await load();
  const isTerminal = process.stdin.isTTY && process.stdout.isTTY && process.env.TERM !== 'dumb';
  if (isTerminal && !flags.json) await (await loadChat())(bot, load, signal);
  else await chatByLines(bot, flags, signal);
}

async function chatByLines(bot: Bot, flags: ChatFlags, signal: AbortSignal): Promise<void> {
  printWarnings(bot);
  const conversation = bot.conversation();
  conversation.subscribe(printerFor(flags));
  try {
    const greeting = await conversation.start({ listen: true, signal });
    let isJustGreeted = greeting.messages.length > 0;
    for await (const line of linesOf(addAbortSignal(signal, process.stdin))) {
      if (signal.aborted) break;
      if (line !== '/init' || !isJustGreeted) await conversation.send(line, { signal });
      isJustGreeted = false;
    }
  } finally {
    conversation.close();
    await bot.close();
  }
}
