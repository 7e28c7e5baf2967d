import { zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { MB, readZip } from '../../src/server/deploy/zip.ts';
import { zipOf } from '../support/zip.ts';

/** The zip, with its first entry said to inflate to this size. */
function claiming(size: number, zip: Buffer) {
  zip.writeUInt32LE(size, zip.indexOf('PK\x01\x02') + 24);
  return zip;
}

function replaced(zip: Buffer, text: string, other: string) {
  return Buffer.from(zip.toString('latin1').replaceAll(text, other), 'latin1');
}

test('a zip from a Mac, with the bot in a folder, gives the files of that folder', async () => {
  const files = await readZip(
    zipOf({
      './': '',
      'shop/': '',
      'shop/agents.yml': 'main:',
      'shop/docs/café.md': 'Open daily.',
      'shop/.DS_Store': 'x',
      '__MACOSX/shop/._agents.yml': 'x',
    }),
  );
  expect([...files.keys()]).toEqual(['agents.yml', 'docs/café.md']);
  expect(files.get('agents.yml')?.toString()).toBe('main:');
});

const link = zipSync({ up: [Buffer.from('..'), { os: 3, attrs: 0o120777 * 0x10000 }] });
const many = Object.fromEntries(Array.from({ length: 2001 }, (_, at) => [`f${at}`, '']));

test.each([
  ['a path that climbs', zipOf({ 'a/../../b': 'x' }), 400, 'invalid relative path'],
  ['an absolute path', zipOf({ '/b': 'x' }), 400, 'absolute path'],
  ['a drive', zipOf({ 'C:/b': 'x' }), 400, 'absolute path'],
  ['a backslash', zipOf({ 'a\\b': 'x' }), 400, 'invalid characters'],
  ['a dot for a folder', zipOf({ 'a/./b': 'x' }), 400, 'no plain path'],
  ['a file with no name', zipOf({ '': 'x' }), 400, 'no plain path'],
  ['a link', link, 400, 'is a link'],
  ['one name twice', replaced(zipOf({ one: '1', two: '2' }), 'two', 'one'), 400, 'the place of'],
  ['one name in two cases', zipOf({ 'a.py': '1', 'A.py': '2' }), 400, 'the place of'],
  ['a file as a folder', zipOf({ 'a/b': '1', a: '2' }), 400, 'the place of'],
  ['too many entries', zipOf(many), 413, '2000 entries'],
  ['too many bytes', claiming(101 * MB, zipOf({ a: 'x'.repeat(99) })), 413, '100 MB'],
  ['more bytes than it says', claiming(9, zipOf({ a: new Uint8Array(MB) })), 400, 'too many bytes'],
  ['nothing', zipOf({}), 400, 'no file'],
  ['text', Buffer.from('main:'), 400, "can't be read"],
])('a zip with %s is refused', async (_, zip, status, cause) => {
  await expect(readZip(zip)).rejects.toMatchObject({
    status,
    message: expect.stringContaining(cause),
  });
});
