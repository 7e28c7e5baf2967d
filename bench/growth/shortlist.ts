import { join } from 'node:path';
import type { Model } from '../../src/engine/ports.ts';
import { loadBot, loadedBotOf } from '../../src/runtime/bot.ts';
import { banking77, clinc150, definitionOf, sampleOf, type DataSet } from '../intents.ts';
import { inMemory } from './stages.ts';
import { printTable } from './table.ts';

const SAMPLE = 1000;
const EXAMPLES = [0, 3, 10];

export async function shortlistRecall(folder: string): Promise<void> {
  const banking = banking77(join(folder, 'banking77'));
  const clinc = clinc150(join(folder, 'clinc150'));
  const both = {
    train: [...banking.train, ...clinc.train],
    test: [...banking.test, ...clinc.test],
    outOfScope: [],
  };
  const rows = [];
  for (const [name, set] of Object.entries({ Banking77: banking, CLINC150: clinc, both })) {
    const row: Record<string, string | number> = {
      intents: name,
      agents: new Set(set.train.map(({ intent }) => intent)).size,
    };
    for (const count of EXAMPLES) row[`${count} examples each`] = await recallOf(set, count);
    rows.push(row);
  }
  printTable('How often the right agent is on the shortlist, by words alone', rows);
}

/** It reads the list off the request that a model gets. */
async function recallOf({ train, test }: DataSet, examples: number): Promise<string> {
  const bot = await loadBot({ definition: definitionOf(train, examples) }, { env: {} });
  let [wanted, found, asked] = ['', 0, 0];
  const model: Model = {
    understands: true,
    complete({ answer }) {
      asked += 1;
      if (JSON.stringify(answer).includes(`"${wanted}"`)) found += 1;
      const text = JSON.stringify({ intent: 'none', agents: [], reply: 'Sorry.', end: false });
      const usage = { input: 0, output: 0, cached: 0 };
      return Promise.resolve({ text, calls: [], outcome: 'done', model: 'scripted', usage });
    },
  };
  const stage = inMemory({
    ...loadedBotOf(bot),
    ports: { ...loadedBotOf(bot).ports, model: () => model },
  });
  for (const { text, intent } of sampleOf(test, SAMPLE)) {
    wanted = intent;
    const send = await stage.open();
    await send(text);
  }
  await bot.close();
  return `${((100 * found) / asked).toFixed(1)}%`;
}
