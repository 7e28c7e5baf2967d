import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parseEnv } from 'node:util';

type Environment = Record<string, string | undefined>;

/** The given variables, over those of the `.env` in a bot's folder. */
export async function environmentFor(
  folder: string | undefined,
  given: Environment,
): Promise<Environment> {
  if (folder === undefined) return { ...given };
  const bytes = await readFile(join(folder, '.env')).catch(() => Buffer.of());
  // PowerShell's `>` writes UTF-16.
  const text = new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : 'utf-8').decode(bytes);
  return { ...parseEnv(text), ...given };
}
