import type { JsonSchema } from '../../json/json.ts';
import { validationError } from '../../json/validate.ts';

export interface Contradiction {
  keyword: string;
  message: string;
  remedy: string;
}

const RANGES = [
  ['minimum', 'maximum'],
  ['exclusiveMinimum', 'maximum'],
  ['minimum', 'exclusiveMaximum'],
  ['exclusiveMinimum', 'exclusiveMaximum'],
  ['minLength', 'maxLength'],
  ['minItems', 'maxItems'],
] as const;

/** Where a schema contradicts itself. */
export function contradictionIn(schema: JsonSchema): Contradiction | undefined {
  for (const [lower, upper] of RANGES) {
    const [least, most] = [schema[lower], schema[upper]];
    if (typeof least !== 'number' || typeof most !== 'number') continue;
    if (least < most || (least === most && !`${lower}${upper}`.includes('exclusive'))) continue;
    return {
      keyword: upper,
      message: `no value fits both "${lower}: ${least}" and "${upper}: ${most}"`,
      remedy: 'correct one of the two',
    };
  }
  const { enum: choices, default: fallback, ...others } = schema;
  for (const choice of Array.isArray(choices) ? choices : []) {
    const reason = choice !== null && validationError(choice, others);
    if (!reason) continue;
    return {
      keyword: 'enum',
      message: `the choice ${JSON.stringify(choice)} does not fit its own type: it ${reason}`,
      remedy: 'correct the choice, or the type',
    };
  }
  const reason = fallback !== undefined && validationError(fallback, schema);
  if (!reason) return undefined;
  return {
    keyword: 'default',
    message: `the default ${JSON.stringify(fallback)} does not fit its own type: it ${reason}`,
    remedy: 'give a default that fits, or none',
  };
}
