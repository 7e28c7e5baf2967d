import { own, type JsonSchema } from '../json/json.ts';
import { show } from '../json/show.ts';

const KINDS: Record<string, string> = {
  number: 'a number',
  integer: 'a whole number',
  boolean: 'a yes or a no',
  date: 'a date',
  time: 'a time',
  'date-time': 'a date and a time',
  email: 'an email address',
  uri: 'a web address',
};

const BOUNDS: Record<string, string> = {
  exclusiveMinimum: 'above',
  minimum: 'no less than',
  exclusiveMaximum: 'below',
  maximum: 'no more than',
};

/** What an arg takes, as a user is told: "a whole number no less than 1". */
export function expectedOf(schema: JsonSchema): string | undefined {
  if (Array.isArray(schema.enum)) return `one of these: ${show(schema.enum.slice(0, 20))}`;
  const kind = own(KINDS, show(schema.format ?? schema.type ?? null));
  if (kind === undefined) {
    const description = show(schema.description ?? null).replace(/\.$/, '');
    return description.replace(/^\p{Lu}(?=\p{Ll}| )/u, (first) => first.toLowerCase()) || undefined;
  }
  const { minimum, maximum, multipleOf } = schema;
  const bounds =
    minimum !== undefined && maximum !== undefined
      ? `from ${show(minimum)} to ${show(maximum)}`
      : Object.entries(BOUNDS)
          .flatMap(([key, words]) => (key in schema ? `${words} ${show(schema[key] ?? null)}` : []))
          .join(' and ');
  const steps = multipleOf === undefined ? '' : `in steps of ${show(multipleOf)}`;
  return [kind, bounds, steps].filter(Boolean).join(' ');
}
