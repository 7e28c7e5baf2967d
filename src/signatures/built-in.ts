import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import type { Tool } from '../program/tool.ts';
import { packagePath } from '../system/package.ts';
import { readTools } from './read.ts';

/** Each is the function of that name in `tools/NAME.ts`. */
export const BUILT_IN_NAMES: readonly string[] = [
  'run_command',
  'web_search',
  'fetch_page',
  'arxiv',
];

export async function builtInTool(name: string): Promise<Tool | undefined> {
  if (!BUILT_IN_NAMES.includes(name)) return undefined;
  const shown = `tools/${name}.ts`;
  const path = packagePath(shown);
  const { tools } = await readTools({ path, shown, text: await readFile(path, 'utf8') });
  const tool = tools.find((candidate) => candidate.name === name);
  if (tool?.origin.kind !== 'file') return undefined;
  return { ...tool, origin: { ...tool.origin, kind: 'built-in' } };
}
