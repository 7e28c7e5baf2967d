import { statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { glob } from 'tinyglobby';
import { kindOf } from '../../compiler/files/project.ts';
import { BotError } from '../../index.ts';
import { hasColor } from '../../terminal/color.ts';
import { printable } from '../../terminal/printable.ts';
import type { TestFlags } from './flags.ts';
import { loadBots, runTests } from './run.ts';
import { findTargets } from './targets.ts';

const POLL_MS = 300;
/** Not every file, or a report that is written beside the bot would start the next run. */
const SOURCES = '**/*.{yml,yaml,ts,mts,js,mjs,py,md}';
const CLEAR_SCREEN = '\x1b[2J\x1b[H';

/** When each file was last saved. */
type FileStamps = Map<string, string>;

/** Runs the tests after every change, until `signal` aborts. */
export async function watch(paths: string[], flags: TestFlags, signal: AbortSignal): Promise<void> {
  const folders = new Set(paths.filter((path) => kindOf(path) === 'folder'));
  const files = new Set<string>();
  const look = (): Promise<FileStamps> => stampsOf(folders, files);
  for (;;) {
    // Taken first, so that a save during the run counts.
    let before = await look();
    if (process.stdout.isTTY && process.env.TERM !== 'dumb') process.stdout.write(CLEAR_SCREEN);
    try {
      const targets = await findTargets(paths);
      const bots = await loadBots(targets, flags);
      for (const { entry } of targets) folders.add(dirname(entry));
      for (const file of bots.loaded.flatMap(({ suite }) => suite.runnable.bot.files))
        files.add(file);
      for (const file of bots.broken.flatMap(({ error }) => error.files)) files.add(file);
      before = new Map([...(await look()), ...before]);
      await runTests(bots, flags, signal);
    } catch (error) {
      // With nothing to watch, no save could fix it.
      if (signal.aborted || folders.size === 0 || !(error instanceof Error)) throw error;
      process.stderr.write(`${describe(error)}\n`);
    }
    process.stderr.write('\nWaiting for changes. Ctrl-C leaves.\n');
    await changeFrom(before, look, signal);
  }
}

function describe(error: Error): string {
  return error instanceof BotError
    ? error.format({ color: hasColor(process.stderr) })
    : `error: ${printable(error.message)}`;
}

/** Waits for the files to change and then stay the same, so that a save in several steps counts once. */
async function changeFrom(
  before: FileStamps,
  look: () => Promise<FileStamps>,
  signal: AbortSignal,
): Promise<void> {
  for (let last = before; ;) {
    await sleep(POLL_MS, undefined, { signal });
    const now = await look();
    if (areSame(now, last) && !areSame(now, before)) return;
    last = now;
  }
}

function areSame(one: FileStamps, other: FileStamps): boolean {
  return one.size === other.size && [...one].every(([file, stamp]) => other.get(file) === stamp);
}

async function stampsOf(folders: Set<string>, files: Set<string>): Promise<FileStamps> {
  const ignore = ['**/{node_modules,venv,site-packages}/**'];
  const found = await Promise.all(
    [...folders].map((cwd) =>
      glob(SOURCES, { cwd, ignore, absolute: true, followSymbolicLinks: false }),
    ),
  );
  return new Map([...files, ...found.flat()].map((file) => [resolve(file), stampOf(file)]));
}

function stampOf(file: string): string {
  try {
    const { mtimeMs, ino, size } = statSync(file);
    return `${mtimeMs} ${ino} ${size}`;
  } catch {
    return 'gone';
  }
}
