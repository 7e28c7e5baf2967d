import { UsageError } from '../../index.ts';
import { EXIT } from '../exit.ts';
import { imageUrl } from '../run/image.ts';
import { loaderOf, printWarnings } from '../load.ts';
import { printerFor } from '../print.ts';
import type { RunFlags } from '../run/flags.ts';

export async function run(
  path: string,
  message: string | undefined,
  flags: RunFlags,
  signal: AbortSignal,
): Promise<void> {
  if (flags.batch !== undefined) {
    if (message !== undefined) throw new UsageError('Give a message or --batch, not both.');
    return (await import('./batch.ts')).batch(path, flags.batch, flags, signal);
  }
  if (message === undefined)
    throw new UsageError("The 'message' is missing. Give one, or --batch.");
  if (flags.output !== undefined || flags.concurrency !== undefined) {
    throw new UsageError('--output and --concurrency need --batch.');
  }
  const { system, maxSteps } = flags;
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
      const { status, events } = await conversation.start({ listen: true, maxSteps, signal });
      if (status === 'failed') process.exitCode = EXIT.fault;
      for (const event of events) if (event.type !== 'end' || status !== 'waiting') print(event);
      if (status !== 'waiting') return;
    }
    conversation.subscribe(print);
    const reply = await conversation.send(message, { system, maxSteps, images, signal });

    if (reply.status === 'failed') process.exitCode = EXIT.fault;
  } finally {
    await bot.close();
  }
}
