import { codeOfError, messageOfError } from '../../diagnostics/thrown.ts';
import { StoreError, StoreUnavailable, UniqueViolation } from '../errors.ts';

function codeOf(error: unknown): string {
  return codeOfError(error) ?? '';
}

export function isBusy(error: unknown): boolean {
  return /^SQLITE_(BUSY|LOCKED|PROTOCOL)/.test(codeOf(error));
}

/** What SQLite or the file system threw, as a `Store` reports it. */
export function toStoreError(error: unknown, path: string): Error {
  if (error instanceof StoreError) return error;
  const code = codeOf(error);
  const reason = messageOfError(error);
  if (code === 'SQLITE_CONSTRAINT_UNIQUE') return new UniqueViolation(reason);
  if (isBusy(error)) {
    return new StoreUnavailable(
      `The store ${path} is locked by another program. Try again, or close that.`,
    );
  }
  if (/^SQLITE_(FULL|IOERR)|^ENOSPC/.test(code)) {
    return new StoreUnavailable(`The store ${path} can't be written (${reason}). Check its disk.`);
  }
  if (code === 'SQLITE_NOTADB') {
    return new StoreError(
      `${path} is not a SQLite database. Name another file; a new one is made for you.`,
    );
  }
  if (code.startsWith('SQLITE_CORRUPT')) {
    return new StoreError(`The store ${path} is damaged (${reason}). Restore it from a backup.`);
  }
  return new StoreError(
    `The store ${path} can't be used (${reason}). Name a file that you may write, in a folder that you may write.`,
  );
}
