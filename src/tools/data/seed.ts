import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { codeOfError } from '../../diagnostics/thrown.ts';
import type { Warn } from '../../engine/ports.ts';
import type { CompiledBot } from '../../program/bot.ts';
import { isForTesting } from '../../system/test-files.ts';
import { isInside, isInsideAny, outermost, realPath } from '../paths.ts';
import { isSecret, secretsOfBot } from '../sandbox/secrets.ts';
import { walk, type FolderEntry } from '../walk.ts';
import {
  COPY_RECORDS_FILE,
  readCopyRecords,
  stampOf,
  writeCopyRecords,
  type CopyRecords,
} from './copy-records.ts';
import { ensureFolder, withSafePath } from './safe-path.ts';

const MAX_FILES = 2000;
const MAX_MB = 256;
const CODE = /\.(py|[cm]?[jt]sx?)$/;

const MAX_PATH_SEGMENTS = 4;

/** Copies the bot's files into its data folder, but not secrets, tests or what is `skipped`. */
export function seed(
  bot: CompiledBot,
  dataFolder: string,
  skipped: string[],
  warn: Warn,
  keepsCopies = false,
): void {
  const botFolder = realPath(bot.folder);
  // Paths in `allow.write` are linked and not copied, so that writes reach the originals.
  const shared = outermost(bot.allow.write.map(realPath)).filter(
    (path) => path !== botFolder && isInside(botFolder, path) && !isInside(dataFolder, path),
  );
  const { entries, complete } = originalsIn(botFolder, [
    ...skipped.filter((path) => !isInside(path, botFolder)),
    ...shared,
    ...secretsOfBot(bot),
  ]);
  const records = readCopyRecords(dataFolder);
  const place = (name: string, put: (path: string) => void): void => {
    try {
      withSafePath(dataFolder, name, put);
    } catch (error) {
      const reason = codeOfError(error) ?? 'an error';
      warn(`${name} could not be put in the tools' data folder, ${dataFolder} (${reason}).`);
    }
  };

  let bytesLeft = MAX_MB * 1024 * 1024;
  let isWhole = complete && entries.length <= MAX_FILES;
  for (const { path, dirent } of entries.slice(0, MAX_FILES)) {
    const name = relative(botFolder, path);
    if (dirent.isDirectory()) {
      place(name, ensureFolder);
    } else if (dirent.isSymbolicLink()) {
      const target = realPath(path);
      const isInBot = isInside(botFolder, target);
      place(name, linkTo(isInBot ? relative(dirname(path), target) || '.' : target));
    } else if (dirent.isFile()) {
      place(name, (copy) => {
        const { size } = fs.statSync(path);
        if (size > bytesLeft) {
          isWhole = false;
          return;
        }
        bytesLeft -= size;
        if (!keepsCopies || !existsSync(copy)) refresh(path, copy, name, records);
      });
    }
  }
  for (const path of shared) place(relative(botFolder, path), (link) => share(path, link));
  for (const name of repositoryPathsToBot(bot)) place(name, linkTo(relative(dirname(name), '.')));
  writeCopyRecords(dataFolder, records);
  if (!isWhole) {
    warn(
      `${botFolder} holds more than ${MAX_FILES} files or ${MAX_MB} MB, so the tools' data ` +
        'folder has only some of them. Tools can read the rest by their absolute paths.',
    );
  }
}

function originalsIn(folder: string, skipped: string[]): ReturnType<typeof walk> {
  const isLeftOut = (entry: FolderEntry): boolean =>
    ['.git', COPY_RECORDS_FILE].includes(entry.dirent.name) ||
    isSecret(entry) ||
    isForTesting(entry.path) ||
    isInsideAny(skipped, entry.path);
  const { entries, complete } = walk(folder, isLeftOut);
  // If a secret file is a symlink, its target is secret too.
  const targets = entries.filter(isSecret).map(({ path }) => realPath(path));
  const kept = entries.filter((entry) => !isLeftOut(entry) && !isInsideAny(targets, entry.path));
  return { entries: kept, complete };
}

/** Updates a copy, unless tools have changed it. Code is updated even then. */
function refresh(original: string, copy: string, name: string, records: CopyRecords): void {
  const stamp = stampOf(fs.statSync(original));
  const present = fs.lstatSync(copy, { throwIfNoEntry: false });
  if (present && !present.isSymbolicLink()) {
    const noted = records.get(name);
    // SQLite's latest changes may still be in its log.
    const isUntouched = noted?.copy === stampOf(present) && !fs.existsSync(`${copy}-wal`);
    if (isUntouched ? noted.original === stamp : !noted || !CODE.test(name)) return;
  }
  const draft = join(dirname(copy), `.troupe-${randomUUID()}`);
  try {
    fs.copyFileSync(original, draft, fs.constants.COPYFILE_EXCL | fs.constants.COPYFILE_FICLONE);
    const fd = fs.openSync(draft, fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK);
    // The original may be read-only, as in an installed package.
    fs.fchmodSync(fd, (fs.fstatSync(fd).mode & 0o777) | 0o600);
    records.set(name, { original: stamp, copy: stampOf(fs.fstatSync(fd)) });
    fs.closeSync(fd);
    fs.renameSync(draft, copy);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

function linkTo(target: string): (path: string) => void {
  return (path) => {
    if (!fs.lstatSync(path, { throwIfNoEntry: false })) fs.symlinkSync(target, path);
  };
}

/** If tools wrote here before `allow.write` named the path, their file is renamed and kept. */
function share(target: string, link: string): void {
  const present = fs.lstatSync(link, { throwIfNoEntry: false });
  if (present && !present.isSymbolicLink()) fs.renameSync(link, `${link}.${Date.now()}.old`);
  linkTo(target)(link);
}

/**
 * Code written to run from a repository's root names the bot's folder by a path such as
 * `examples/bank`. This finds such paths in the tools' source: the last segments of the bot's own
 * path, or `examples/NAME` for a bot that has been moved.
 */
function repositoryPathsToBot({ folder, tools }: CompiledBot): string[] {
  const files = [...tools.values()].flatMap(({ origin }) =>
    origin.kind === 'file' ? [origin.path] : [],
  );
  // `"a" / "b"` and `join("a", "b")` both read as `a/b`.
  const code = [...new Set(files)]
    .map((file) => readFileSync(file, 'utf8').replace(/['"]\s*[/,]\s*['"]/g, '/'))
    .join('\n');

  const segments = folder.split(sep).filter(Boolean);
  const tails = Array.from({ length: MAX_PATH_SEGMENTS - 1 }, (_, i) => segments.slice(-2 - i))
    .map((tail) => tail.join('/'))
    .filter((tail) => tail.includes('/') && code.includes(tail));
  const examples = (code.match(/(?<=['"/])examples\/[\w-]+(?=['"/])/g) ?? []).filter(
    (path) => !tails.some((tail) => tail.startsWith(`${path}/`)),
  );
  return [...new Set([...tails, ...examples])].filter((path) => !existsSync(join(folder, path)));
}
