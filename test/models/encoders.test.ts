import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createEncoders } from '../../src/models/encoders.ts';
import { folderWith } from '../support/folder.ts';
import { startProvider } from '../support/provider.ts';
import { needsModel, quiet } from './hub.ts';
import { tinyEncoder } from './tiny-model.ts';

const cosine = (a: Float32Array, b: Float32Array) => a.reduce((sum, x, at) => sum + x * b[at]!, 0);
const PETS = tinyEncoder({ cat: [3, 0], dog: [0, 4], 'query:': [0, 4] }, 'embedder');

test("OpenAI's vectors come in order and of unit length, whatever the texts", async () => {
  const { env, embeddingRequests } = await startProvider();
  const embedder = createEncoders(env.openai).embedder({ name: 'openai' });
  const texts = ['red fox', '', 'red fox', ...Array(40).fill('長い'.repeat(5000))];
  const vectors = await embedder.embed(texts, 'passage', quiet);
  expect(embedder.id).toBe('openai/text-embedding-3-small');
  expect(vectors).toHaveLength(43);
  expect(cosine(vectors[0]!, vectors[2]!)).toBeCloseTo(1);
  expect(cosine(vectors[0]!, vectors[42]!)).toBeCloseTo(0);
  expect(embeddingRequests).toHaveLength(2);
});

test("another server never gets the environment's key, and e5 gets its prefix", async () => {
  const { url, embeddingRequests } = await startProvider({ keyless: true, models: ['e5-small'] });
  const choice = { name: 'openai/e5-small', server: `${url}/v1/embeddings` };
  await createEncoders({ OPENAI_API_KEY: 'sk-secret' })
    .embedder(choice)
    .embed(['fox'], 'query', quiet);
  expect(embeddingRequests[0]!.headers.authorization).toBeUndefined();
  expect(embeddingRequests[0]!.body.input).toEqual(['query: fox']);
});

test("a server's refusal is one line", async () => {
  const { env } = await startProvider();
  const embedder = createEncoders({ ...env.openai, OPENAI_API_KEY: 'sk-old' }).embedder({
    name: 'openai',
  });
  await expect(embedder.embed(['fox'], 'query', quiet)).rejects.toThrow(
    'the key was refused. Check OPENAI_API_KEY.',
  );
});

test.each([
  ['anthropic', '"anthropic" has no embeddings'],
  ['openai', 'there is no key'],
  ['local', 'Write local/OWNER/NAME'],
  ['local/../up', 'Write local/OWNER/NAME'],
  ['local//no/such/folder', 'there is no /no/such/folder/config.json'],
])('%s fails at its first call', async (name, cause) => {
  const embedder = createEncoders({}).embedder({ name });
  const failure = { name: 'ModelError', message: expect.stringContaining(cause) };
  await expect(embedder.embed(['fox'], 'query', quiet)).rejects.toMatchObject(failure);
});

test('damaged weights are named', async () => {
  const name = `local/${folderWith({ ...PETS, 'onnx/model.onnx': 'version https://git-lfs' })}`;
  await expect(
    createEncoders({}).embedder({ name }).embed(['cat'], 'query', quiet),
  ).rejects.toThrow(/can't be loaded.*holds a whole model/);
});

test('a reranker scores each text with the query, from 0 to 1', async () => {
  const name = `local/${folderWith(tinyEncoder({ cat: [1], dog: [-3] }, 'reranker'))}`;
  const scores = await createEncoders({}).reranker({ name }).score('cat', ['cat', 'dog'], quiet);
  expect(scores).toEqual([expect.closeTo(0.88), expect.closeTo(0.12)]);
  await expect(
    createEncoders({}).reranker({ name: 'openai' }).score('cat', [], quiet),
  ).rejects.toThrow('a reranker must be local');
});

test('a download that breaks off leaves nothing, and a whole one needs the hub no more', async () => {
  let isFlaky = true;
  const hub = createServer(({ url }, response) => {
    const body = PETS[url!.replace('/acme/e5-small/resolve/main/', '') as keyof typeof PETS];
    if (!body) return void response.writeHead(404).end();
    if (!isFlaky || !url!.endsWith('.onnx')) return void response.end(body);
    response.writeHead(200, { 'content-length': 999 }).write('half', () => response.destroy());
  });
  await once(hub.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void hub.close());
  const env = {
    HF_ENDPOINT: `http://127.0.0.1:${(hub.address() as AddressInfo).port}`,
    TROUPE_HOME: folderWith(),
  };
  const choice = { name: 'local/acme/e5-small' };
  const embedder = createEncoders(env).embedder(choice);
  await expect(embedder.embed(['cat'], 'query', quiet)).rejects.toThrow('the download broke off');
  expect(readdirSync(join(env.TROUPE_HOME, 'models/v1/acme'))).toEqual([]);

  isFlaky = false;
  const reports: unknown[] = [];
  await embedder.embed(['cat'], 'query', { ...quiet, progress: (...it) => reports.push(it) });
  const size = PETS['onnx/model.onnx'].length;
  expect(reports.at(-1)).toEqual(['Downloading acme/e5-small', size, size]);

  hub.close().closeAllConnections();
  const later = createEncoders(env).embedder(choice);
  expect(await later.embed(['cat'], 'query', quiet)).toEqual([Float32Array.of(0.6, 0.8)]);
  expect(await later.embed(['cat'], 'passage', quiet)).toEqual([Float32Array.of(1, 0)]);
});

test('a real model puts like with like', { timeout: 120_000 }, async (context) => {
  const embedder = await needsModel(context);
  const texts = ['a dog barks', 'the puppy is loud', 'tax law '.repeat(2000)];
  const [dog, puppy, tax] = await embedder.embed(texts, 'passage', quiet);
  expect(cosine(dog!, puppy!)).toBeGreaterThan(0.5);
  expect(cosine(dog!, tax!)).toBeLessThan(0.2);
});
