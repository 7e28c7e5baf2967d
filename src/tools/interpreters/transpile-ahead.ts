import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { transform } from 'sucrase';
import writeFileAtomic from 'write-file-atomic';
import { messageOfError } from '../../diagnostics/thrown.ts';
import { packagePath } from '../../system/package.ts';
import { bareSource, sucraseOptions, transpiledName } from '../hosts/transpile.ts';
import { walk } from '../walk.ts';

/**
 * A tool host can't load sucrase out of a bundle, so the bundle transpiles a folder's TypeScript
 * for it. Returns the folder of the results, which holds no other bot's code.
 */
export async function transpileAhead(folder: string): Promise<string> {
  const results = packagePath('transpiled', transpiledName(folder).slice(0, 16));
  mkdirSync(results, { recursive: true });
  const { entries } = walk(folder, ({ dirent }) => dirent.name.startsWith('.'));
  for (const { path, dirent } of entries) {
    // Not a link, which could lead to a file that the sandbox hides.
    if (!dirent.isFile() || !/\.(?:[mc]?ts|tsx)$/.test(path)) continue;
    const source = bareSource(readFileSync(path, 'utf8'));
    const result = join(results, transpiledName(source));
    if (!existsSync(result)) await writeFileAtomic(result, transpiled(source, path));
  }
  return results;
}

/** A syntax error matters only if a tool imports the file. */
function transpiled(source: string, path: string): string {
  try {
    return transform(source, sucraseOptions(path, 'typescript')).code;
  } catch (error) {
    return `throw new SyntaxError(${JSON.stringify(messageOfError(error))});`;
  }
}
