import type { ModelRequest } from '../engine/ports.ts';
import { parseJson } from '../json/json.ts';
import { withoutFillers } from './schema.ts';

/** The system prompt, for a model that would not otherwise see the schema of its answer. */
export function systemWithSchema({ system, answer }: ModelRequest): string {
  if (!answer) return system;
  const demand = `Answer with JSON alone. It must fit this JSON Schema:\n${JSON.stringify(answer.schema)}`;
  return system ? `${system}\n\n${demand}` : demand;
}

/** The JSON in a reply, as the caller's schema has it. Anything else is left for the caller. */
export function answerIn(text: string, { answer }: ModelRequest): string {
  if (!answer) return text;
  const value = parseJson(text) ?? parseJson(/```(?:json)?([^]*)```/.exec(text)?.[1] ?? '');
  if (value === undefined) return text;
  return JSON.stringify(text.includes('null') ? withoutFillers(value, [answer.schema]) : value);
}
