import { readFile, stat } from 'node:fs/promises';
import { UsageError } from '../../index.ts';
import { phraseOf } from '../../language/phrases.ts';
import { loadedBotOf } from '../../runtime/bot.ts';
import { notTakenLine } from '../../runtime/failure.ts';
import { botOfTurn } from '../../runtime/language.ts';
import { EXIT } from '../exit.ts';
import { loaderOf, printWarnings, type RunFlags } from '../load.ts';
import { printerFor, printNote } from '../print.ts';

const NO_PERSON = 'note: no person can answer here. "troupe chat" lets you play one.';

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
  const { agent, system, maxSteps, language, session } = flags;
  const images = flags.image && (await Promise.all(flags.image.map(imageUrl)));
  if (message.trim() === '' && !images) {
    throw new UsageError('The message is empty. To hear only the greeting, send /init.');
  }
  const bot = await loaderOf(path, flags)();
  try {
    printWarnings(bot);
    const conversation = bot.conversation({ agent, args: flags.arg, language, session });
    const compiled = loadedBotOf(bot).bot;
    const print = printerFor(flags);
    if (agent === undefined && message.trim() !== '/init') {
      // The bot opens first, so that the message answers its first question.
      const { status, events } = await conversation.start({ listen: true, maxSteps, signal });
      if (status === 'failed') process.exitCode = EXIT.fault;
      for (const event of events) if (event.type !== 'end' || status !== 'waiting') print(event);
      if (status === 'failed') printNote(phraseOf(botOfTurn(compiled, events), 'not_taken'));
      if (status === 'escalated' && !flags.json)
        printNote(`${NO_PERSON} The message was not sent.`);
      if (status !== 'waiting') return;
    }
    conversation.subscribe(print);
    const reply = await conversation.send(message, { system, maxSteps, images, signal });

    if (reply.status === 'escalated' && !flags.json) printNote(NO_PERSON);
    if (reply.status !== 'failed') return;
    process.exitCode = EXIT.fault;
    if (!flags.json) printNote(notTakenLine(reply.events, compiled));
  } finally {
    await bot.close();
  }
}

const MAX_MEGABYTES = 20;

/** The kinds that every provider takes, by how their files start, in hexadecimal. */
const SIGNATURES = {
  'image/png': /^89504e47/,
  'image/jpeg': /^ffd8ff/,
  'image/gif': /^47494638/,
  'image/webp': /^52494646.{8}57454250/,
};

/** A URL as it is, and a file as a `data:` URL. */
async function imageUrl(source: string): Promise<string> {
  if (/^(https?:\/\/|data:)/i.test(source)) return source;
  const refusal = (cause: string): UsageError => new UsageError(`--image ${source}: ${cause}`);

  const file = await stat(source).catch(() => undefined);
  if (!file?.isFile()) throw refusal('there is no such file. Give a file, or an https: URL.');
  if (file.size > MAX_MEGABYTES * 2 ** 20) {
    throw refusal(`the file is over ${MAX_MEGABYTES} MB. Give a smaller copy.`);
  }
  const bytes = await readFile(source);
  const start = bytes.toString('hex', 0, 12);
  const [type] = Object.entries(SIGNATURES).find(([, signature]) => signature.test(start)) ?? [];
  if (!type) throw refusal('this is not a PNG, JPEG, GIF or WebP image. Convert it to one.');
  return `data:${type};base64,${bytes.toString('base64')}`;
}
