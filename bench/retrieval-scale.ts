// How long 100,000 chunks take to index, to open and to search.
// Usage: npx tsx bench/retrieval-scale.ts
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { KnowledgeOptions } from '../src/knowledge/searcher.ts';
import { seeded } from '../src/testing/samples/random.ts';
import { searchOver } from './retrieval/knowledge.ts';

const random = seeded(1);
/** From 50,000 words, by Zipf's law. */
const words = (count: number): string =>
  Array.from({ length: count }, () => `w${Math.floor(50_000 ** random())}`).join(' ');

const documents = new Map(
  Array.from({ length: 5000 }, (_, at) => [
    `${at}.md`,
    Array.from({ length: 20 }, () => ({ text: words(100) })),
  ]),
);
const vector = Float32Array.from({ length: 384 }, () => (random() - 0.5) / 5.7);
/** They take no time, so that the figures are the index's own. */
const encoders: KnowledgeOptions['encoders'] = {
  embedder: () => ({ id: 'instant', embed: (texts) => Promise.resolve(texts.map(() => vector)) }),
  reranker: () => ({ score: () => Promise.resolve([]) }),
};

/** In milliseconds of processor time, which a busy machine distorts less than the clock. */
async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

const indexFolder = mkdtempSync(join(tmpdir(), 'troupe-bench-'));
let built: number | undefined;
for (const retrieval of [{}, { embedding: { name: 'instant' } }]) {
  const first = await searchOver(documents, retrieval, { indexFolder, encoders });
  const building = await timed(() => first(words(6)));
  built ??= building;
  const search = await searchOver(documents, retrieval, { indexFolder, encoders });
  const opening = await timed(() => search(words(6)));
  const times: number[] = [];
  for (let run = 0; run < 21; run++) times.push(await timed(() => search(words(6))));
  const [median = 0] = times.sort((one, other) => one - other).slice(10);
  console.log(retrieval.embedding ? 'with vectors' : 'BM25');
  for (const [label, time] of Object.entries({ building, opening, searching: median })) {
    console.log(`  ${label}: ${time.toFixed(0)} ms, 1/${(built / time).toFixed(0)} of the build`);
  }
}
rmSync(indexFolder, { recursive: true });
