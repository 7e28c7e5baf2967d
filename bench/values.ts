// How many of the dates, times and numbers in NLU++ (hotels) are read rightly.
// Usage: npm run bench:values -- FOLDER [--tuning]
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { isJsonObject, own, parseJson, type Json, type JsonSchema } from '../src/json/json.ts';
import { loadReader } from '../src/language/reader.ts';
import type { Found } from '../src/language/values/spans.ts';

type Kind = 'dates' | 'times' | 'numbers';

interface Label {
  kind: Kind;
  sentence: string;
  start: number;
  end: number;
  value: Json;
}

const SCHEMAS: Record<Kind, JsonSchema> = {
  dates: { type: 'string', format: 'date' },
  times: { type: 'string', format: 'time' },
  numbers: { type: 'integer' },
};
const SETTING = { locale: 'en-GB', timeZone: 'UTC', now: Date.UTC(2022, 2, 15, 9) };
const OUTCOMES = ['right', 'asked', 'misread', 'not found'];

function kindOf(slot: string): Kind | undefined {
  if (/^date(?:_from|_to)?$/.test(slot)) return 'dates';
  if (/^time(?:_from|_to)?$/.test(slot)) return 'times';
  return /^(?:number|people|adults|kids|rooms)$/.test(slot) ? 'numbers' : undefined;
}

function valueOf(label: Json): Json {
  if (!isJsonObject(label)) return label;
  const padded = (key: string): string => String(Number(label[key])).padStart(2, '0');
  return 'hour' in label
    ? ['hour', 'minute'].map(padded).join(':')
    : ['year', 'month', 'day'].map(padded).join('-');
}

function labelsIn(file: string): Label[] {
  const examples = parseJson(readFileSync(file, 'utf8'));
  if (!Array.isArray(examples)) throw new Error(`${file} is not a fold of NLU++`);
  return examples.filter(isJsonObject).flatMap(({ text: sentence, slots }) =>
    Object.entries(isJsonObject(slots) ? slots : {}).flatMap(([name, slot]) => {
      const kind = kindOf(name);
      if (!kind || typeof sentence !== 'string' || !isJsonObject(slot)) return [];
      const [start, end] = [slot.span].flat();
      const value = valueOf(own(slot, 'value') ?? own(slot, 'values') ?? null);
      return { kind, sentence, start: Number(start), end: Number(end), value };
    }),
  );
}

/** A question that doesn't offer the label counts as a misreading. */
function outcomeOf(found: Found[], label: Label): string {
  const values = new Set(found.flatMap(({ readings }) => readings.map(({ value }) => value)));
  if (values.size === 0) return 'not found';
  if (!values.has(label.value)) return 'misread';
  return values.size === 1 ? 'right' : 'asked';
}

const { positionals, values: flags } = parseArgs({
  allowPositionals: true,
  options: { tuning: { type: 'boolean' } },
});
const [folder] = positionals;
if (folder === undefined) {
  console.error('Name the folder that holds fold0.json to fold9.json of NLU++ (hotels).');
  process.exit(2);
}

const folds = flags.tuning ? [0, 1, 2, 3, 4] : [5, 6, 7, 8, 9];
const labels = folds.flatMap((fold) => labelsIn(join(folder, `fold${fold}.json`)));
const reader = await loadReader(Object.values(SCHEMAS), SETTING);
const inputs: Record<string, (label: Label) => Found[]> = {
  span: ({ sentence, start, end, kind }) => reader.find(sentence.slice(start, end), SCHEMAS[kind]),
  sentence: ({ sentence, start, end, kind }) =>
    reader.find(sentence, SCHEMAS[kind]).filter((found) => found.start < end && found.end > start),
};

console.log(`NLU++ (Casanueva et al. 2022, CC BY 4.0), folds ${folds.join(', ')}, en-GB\n`);
console.log(`| given | values | count | ${OUTCOMES.join(' | ')} |\n${'| --- '.repeat(7)}|`);
for (const [input, find] of Object.entries(inputs)) {
  for (const kind of [...Object.keys(SCHEMAS), 'all']) {
    const outcomes = labels
      .filter((label) => kind === 'all' || label.kind === kind)
      .map((label) => outcomeOf(find(label), label));
    const shares = OUTCOMES.map((outcome) => {
      const count = outcomes.filter((each) => each === outcome).length;
      return `${((100 * count) / outcomes.length).toFixed(1)}%`;
    });
    console.log(`| ${input} | ${kind} | ${outcomes.length} | ${shares.join(' | ')} |`);
  }
}

// Only the tuning folds show their misses, so that the others stay unseen.
for (const label of flags.tuning ? labels : []) {
  for (const [input, find] of Object.entries(inputs)) {
    const found = find(label);
    const outcome = outcomeOf(found, label);
    if (outcome === 'right') continue;
    const { sentence, start, end, value } = label;
    const titles = found.flatMap(({ readings }) => readings.map(({ title }) => title));
    console.log(
      outcome,
      input,
      JSON.stringify([sentence.slice(start, end), value, titles, sentence]),
    );
  }
}
