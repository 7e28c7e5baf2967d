import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** The folder that holds all that Troupe keeps between runs. */
export function troupeHome(env: Record<string, string | undefined>): string {
  const read = (name: string): string | undefined => env[name] || process.env[name];
  const dataHome = read('XDG_DATA_HOME') || join(homedir(), '.local/share');
  return resolve(read('TROUPE_HOME') || join(dataHome, 'troupe'));
}
