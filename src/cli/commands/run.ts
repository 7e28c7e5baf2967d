import { UsageError } from '../../index.ts';
import { EXIT } from '../exit.ts';
import { imageUrl } from '../image.ts';
import { loaderOf, printWarnings, type BotFlags } from '../load.ts';
import { printerFor } from '../print.ts';

export interface RunFlags extends BotFlags {
  agent?: string;
  arg?: Record<string, string>;
  system?: string;
  image?: string[];
}

export async function run(
  path: string,
  message: string,
  flags: RunFlags,
  signal: AbortSignal,
): Promise<void> {
  const images = flags.image && (await Promise.all(flags.image.map(imageUrl)));
  if (message.trim() === '' && !images) {
    throw new UsageError('The message is empty. To hear only the greeting, send /init.');
  }
  const bot = await loaderOf(path, flags)();
  try {
    printWarnings(bot);
    const conversation = bot.conversation({ agent: flags.agent, args: flags.arg });
    const print = printerFor(flags);
    if (flags.agent === undefined && message.trim() !== '/init') {
      // The bot opens first, so that the message answers its first question.
      const { status, events } = await conversation.start({ listen: true, signal });
      if (status === 'failed') process.exitCode = EXIT.fault;
      for (const event of events) if (event.type !== 'end' || status !== 'waiting') print(event);
      if (status !== 'waiting') return;
    }
    conversation.subscribe(print);
    const reply = await conversation.send(message, { system: flags.system, images, signal });

    if (reply.status === 'failed') process.exitCode = EXIT.fault;
  } finally {
    await bot.close();
  }
}
