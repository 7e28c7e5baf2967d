// Finds Troupe's own files: ready-made agents, built-in tools, tool hosts, pages and templates.
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import manifest from '../../package.json' with { type: 'json' };
import { messageOfError } from '../diagnostics/thrown.ts';
import { troupeHome } from './home.ts';
import { loadEmbeddedFiles } from '../lazy.cjs';

export const VERSION = manifest.version;

const installed = findInstall();

/** Whether this code runs inside a program's bundle, away from the package's files. */
export const IS_BUNDLED = installed === undefined;

/** A path in the package. In a bundle, only the files that scripts/build.js embeds are there. */
export function packagePath(...parts: string[]): string {
  return join(installed ?? unpack(), ...parts);
}

function findInstall(): string | undefined {
  // A CommonJS bundle has no URL.
  if (!import.meta.url) return undefined;
  const root = resolve(fileURLToPath(import.meta.url), '../../..');
  const isOurs = existsSync(join(root, 'schemas/bot.schema.json'));
  return isOurs && existsSync(join(root, 'tools/run_command.ts')) ? root : undefined;
}

/** Writes the embedded files to Troupe's home, once for each build, since other processes read them. */
function unpack(): string {
  const { hash, files } = loadEmbeddedFiles();
  const folder = join(troupeHome({}), 'unpacked', hash);
  if (existsSync(folder)) return folder;
  let draft: string | undefined;
  try {
    mkdirSync(dirname(folder), { recursive: true, mode: 0o700 });
    draft = mkdtempSync(`${folder}-`);
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(draft, path)), { recursive: true });
      writeFileSync(join(draft, path), text);
    }
    renameSync(draft, folder);
  } catch (cause) {
    if (draft) rmSync(draft, { recursive: true, force: true });
    // Another process may have got there first.
    if (existsSync(folder)) return folder;
    throw new Error(
      `Troupe runs from a bundle, and can't unpack its files into ${folder} (${messageOfError(cause)}). Set TROUPE_HOME to a folder that it may write to.`,
      { cause },
    );
  }
  return folder;
}
