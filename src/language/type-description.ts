import { own, type JsonSchema } from '../json/json.ts';
import { show } from '../json/show.ts';

/** The words that tell a user what an arg accepts. A value follows each but `types` and `and`. */
export interface TypeWords {
  /** By a schema's format, or else its type. */
  types: Record<string, string>;
  oneOf: string;
  amountIn: string;
  from: string;
  to: string;
  bounds: Record<'exclusiveMinimum' | 'minimum' | 'exclusiveMaximum' | 'maximum', string>;
  and: string;
  steps: string;
  /** Then an author's description keeps its first capital within a sentence. */
  capitalisesNouns?: boolean;
}

const MOST_CHOICES = 20;

export function describeTypeIn(words: TypeWords, schema: JsonSchema): string | undefined {
  if (Array.isArray(schema.enum))
    return `${words.oneOf} ${show(schema.enum.slice(0, MOST_CHOICES))}`;
  const kind =
    typeof schema.currency === 'string'
      ? `${words.amountIn} ${schema.currency}`
      : own(words.types, show(schema.format ?? schema.type ?? null));
  if (kind === undefined) {
    const description = show(schema.description ?? null).replace(/\.$/, '');
    if (words.capitalisesNouns) return description || undefined;
    return description.replace(/^\p{Lu}(?=\p{Ll}| )/u, (first) => first.toLowerCase()) || undefined;
  }
  const { minimum, maximum, multipleOf } = schema;
  const bounds =
    minimum !== undefined && maximum !== undefined
      ? `${words.from} ${show(minimum)} ${words.to} ${show(maximum)}`
      : Object.entries(words.bounds)
          .flatMap(([key, bound]) => (key in schema ? `${bound} ${show(schema[key] ?? null)}` : []))
          .join(` ${words.and} `);
  const steps = multipleOf === undefined ? '' : `${words.steps} ${show(multipleOf)}`;
  return [kind, bounds, steps].filter(Boolean).join(' ');
}
