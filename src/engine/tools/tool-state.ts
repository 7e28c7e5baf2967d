import type { JsonObject } from '../../json/json.ts';
import type { Tool } from '../../program/tool.ts';
import type { Turn } from '../turn.ts';

/** The fields that this conversation has for the class that a tool is a method of. */
export function stateOfTool(turn: Turn, tool: Tool): JsonObject | undefined {
  const key = keyOf(turn, tool);
  return key === undefined ? undefined : turn.state.instances?.[key];
}

export function keepStateOfTool(turn: Turn, tool: Tool, fields: JsonObject | undefined): void {
  const key = keyOf(turn, tool);
  if (key !== undefined && fields) (turn.state.instances ??= {})[key] = fields;
}

/** `tools.ts#Cart`, which still holds when the bot's folder has moved. */
function keyOf({ bot }: Turn, { origin }: Tool): string | undefined {
  if (origin.kind !== 'file' || origin.owner === undefined) return undefined;
  return `${origin.path.replace(`${bot.folder}/`, '')}#${origin.owner}`;
}
