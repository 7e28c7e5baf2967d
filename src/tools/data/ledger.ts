import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { isJsonObject, parseJson } from '../../json/json.ts';

/** For each file that was copied: how the original and the copy looked just afterwards. */
export type Ledger = Map<string, { original: string; copy: string }>;

export const LEDGER_NAME = '.troupe-copies';
const VERSION = 1;
const LARGEST_LEDGER = 8 * 1024 * 1024;

export function stampOf({ size, mtimeMs }: fs.Stats): string {
  return `${size}:${mtimeMs}`;
}

/** Empty when it is missing or spoilt, which makes every copy count as changed, and so stay. */
export function readLedger(folder: string): Ledger {
  const stored = parseJson(readPlainFile(join(folder, LEDGER_NAME)));
  const ledger: Ledger = new Map();
  if (!isJsonObject(stored) || stored.version !== VERSION || !isJsonObject(stored.files)) {
    return ledger;
  }
  for (const [name, stamps] of Object.entries(stored.files)) {
    const { original, copy } = isJsonObject(stamps) ? stamps : {};
    if (typeof original === 'string' && typeof copy === 'string') {
      ledger.set(name, { original, copy });
    }
  }
  return ledger;
}

export function writeLedger(folder: string, ledger: Ledger): void {
  const text = JSON.stringify({ version: VERSION, files: Object.fromEntries(ledger) });
  const draft = join(folder, `.troupe-${randomUUID()}`);
  fs.writeFileSync(draft, text, { flag: 'wx' });
  try {
    fs.renameSync(draft, join(folder, LEDGER_NAME));
  } catch {
    // A tool has put a folder there. Without a ledger, copies are only kept for longer.
    fs.rmSync(draft, { force: true });
  }
}

/** A tool may have left a link or a pipe in the file's place. */
function readPlainFile(path: string): string {
  let fd: number | undefined;
  try {
    fd = fs.openSync(path, fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK);
    const stats = fs.fstatSync(fd);
    return stats.isFile() && stats.size <= LARGEST_LEDGER ? fs.readFileSync(fd, 'utf8') : '';
  } catch {
    return '';
  } finally {
    if (fd !== undefined) fs.closeSync(fd);
  }
}
