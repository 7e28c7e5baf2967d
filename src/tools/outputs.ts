import type { ToolOutcome } from '../engine/ports.ts';
import { isJsonObject, own, type Json } from '../json/json.ts';
import type { Tool } from '../program/tool.ts';

/** Gives what a tool returned the names of its declared outputs. */
export function withOutputs({ name, outputs }: Tool, outcome: ToolOutcome): ToolOutcome {
  if (!outputs || !outcome.ok) return outcome;
  const values = valuesOf(outputs, outcome.value);
  const missing = outputs.filter((_, at) => values[at] === undefined);
  if (missing.length === 0 && values.length === outputs.length) {
    const value = Object.fromEntries(outputs.map((output, at) => [output, values[at] ?? null]));
    return { ...outcome, value };
  }
  const fault = missing.length > 0 ? `no ${missing.join(' or ')}` : `${values.length} values`;
  const error = `${name} returned ${fault}. Its signature says that it returns ${outputs.join(', ')}.`;
  return { ok: false, error, printed: outcome.printed };
}

function valuesOf(outputs: string[], value: Json): (Json | undefined)[] {
  if (value === null) return [];
  if (isJsonObject(value)) {
    const named = outputs.map((output) => own(value, output));
    // A lone output may itself be a mapping.
    return outputs.length === 1 && named[0] === undefined ? [value] : named;
  }
  return Array.isArray(value) && outputs.length > 1 ? value : [value];
}
