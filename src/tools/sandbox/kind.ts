import type { CompiledBot } from '../../program/bot.ts';
import type { ToolOrigin } from '../../program/tool.ts';

/** The built-in tools that get the network, and the variables that each of them sees. */
const VARIABLES = {
  web_search: [
    ...['SERPER_API_KEY', 'SERPER_BASE_URL', 'SERPAPI_API_KEY', 'SERPAPI_BASE_URL'],
    ...['BRAVE_API_KEY', 'BRAVE_BASE_URL', 'SEARXNG_URL'],
    ...['GOOGLE_API_KEY', 'GOOGLE_CSE_ID', 'GOOGLE_CSE_BASE_URL'],
  ],
  fetch_page: [],
  arxiv: ['ARXIV_BASE_URL'],
};

/** In the data folder. Each web tool works in a folder under it, and other tools can't see it. */
export const WEB_FOLDER = '.troupe-web';

export type WebTool = keyof typeof VARIABLES;

/** Tools of one kind share their processes, and see the same files. */
export type ToolKind = 'python' | 'javascript' | 'command' | WebTool;

export function isWebTool(name: string): name is WebTool {
  return Object.hasOwn(VARIABLES, name);
}

export function webToolsOf({ tools }: CompiledBot): WebTool[] {
  return [...tools.keys()]
    .filter(isWebTool)
    .filter((name) => tools.get(name)?.origin.kind === 'built-in');
}

/** What a web tool gets in place of the bot's `allow`. */
export function webToolPermissions(tool: WebTool): CompiledBot['allow'] {
  const env = [...VARIABLES[tool], 'TROUPE_WEB_CACHE_SECONDS'];
  return { net: true, env, read: [], write: [], run: [] };
}

/** The kind of process that a tool in a file runs in. */
export function kindOf(name: string, origin: Extract<ToolOrigin, { path: string }>): ToolKind {
  if (origin.kind === 'file') return origin.language;
  return isWebTool(name) ? name : 'command';
}

/** Whether tools of this kind are the bot's own code. */
export function isUserCode(kind: ToolKind): boolean {
  return kind === 'python' || kind === 'javascript';
}
