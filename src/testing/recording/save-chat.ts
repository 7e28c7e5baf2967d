import { existsSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import writeFileAtomic from 'write-file-atomic';
import { stringify } from 'yaml';
import type { Bot } from '../../runtime/bot.ts';
import { compileToRun } from '../../runtime/compile.ts';
import { UsageError } from '../../runtime/errors.ts';
import { TestConversation } from '../conversation.ts';
import { emptySetup } from '../format/test.ts';
import { writeTests } from '../format/write.ts';
import { observe } from '../observe.ts';
import { testOf } from '../transcribe.ts';
import { asInChat, standInsIn, type ChatLog } from './chat-log.ts';
import { recordingPathOf, writeRecordings } from './file.ts';
import { recorder } from './recorder.ts';
import { scrubberOf } from './scrub.ts';

export interface Saved {
  files: string[];
  caveat?: string;
}

/** Plays a chat again as a test would, and writes what happens then. So the test passes. */
export async function saveChat(
  chatted: Pick<Bot, 'files' | 'folder' | 'model'>,
  log: ChatLog,
  givenName: string,
  signal: AbortSignal,
): Promise<Saved> {
  const [entry = chatted.folder] = chatted.files;
  const runnable = await compileToRun(entry, {});
  const scrub = scrubberOf(runnable);
  const finished = scrub(log.exchanges.filter(isKept));
  if (finished.length === 0) throw new UsageError('There is nothing to save yet.');

  const events = finished.flatMap((exchange) => exchange.events);
  const now = log.began - (log.began % 1000);
  const setup = { ...emptySetup(), now, tools: standInsIn(events, runnable.bot) };
  const model = chatted.model ?? 'offline';
  const environment = recorder(asInChat(events, model), now, model, scrub);
  const conversation = await TestConversation.open(runnable, setup, environment, signal);
  try {
    for (const { move } of finished) await conversation.play(move);
  } finally {
    await conversation.close();
  }
  if (signal.aborted) throw new UsageError('Nothing was saved.');

  const name = scrub(givenName.replace(/\s+/g, ' ')) || 'chat';
  const path = freePath(chatted.folder, name);
  const files = [path];
  const recording = environment.recording();
  if (model !== 'offline' || recording.calls.length > 0 || recording.signatures) {
    files.push(recordingPathOf(path));
    await writeRecordings(recordingPathOf(path), new Map([[name, recording]]));
  }
  const tests = writeTests([testOf(name, setup, scrub(conversation.exchanges))]);
  const isUsualEntry = /^agents\.ya?ml$/.test(basename(entry));
  await writeFileAtomic(path, (isUsualEntry ? '' : stringify({ bot: basename(entry) })) + tests);

  const [inChat, inTest] = [finished, conversation.exchanges].map(saidIn);
  return {
    files: files.map((file) => relative(process.cwd(), file)),
    ...(!isDeepStrictEqual(inChat, inTest) && {
      caveat: 'Played again, the bot did not say quite what it said here. Read the test through.',
    }),
  };
}

/** A test can't be interrupted, nor start twice, and a model's outage is no part of a bot. */
function isKept({ move, events }: ChatLog['exchanges'][number], at: number): boolean {
  const isCut = events.some(
    (event) =>
      (event.type === 'end' && event.status === 'interrupted') ||
      (event.type === 'error' && event.fault === 'model'),
  );
  return !isCut && (move.kind !== 'start' || at === 0);
}

function saidIn(exchanges: ChatLog['exchanges']): string[][] {
  return exchanges.map(({ events }) => observe(events).messages);
}

function freePath(folder: string, name: string): string {
  const words = name
    .toLowerCase()
    .replace(/\.test\.ya?ml$/, '')
    .match(/[\p{L}\p{M}\p{N}]+/gu);
  const stem = Array.from(words?.join('-') ?? 'chat')
    .slice(0, 50)
    .join('');
  for (let count = 1; ; count += 1) {
    const path = join(folder, `${stem}${count > 1 ? `-${count}` : ''}.test.yml`);
    if (!existsSync(path) && !existsSync(recordingPathOf(path))) return path;
  }
}
