import { DEFAULT_LANGUAGE } from '../src/language/packs.ts';
// nDCG@10 on Cranfield and XQuAD, for each way to search.
// Usage: npm run bench:retrieval -- FOLDER [--tuning] [--rerank QUERIES] [--only SET] [--weights 0.2,0.4]
import { createHash } from 'node:crypto';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import MiniSearch from 'minisearch';
import type { KnowledgeOptions } from '../src/knowledge/searcher.ts';
import { createEncoders } from '../src/models/encoders.ts';
import type { Retrieval } from '../src/program/bot.ts';
import { cranfield, xquad, type Collection, type Query } from './retrieval/collections.ts';
import { searchOver } from './retrieval/knowledge.ts';

type Search = (text: string) => Promise<string[]>;

const embedding = { name: 'local/Xenova/all-MiniLM-L6-v2' };
const reranker = { name: 'local/cross-encoder/ms-marco-MiniLM-L6-v2' };

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    tuning: { type: 'boolean', default: false },
    rerank: { type: 'string', default: '30' },
    only: { type: 'string', default: '' },
    weights: { type: 'string' },
  },
});
const [folder] = positionals;
if (!folder) {
  console.error('Name the folder that holds cranfield/ and xquad/.');
  process.exit(2);
}

const models = createEncoders(process.env);
const asked = new Map<string, Promise<Float32Array[]>>();
/** Embeds each question once for all the methods. */
const encoders: KnowledgeOptions['encoders'] = {
  ...models,
  embedder: (choice) => ({
    id: models.embedder(choice).id,
    embed(texts, kind, work) {
      const vectors = asked.get(texts.join()) ?? models.embedder(choice).embed(texts, kind, work);
      if (kind === 'query') asked.set(texts.join(), vectors);
      return vectors;
    },
  }),
};

async function troupe(
  { name, documents }: Collection,
  retrieval: Partial<Retrieval>,
  wordWeight?: number,
): Promise<Search> {
  const search = await searchOver(
    new Map([...documents].map(([id, section]) => [id, [section]])),
    { topK: 20, minScore: 0, ...retrieval },
    { indexFolder: join(tmpdir(), 'troupe-bench-retrieval', name), encoders, wordWeight },
  );
  return async (text) => [...new Set((await search(text)).map(({ source }) => source))];
}

function miniSearch({ documents }: Collection, tokenize?: (text: string) => string[]): Search {
  const index = new MiniSearch({ fields: ['text'], ...(tokenize && { tokenize }) });
  index.addAll([...documents].map(([id, { text }]) => ({ id, text })));
  return (text) => Promise.resolve(index.search(text).map(({ id }) => String(id)));
}

async function report(label: string, search: Search, queries: Query[]): Promise<void> {
  const gainOf = (hits: boolean[]): number =>
    hits.slice(0, 10).reduce((sum, hit, at) => sum + Number(hit) / Math.log2(at + 2), 0);
  let sum = 0;
  for (const { text, relevant } of queries) {
    const hits = (await search(text)).map((id) => relevant.has(id));
    sum += gainOf(hits) / gainOf([...relevant].map(() => true));
  }
  console.log(`  ${label.padEnd(28)} ${(sum / queries.length).toFixed(3)}  (${queries.length})`);
}

/** The same on every run: those whose texts have the lowest hashes. */
function sampleOf(queries: Query[], count: number): Query[] {
  const hashOf = ({ text }: Query): number =>
    createHash('sha256').update(text).digest().readUInt32BE();
  return queries.toSorted((one, other) => hashOf(one) - hashOf(other)).slice(0, count);
}

for (const set of [cranfield(folder), xquad(folder, 'en'), xquad(folder, 'zh')]) {
  if (!set.name.includes(values.only)) continue;
  const queries = set.queries.filter(({ isForTuning }) => isForTuning === values.tuning);
  console.log(set.name);
  await report('MiniSearch', miniSearch(set), queries);
  await report(
    'MiniSearch, with our terms',
    miniSearch(set, DEFAULT_LANGUAGE.searchTermsOf),
    queries,
  );
  await report('BM25', await troupe(set, {}), queries);
  // The models know only English.
  if (set.name.endsWith('zh')) continue;
  await report('embeddings', await troupe(set, { embedding }, 0), queries);
  const fused = await troupe(set, { embedding });
  await report('fused', fused, queries);
  for (const weight of values.weights?.split(',') ?? []) {
    await report(`fused at ${weight}`, await troupe(set, { embedding }, Number(weight)), queries);
  }
  const sample = sampleOf(queries, Number(values.rerank));
  if (sample.length === 0) continue;
  await report('fused, on the sample', fused, sample);
  await report('reranked, on the sample', await troupe(set, { embedding, reranker }), sample);
}
