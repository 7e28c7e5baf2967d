import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { troupe, type CliOptions } from './cli.ts';
import { folderWith } from './folder.ts';

/** Runs the built CLI, and lists the modules that it loaded, one a line, by V8's own record. */
export async function troupeAndItsModules(args: string[], { cwd, env }: CliOptions) {
  const records = folderWith();
  const result = await troupe(args, { cwd, env: { ...env, NODE_V8_COVERAGE: records } });
  const modules: string[] = [];
  for (const file of readdirSync(records)) {
    for (const { url } of JSON.parse(readFileSync(join(records, file), 'utf8')).result) {
      modules.push(url);
      // The build puts a comment with its path before each module that it joins.
      if (!url.startsWith(new URL('../../dist/', import.meta.url).href)) continue;
      modules.push(...(readFileSync(new URL(url), 'utf8').match(/(?<=^\/\/ )src\/.*/gm) ?? []));
    }
  }
  return { ...result, modules: modules.join('\n') };
}
