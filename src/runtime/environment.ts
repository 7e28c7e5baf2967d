import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Environment } from '../program/settings.ts';
import { parseDotEnv } from '../system/dotenv.ts';

/** The given variables, over those of the `.env` in a bot's folder. */
export async function environmentFor(
  folder: string | undefined,
  given: Environment,
): Promise<Environment> {
  if (folder === undefined) return { ...given };
  const bytes = await readFile(join(folder, '.env')).catch(() => Buffer.of());
  return { ...parseDotEnv(bytes), ...given };
}
