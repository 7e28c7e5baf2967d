// How well a bot with no chat model routes Banking77 and CLINC150, by words and with embeddings.
// Usage: npm run bench:routing -- FOLDER [--examples 10] [--sample N] [--set NAME]
//   [--by words|embeddings] [--embedding NAME]
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { loadBot, type Bot } from '../src/index.ts';
import {
  banking77,
  clinc150,
  definitionOf,
  sampleOf,
  type DataSet,
  type Labelled,
} from './intents.ts';

/** The agents that a message was given to, or that the user was asked to choose from. */
interface Outcome {
  kind: 'routed' | 'asked' | 'declined';
  agents: string[];
}

async function outcomeOf(bot: Bot, text: string): Promise<Outcome> {
  const conversation = bot.conversation({ trace: true });
  const { events } = await conversation.send(text);
  conversation.close();
  const trouble = events.find(
    (event) =>
      event.type === 'error' || (event.type === 'warning' && event.text.includes('local/')),
  );
  if (trouble) throw new Error(JSON.stringify(trouble));
  const { intent, agents = [] } = events.find((event) => event.type === 'reading') ?? {};
  return { kind: intent === 'route' ? 'routed' : agents.length > 0 ? 'asked' : 'declined', agents };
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
    by: { type: 'string' },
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
    if (values.by !== undefined && values.by !== method) continue;
    const bot = await loadBot({ definition }, { model: 'offline' });
    console.log(`${name}, ${method}:`, await measure(bot, set, Number(values.sample)));
    await bot.close();
  }
}
