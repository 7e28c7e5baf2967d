import { addAbortSignal } from 'node:stream';
import { UsageError, type Bot } from '../../index.ts';
import type { KeptChat } from '../../runtime/durable/kept-chat.ts';
import { loadChat } from '../../tui/load-chat.ts';
import { linesOf } from '../lines.ts';
import { loaderOf, printWarnings, storeLocation, type BotFlags } from '../load.ts';
import { printerFor } from '../print.ts';

export interface ChatFlags extends BotFlags {
  conversation?: string;
  store?: string;
}

export async function chat(path: string, flags: ChatFlags, signal: AbortSignal): Promise<void> {
  const hasTerminal = process.stdin.isTTY && process.stdout.isTTY && process.env.TERM !== 'dumb';
  const isDrawn = hasTerminal && !flags.json;
  const kept = await keptChatOf(flags, isDrawn);
  const load = loaderOf(path, flags, kept && ((...given) => kept.load(...given)));
  try {
    const bot = await load();
    if (isDrawn) await (await loadChat())({ bot, load, keptAs: flags.conversation }, signal);
    else await chatByLines(bot, flags, signal);
  } finally {
    await kept?.close();
  }
}

async function keptChatOf(
  { conversation: id, store }: ChatFlags,
  trace: boolean,
): Promise<KeptChat | undefined> {
  if (id === undefined) {
    if (store === undefined) return undefined;
    throw new UsageError(
      '--store keeps only a conversation that has a name. Add --conversation ID.',
    );
  }
  const { KeptChat } = await import('../../runtime/durable/kept-chat.ts');
  return new KeptChat({ location: storeLocation(store), id, trace });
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
