import type { JsonObject } from '../json/json.ts';
import { currentTask, type State } from './state.ts';

/* What the last call of each tool, agent and subflow has left. */

/** In a result from which a secret was taken, this key holds the real result, sealed. */
export const SEALED = ' sealed';

export function withoutSealed(result: JsonObject): JsonObject {
  if (!(SEALED in result)) return result;
  return Object.fromEntries(Object.entries(result).filter(([key]) => key !== SEALED));
}

/** A task reads the result of its own last call, or else the conversation's. */
export function readResult({ stack, results }: State, key: string): JsonObject | undefined {
  const result = currentTask(stack)[0]?.results?.[key] ?? results[key];
  return result && withoutSealed(result);
}

export function writeResult({ stack, results }: State, key: string, result: JsonObject): void {
  const [root] = currentTask(stack);
  results[key] = result;
  if (root) root.results = { ...root.results, [key]: result };
}

/** All results as the current task reads them. */
export function resultsOf({ stack, results }: State): State['results'] {
  return { ...results, ...currentTask(stack)[0]?.results };
}
