import { isJsonObject, own, type Json, type JsonSchema } from '../../json/json.ts';
import { patternOf } from '../../json/patterns.ts';
import { oneOf, type Random } from './random.ts';
import { textMatching } from './text-matching.ts';

const TEXTS = ['Alex', 'Lisbon', 'Morgan', 'Maple'];
const FORMATS: Record<string, string[]> = {
  date: ['2030-05-17', '2030-06-21', '2030-11-28'],
  time: ['19:30', '08:15', '13:00'],
  'date-time': ['2030-05-17T19:30:00+00:00', '2030-06-21T08:15:00+00:00'],
  email: ['alex@example.com', 'morgan@example.org'],
  phone: ['+12025550123', '+442079460123'],
  duration: ['PT30M', 'PT2H', 'P3D'],
  uri: ['https://example.com/page', 'https://example.org/other'],
};

/** An ordinary value of a type: always the same one, unless `random` is given. */
export function sampleOf(schema: Json | undefined, random?: Random): Json {
  if (!isJsonObject(schema)) return sampleOf({}, random);
  if (schema.const !== undefined) return schema.const;
  if (Array.isArray(schema.enum)) return oneOf(schema.enum.filter(isValue), random) ?? null;
  const options = schema.anyOf ?? schema.oneOf;
  if (Array.isArray(options)) {
    const others = options.filter((option) => !isJsonObject(option) || option.type !== 'null');
    return sampleOf(oneOf(others, random), random);
  }
  switch ([schema.type].flat().find((type) => type !== 'null')) {
    case 'boolean':
      return oneOf([true, false], random) ?? true;
    case 'integer':
    case 'number':
      return numberFor(schema, random);
    case 'array': {
      const length = Math.min(Math.max(numberAt(schema, 'minItems') ?? 1, 1), 100);
      return Array.from({ length }, () => sampleOf(schema.items, random));
    }
    case 'object': {
      const properties = isJsonObject(schema.properties) ? Object.entries(schema.properties) : [];
      return Object.fromEntries(properties.map(([key, part]) => [key, sampleOf(part, random)]));
    }
    default:
      return textFor(schema, random);
  }
}

function numberFor(schema: JsonSchema, random?: Random): number {
  const above = numberAt(schema, 'exclusiveMinimum');
  const below = numberAt(schema, 'exclusiveMaximum');
  const least = numberAt(schema, 'minimum') ?? above ?? -Infinity;
  const most = numberAt(schema, 'maximum') ?? below ?? Infinity;
  const step = numberAt(schema, 'multipleOf') ?? 1;
  const lowest = above === undefined ? Math.ceil(least / step) : Math.floor(above / step) + 1;
  const highest = below === undefined ? Math.floor(most / step) : Math.ceil(below / step) - 1;
  if (lowest > highest) return (least + most) / 2;
  const wanted = oneOf([2, 1, 3, 5, 12, 40, 250, 5000], random) ?? 2;
  return Number(
    (Math.min(Math.max(Math.ceil(wanted / step), lowest), highest) * step).toPrecision(15),
  );
}

function textFor(schema: JsonSchema, random?: Random): string {
  const { format, pattern, examples } = schema;
  const given = Array.isArray(examples) ? oneOf(examples, random) : undefined;
  if (typeof given === 'string') return given;
  const formatted = typeof format === 'string' ? own(FORMATS, format) : undefined;
  const matching = typeof pattern === 'string' && textMatching(patternOf(pattern), random);
  if (matching && !formatted) return matching;
  return (oneOf(formatted ?? TEXTS, random) ?? '')
    .padEnd(Math.min(numberAt(schema, 'minLength') ?? 0, 1000), 'a')
    .slice(0, numberAt(schema, 'maxLength'));
}

function numberAt(schema: JsonSchema, key: string): number | undefined {
  const value = schema[key];
  return typeof value === 'number' ? value : undefined;
}

function isValue(value: Json): boolean {
  return value !== null;
}

/** What a user types to give a value. */
export function wordsFor(value: Json, schema?: Json): string {
  const { items, format } = isJsonObject(schema) ? schema : { items: null, format: null };
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  if (Array.isArray(value)) return value.map((item) => wordsFor(item, items)).join(' and ');
  if (typeof value !== 'string') return JSON.stringify(value);
  if (format === 'time') return clockWords(value);
  if (format === 'date-time') return `${value.slice(0, 10)} at ${clockWords(value.slice(11))}`;
  return value;
}

/** "10:30" alone could be morning or evening. */
function clockWords(time: string): string {
  return /^1[0-2]/.test(time)
    ? `${time.slice(0, 5)} ${time.startsWith('12') ? 'pm' : 'am'}`
    : time.slice(0, 5);
}
