import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { folderWith } from '../support/folder.ts';
import { talkTo } from '../support/talk.ts';
import { carEmbedder, filesIn, libraryOver, notes } from './library.ts';

async function indexed(...args: Parameters<typeof libraryOver>) {
  const kb = await libraryOver(...args);
  await kb.search('anything');
  return kb;
}

test('only what changed is read and embedded again, and what was deleted leaves the disk', async () => {
  const index = folderWith();
  await indexed(index, { ...notes(12), 'old.md': 'A secret.' }, { embedder: carEmbedder() });
  const embedder = carEmbedder();
  const texts = { ...notes(12), '3.md': 'All about otters.' };
  const kb = await indexed(index, texts, { embedder });
  expect([kb.reads, embedder.embedded]).toEqual([['3.md'], ['All about otters.']]);
  expect((await kb.sources('otters'))[0]).toBe('3.md');
  expect(filesIn(index).filter((file) => readFileSync(file).includes('secret'))).toEqual([]);
  expect((await indexed(index, texts)).reads).toEqual([]);
});

test('another model embeds again without reading, and another chunk size reads again', async () => {
  const index = folderWith();
  await indexed(index, notes(3), { embedder: carEmbedder() });
  const embedder = carEmbedder('newer');
  expect((await indexed(index, notes(3), { embedder })).reads).toEqual([]);
  expect(embedder.embedded).toContain('Note on topic2.');
  expect(filesIn(index)).toHaveLength(2);
  expect((await indexed(index, notes(3), { chunkSize: 500 })).reads).toHaveLength(3);
});

test('a build that was aborted goes on where it stopped', async () => {
  const stop = new AbortController();
  const beforeRead = (name: string) => name === '4.md' && stop.abort(new Error('Stopped.'));
  const kb = await libraryOver(folderWith(), notes(12), { beforeRead });
  await expect(kb.search('topic1', { signal: stop.signal })).rejects.toThrow('Stopped.');
  expect(await kb.sources('topic11')).toEqual(['11.md']);
  expect(kb.reads).toEqual(Object.keys(notes(12)));
});

test('a build that was killed keeps what it had saved', async () => {
  const index = folderWith();
  const script = `
    import { libraryOver, notes } from './test/knowledge/library.ts';
    const beforeRead = (name) => {
      if (name === '2.md') return new Promise((resolve) => setTimeout(resolve, 1100));
      if (name === '3.md') process.kill(process.pid, 'SIGKILL');
    };
    await (await libraryOver(process.argv[1], notes(5), { beforeRead })).search('note');`;
  const args = ['--import', 'tsx', '--input-type=module', '-e', script, index];
  expect(spawnSync(process.execPath, args).signal).toBe('SIGKILL');
  expect((await indexed(index, notes(5))).reads).toEqual(['3.md', '4.md']);
});

test("one conversation's abort leaves another's search, and its progress, going", async () => {
  const stop = new AbortController();
  const beforeRead = (name: string) => name === '4.md' && stop.abort(new Error('Stopped.'));
  const kb = await libraryOver(folderWith(), notes(12), { beforeRead });
  const progress = vi.fn();
  const [first, second] = await Promise.allSettled([
    kb.sources('topic1', { signal: stop.signal }),
    kb.sources('topic11', { progress }),
  ]);
  expect([first.status, second]).toEqual(['rejected', { status: 'fulfilled', value: ['11.md'] }]);
  expect(progress).toHaveBeenLastCalledWith('Reading documents', 12, 12);
});

test('two builds at once leave each document in the index once', async () => {
  const index = folderWith();
  await Promise.all([indexed(index, notes(12)), indexed(index, notes(14))]);
  const kb = await libraryOver(index, notes(14));
  expect([await kb.sources('topic3'), kb.reads, kb.warnings]).toEqual([['3.md'], [], []]);
});

test('many small additions are merged', async () => {
  const index = folderWith();
  for (let count = 1; count <= 20; count++) await indexed(index, notes(count));
  expect(filesIn(index).length).toBeLessThan(5);
  expect((await indexed(index, notes(20))).reads).toEqual([]);
});

test('a damaged index is rebuilt', async () => {
  const index = folderWith();
  await indexed(index, notes(12));
  for (const file of filesIn(index)) writeFileSync(file, readFileSync(file).subarray(0, 99));
  const kb = await libraryOver(index, notes(12));
  expect(await kb.sources('topic3')).toEqual(['3.md']);
  expect(kb.warnings).toEqual([expect.stringContaining('was damaged')]);
  expect((await indexed(index, notes(12))).warnings).toEqual([]);
});

test.each(['chunks', 'vectors'])("a newer version's %s are left alone", async (kind) => {
  const index = folderWith();
  await indexed(index, notes(12), { embedder: carEmbedder() });
  writeFileSync(
    filesIn(index).find((file) => file.endsWith(kind))!,
    'troupe-index 2\n',
  );
  const before = filesIn(index);
  const kb = await libraryOver(index, notes(13), { embedder: carEmbedder() });
  expect((await kb.sources('topic12'))[0]).toBe('12.md');
  expect(kb.warnings).toEqual([expect.stringContaining('newer Troupe')]);
  expect(filesIn(index)).toEqual(before);
});

test("an index that can't be written is kept in memory", async () => {
  const kb = await libraryOver(join(folderWith({ file: '' }), 'file'), notes(12));
  expect(await kb.sources('topic3')).toEqual(['3.md']);
  expect(kb.warnings).toEqual([expect.stringContaining("can't be written")]);
});

test('documents are indexed under TROUPE_HOME, and FAQ pairs alone touch no disk', async () => {
  const env = { TROUPE_HOME: folderWith() };
  const faq = await talkTo('kb: { type: kb agent, faq: [{ q: Any fees?, a: Never. }] }', { env });
  expect(await faq.says('any fees?')).toEqual(['Never.']);
  expect(existsSync(join(env.TROUPE_HOME, 'index'))).toBe(false);
  const chat = await talkTo('kb: { type: kb agent, sources: [0.md] }', { env, files: notes(1) });
  await chat.send('any fees?');
  expect(filesIn(join(env.TROUPE_HOME, 'index'))).toHaveLength(1);
});
