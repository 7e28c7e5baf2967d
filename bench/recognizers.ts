// How many of the values in the specs of Recognizers-Text are read rightly, in four languages.
// Usage: npm run bench:recognizers -- FOLDER [--tuning] [--language de] [--type date]
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { z } from 'zod';
import { own, parseJson, type Json, type JsonSchema } from '../src/json/json.ts';
import { loadReader } from '../src/language/reader.ts';

const LOCALES = { english: 'en-US', spanish: 'es-ES', german: 'de-DE', french: 'fr-FR' };
const FILES = ['number', 'currency', 'datetime'];
const OUTCOMES = ['right', 'asked', 'misread', 'not found'];

interface Type {
  name: string;
  schema: JsonSchema;
}

/** Our types, by the specs' names. We have none for their ranges and repeating times. */
const TYPES: Record<string, Type> = {
  number: { name: 'number', schema: { type: 'number' } },
  currency: { name: 'money', schema: { type: 'number', format: 'money' } },
  'datetimeV2.duration': { name: 'duration', schema: { type: 'string', format: 'duration' } },
  'datetimeV2.date': { name: 'date', schema: { type: 'string', format: 'date' } },
  'datetimeV2.time': { name: 'time', schema: { type: 'string', format: 'time' } },
  'datetimeV2.datetime': { name: 'date-time', schema: { type: 'string', format: 'date-time' } },
};

const Resolved = z.object({
  value: z.string().nullish(),
  unit: z.string().nullish(),
  Mod: z.string().optional(),
});
const Spec = z.object({
  Input: z.string(),
  Context: z.object({ ReferenceDateTime: z.string() }).optional(),
  Results: z.array(
    z.object({
      Text: z.string(),
      TypeName: z.string().default(''),
      Start: z.number().optional(),
      Resolution: Resolved.extend({ values: z.array(Resolved).optional() }).nullish(),
    }),
  ),
});

interface Label {
  locale: string;
  type: Type;
  sentence: string;
  now: string;
  start: number;
  end: number;
  /** Any of these is right. The specs give "May 3" both in the past and in the future. */
  values: (string | number)[];
}

/**
 * Leaves out a label with no value, one that is a bound, such as "more than 4 days", and a date in
 * a spec that doesn't say what day it is.
 */
function labelsIn(spec: z.infer<typeof Spec>, locale: string): Label[] {
  const { Input: sentence, Context, Results } = spec;
  const now = Context?.ReferenceDateTime.slice(0, 19) ?? '2016-11-07T00:00:00';
  return Results.flatMap(({ Text, TypeName, Start, Resolution }) => {
    const type = own(TYPES, TypeName);
    const start = Start ?? sentence.toLowerCase().indexOf(Text.toLowerCase());
    if (!type || !Resolution || (!Context && type.name.startsWith('date'))) return [];
    const values = (Resolution.values ?? [Resolution]).flatMap(({ value, unit, Mod }) => {
      if (!value || Mod || value === 'not resolved') return [];
      if (/date|time/.test(type.name)) return value.replace(' ', 'T');
      // An amount of money is read in the main unit: 470 pence is 4.7.
      const isMinor = /^(?:cent(?:avo|ime|imo)?|céntimo|pence|penny|penique)s?$/i.test(unit ?? '');
      return Number(value.replace(',', '.')) / (isMinor ? 100 : 1);
    });
    const end = start + Text.length;
    return values.length > 0 ? { locale, type, sentence, now, start, end, values } : [];
  });
}

/** As the specs count them: a year has 365 days, and a month 30, or a twelfth of a year beside one. */
function secondsIn(duration: string): number {
  const days = { Y: 365, M: duration.includes('Y') ? 365 / 12 : 30, W: 7, D: 1 };
  const seconds = { H: 3600, M: 60, S: 1 };
  const sum = (part: string, sizes: Record<string, number>): number =>
    [...part.matchAll(/([\d.]+)([A-Z])/g)].reduce(
      (total, [, count, unit = '']) => total + Number(count) * (sizes[unit] ?? NaN),
      0,
    );
  const [date = '', time = ''] = duration.split('T');
  return sum(date, days) * 86_400 + sum(time, seconds);
}

function isSame(read: Json, label: string | number): boolean {
  if (typeof label === 'number') {
    const number = typeof read === 'string' ? secondsIn(read) : Number(read);
    return Math.abs(number - label) <= Math.abs(label) * 1e-9;
  }
  const plain = (text: string): string =>
    text.replace(/(?:Z|\+00:00)$/, '').replace(/(?<=\d\d:\d\d):00$/, '');
  return typeof read === 'string' && plain(read) === plain(label);
}

/** What is read in the whole sentence, where the label lies. */
async function valuesAt({ locale, type, sentence, now, start, end }: Label): Promise<Json[]> {
  const options = { locale, timeZone: 'UTC', now: Date.parse(`${now}Z`) };
  const reader = await loadReader([type.schema], options);
  const found = reader.find(sentence, type.schema);
  const here = found.filter((span) => span.start < end && span.end > start);
  return [...new Set(here.flatMap(({ readings }) => readings.map(({ value }) => value)))];
}

/** A question that doesn't offer the label counts as a misreading. */
function outcomeOf(read: Json[], { values }: Label): string {
  if (read.length === 0) return 'not found';
  if (!read.some((value) => values.some((label) => isSame(value, label)))) return 'misread';
  return read.length === 1 ? 'right' : 'asked';
}

const { positionals, values: flags } = parseArgs({
  allowPositionals: true,
  options: { tuning: { type: 'boolean' }, language: { type: 'string' }, type: { type: 'string' } },
});
const [folder] = positionals;
if (folder === undefined) {
  console.error('Name the folder that holds english-number.json and the other specs.');
  process.exit(2);
}

const labels = Object.entries(LOCALES)
  .filter(([, locale]) => locale.startsWith(flags.language ?? ''))
  .flatMap(([language, locale]) =>
    FILES.flatMap((file) => {
      const json = parseJson(readFileSync(join(folder, `${language}-${file}.json`), 'utf8'));
      const specs = z.array(Spec).parse(json);
      const half = Math.floor(specs.length / 2);
      const part = flags.tuning ? specs.slice(0, half) : specs.slice(half);
      return part.flatMap((spec) => labelsIn(spec, locale));
    }),
  )
  .filter(({ type }) => flags.type?.split(',').includes(type.name) ?? true);

const results: (Label & { read: Json[]; outcome: string })[] = [];
for (const label of labels) {
  const read = await valuesAt(label);
  results.push({ ...label, read, outcome: outcomeOf(read, label) });
}

const halves = flags.tuning ? 'first' : 'second';
console.log(`Recognizers-Text's specs (Microsoft, MIT), ${halves} halves\n`);
console.log(`| locale | type | count | ${OUTCOMES.join(' | ')} |\n${'| --- '.repeat(7)}|`);
for (const locale of [...Object.values(LOCALES), 'all']) {
  for (const name of [...Object.values(TYPES).map((type) => type.name), 'all']) {
    const rows = results.filter(
      (row) => [row.locale, 'all'].includes(locale) && [row.type.name, 'all'].includes(name),
    );
    const shares = OUTCOMES.map((outcome) => {
      const count = rows.filter((row) => row.outcome === outcome).length;
      return `${((100 * count) / rows.length).toFixed(1)}%`;
    });
    if (rows.length > 0) console.log(`| ${[locale, name, rows.length, ...shares].join(' | ')} |`);
  }
}

// Only the first halves show their misses, so that the others stay unseen.
for (const row of flags.tuning ? results : []) {
  const { outcome, locale, type, sentence, start, end, values, read, now } = row;
  if (outcome === 'right') continue;
  const marked = `${sentence.slice(0, start)}[${sentence.slice(start, end)}]${sentence.slice(end)}`;
  console.log(outcome, locale, type.name, JSON.stringify({ marked, values, read, now }));
}
