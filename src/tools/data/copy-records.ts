import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { isJsonObject, parseJson } from '../../json/json.ts';

/** For each copied file: the size and mtime of the original and of the copy, just after copying. */
export type CopyRecords = Map<string, { original: string; copy: string }>;

export const COPY_RECORDS_FILE = '.troupe-copies';
const VERSION = 1;
const MAX_FILE_BYTES = 8 * 1024 * 1024;

export function stampOf({ size, mtimeMs }: fs.Stats): string {
  return `${size}:${mtimeMs}`;
}

/** Empty if the file is missing or damaged. Every copy then counts as changed, and is kept. */
export function readCopyRecords(folder: string): CopyRecords {
  const stored = parseJson(readPlainFile(join(folder, COPY_RECORDS_FILE)));
  const records: CopyRecords = new Map();
  if (!isJsonObject(stored) || stored.version !== VERSION || !isJsonObject(stored.files)) {
    return records;
  }
  for (const [name, stamps] of Object.entries(stored.files)) {
    const { original, copy } = isJsonObject(stamps) ? stamps : {};
    if (typeof original === 'string' && typeof copy === 'string') {
      records.set(name, { original, copy });
    }
  }
  return records;
}

export function writeCopyRecords(folder: string, records: CopyRecords): void {
  const text = JSON.stringify({ version: VERSION, files: Object.fromEntries(records) });
  const draft = join(folder, `.troupe-${randomUUID()}`);
  fs.writeFileSync(draft, text, { flag: 'wx' });
  try {
    fs.renameSync(draft, join(folder, COPY_RECORDS_FILE));
  } catch {
    // A tool has put a folder there. Without records, copies are only kept for longer.
    fs.rmSync(draft, { force: true });
  }
}

/** A tool may have left a link or a pipe in the file's place. */
function readPlainFile(path: string): string {
  let fd: number | undefined;
  try {
    fd = fs.openSync(path, fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK);
    const stats = fs.fstatSync(fd);
    return stats.isFile() && stats.size <= MAX_FILE_BYTES ? fs.readFileSync(fd, 'utf8') : '';
  } catch {
    return '';
  } finally {
    if (fd !== undefined) fs.closeSync(fd);
  }
}
