// How well a bot with no chat model routes Banking77 and CLINC150, by words and with embeddings.
// Usage: npm run bench:routing -- FOLDER [--examples 10] [--sample N] [--set NAME] [--embedding NAME]
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { parse } from 'csv-parse/sync';
import { loadBot, type Bot } from '../src/index.ts';
import { isJsonObject, parseJson, type JsonObject } from '../src/spec/json.ts';

interface Labelled {
  text: string;
  intent: string;
}

interface DataSet {
  train: Labelled[];
  test: Labelled[];
  outOfScope: Labelled[];
}

/** The agents that a message was given to, or that the user was asked to choose from. */
interface Outcome {
  kind: 'routed' | 'asked' | 'declined';
  agents: string[];
}

function banking77(folder: string): DataSet {
  const read = (file: string): Labelled[] =>
    parse(readFileSync(join(folder, file)), { from: 2 }).map(labelled);
  return { train: read('train.csv'), test: read('test.csv'), outOfScope: [] };
}

function clinc150(folder: string): DataSet {
  const data = parseJson(readFileSync(join(folder, 'data_full.json'), 'utf8'));
  const read = (part: string): Labelled[] => {
    const rows = isJsonObject(data) ? data[part] : undefined;
    return Array.isArray(rows) ? rows.filter((row) => Array.isArray(row)).map(labelled) : [];
  };
  return { train: read('train'), test: read('test'), outOfScope: read('oos_test') };
}

function labelled([text, intent]: unknown[]): Labelled {
  return { text: String(text).trim(), intent: agentFor(String(intent)) };
}

/** The suffix keeps an intent such as `date` or `no` from meaning something to the language. */
function agentFor(intent: string): string {
  return `${intent.toLowerCase().replace(/\W/g, '')}_`;
}

/** The first by their SHA-256: a random sample that is the same on every run. */
function sampleOf(rows: Labelled[], size: number): Labelled[] {
  return rows
    .map((row) => ({ row, key: createHash('sha256').update(row.text).digest('hex') }))
    .sort((a, b) => (a.key < b.key ? -1 : 1))
    .slice(0, size)
    .map(({ row }) => row);
}

function definitionOf(train: Labelled[], examples: number): JsonObject {
  const intents = [...new Set(train.map(({ intent }) => intent))];
  const agents = intents.map((name): [string, JsonObject] => {
    const own = train.filter(({ intent }) => intent === name);
    const description = name.replaceAll('_', ' ').trim();
    const texts = sampleOf(own, examples).map(({ text }) => text);
    return [name, { type: 'flow agent', description, examples: texts, steps: [{ bot: name }] }];
  });
  return {
    ...Object.fromEntries(agents),
    main: { type: 'ensemble agent', contains: intents, fallback: 'Sorry.' },
  };
}

async function outcomeOf(bot: Bot, text: string): Promise<Outcome> {
  const conversation = bot.conversation();
  const { events } = await conversation.send(text);
  conversation.close();
  const trouble = events.find(
    (event) =>
      event.type === 'error' || (event.type === 'warning' && event.text.includes('local/')),
  );
  if (trouble) throw new Error(JSON.stringify(trouble));
  const first = events.find((event) => event.type === 'message');
  if (first?.buttons?.length) {
    const agents = first.buttons.map((title) => agentFor(title.trim().replaceAll(' ', '_')));
    return { kind: 'asked', agents };
  }
  return first?.text.endsWith('_')
    ? { kind: 'routed', agents: [first.text] }
    : { kind: 'declined', agents: [] };
}

async function measure(bot: Bot, set: DataSet, size: number): Promise<Record<string, number>> {
  const play = async (rows: Labelled[]): Promise<(Labelled & Outcome)[]> => {
    const played = [];
    for (const row of sampleOf(rows, size)) {
      played.push({ ...row, ...(await outcomeOf(bot, row.text)) });
    }
    return played;
  };
  const percent = <T>(rows: T[], holds: (row: T) => boolean): number =>
    Math.round((1000 * rows.filter(holds).length) / rows.length) / 10;
  const [inside, outside] = [await play(set.test), await play(set.outOfScope)];
  return {
    messages: inside.length,
    'first choice right': percent(inside, (it) => it.agents[0] === it.intent),
    'routed rightly': percent(inside, (it) => it.kind === 'routed' && it.agents[0] === it.intent),
    'routed wrongly': percent(inside, (it) => it.kind === 'routed' && it.agents[0] !== it.intent),
    asked: percent(inside, (it) => it.kind === 'asked'),
    declined: percent(inside, (it) => it.kind === 'declined'),
    ...(outside.length > 0 && {
      'out of scope: declined': percent(outside, (it) => it.kind === 'declined'),
      'not routed': percent(outside, (it) => it.kind !== 'routed'),
    }),
  };
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    examples: { type: 'string', default: '10' },
    sample: { type: 'string', default: 'Infinity' },
    set: { type: 'string' },
    embedding: { type: 'string', default: 'local/Xenova/all-MiniLM-L6-v2' },
  },
});
const [folder] = positionals;
if (folder === undefined) throw new Error('Name the folder that holds banking77/ and clinc150/.');

for (const [name, read] of Object.entries({ banking77, clinc150 })) {
  if (values.set !== undefined && values.set !== name) continue;
  const set = read(join(folder, name));
  const agents = definitionOf(set.train, Number(values.examples));
  const bots = { words: agents, embeddings: { ...agents, embedding: values.embedding } };
  for (const [method, definition] of Object.entries(bots)) {
    const bot = await loadBot({ definition }, { model: 'offline' });
    console.log(`${name}, ${method}:`, await measure(bot, set, Number(values.sample)));
    await bot.close();
  }
}
