import { codeOfError, messageOfError } from '../../diagnostics/thrown.ts';
import type { Work } from '../../engine/ports.ts';

const SYSTEM_ERRORS: Record<string, string> = {
  ENOENT: 'it does not exist.',
  EACCES: 'there is no permission to read it.',
  ELOOP: 'it is a link that leads back to itself.',
};

/**
 * Runs a step on one document. An error becomes a one-line warning, unless the work was aborted.
 */
export async function skipOnError<T>(
  name: string,
  work: Work,
  step: () => Promise<T>,
): Promise<T | undefined> {
  try {
    work.signal.throwIfAborted();
    return await step();
  } catch (error) {
    work.signal.throwIfAborted();
    work.warn(`${name} is left out: ${reasonOf(error)}`.replace(/\p{Cc}+/gu, ' '));
    return undefined;
  }
}

export function reasonOf(error: unknown): string {
  return SYSTEM_ERRORS[codeOfError(error) ?? ''] ?? messageOfError(error);
}
