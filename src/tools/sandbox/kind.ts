import type { ToolOrigin } from '../../program/tool.ts';
import type { ToolKind } from './setting.ts';
import { isWebTool } from './web-tools.ts';

/** The kind of process that a tool in a file runs in. */
export function kindOf(name: string, origin: Extract<ToolOrigin, { path: string }>): ToolKind {
  if (origin.kind === 'file') return origin.language;
  return isWebTool(name) ? name : 'command';
}

/** Whether tools of this kind are the bot's own code. */
export function isOwn(kind: ToolKind): boolean {
  return kind === 'python' || kind === 'javascript';
}
