import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { troupe, type CliOptions } from './cli.ts';
import { folderWith } from './folder.ts';

/**
 * Runs the built CLI, and lists the modules that ran, one a line, by V8's own record.
 * One inside the bundle is a function that is named for its file.
 */
export async function troupeAndItsModules(args: string[], { cwd, env }: CliOptions) {
  const records = folderWith();
  const result = await troupe(args, { cwd, env: { ...env, NODE_V8_COVERAGE: records } });
  const modules: string[] = [];
  for (const file of readdirSync(records)) {
    for (const { url, functions } of JSON.parse(readFileSync(join(records, file), 'utf8')).result) {
      modules.push(url);
      for (const { functionName, ranges } of functions) {
        if (functionName.includes('/') && ranges[0].count > 0) modules.push(functionName);
      }
    }
  }
  return { ...result, modules: modules.join('\n') };
}
