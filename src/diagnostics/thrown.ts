/** The message of a caught value. Anything can be thrown, not only an `Error`. */
export function messageOfError(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The code that Node or a library gives an error, such as `ENOENT`. */
export function codeOfError(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error ? String(error.code) : undefined;
}
