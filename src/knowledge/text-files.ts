import { readdir, readFile, stat } from 'node:fs/promises';
import { extname, join, relative } from 'node:path';
import type { Warn } from '../engine/ports.ts';
import type { Source } from '../spec/bot.ts';
import { decode } from '../spec/files/decode.ts';
import { chunksOf, type Chunk } from './chunks.ts';

const TEXT_FILES = new Set(['.txt', '.text', '.md', '.markdown', '']);
const MOST_BYTES = 10_000_000;

/** What can't be read is a warning, and the rest still works. */
export async function readSource(source: Source, botFolder: string, warn: Warn): Promise<Chunk[]> {
  if (source.kind === 'url') {
    warn(`${source.url} is left out: a kb agent reads only local text and Markdown files.`);
    return [];
  }
  const read = async (path: string): Promise<Chunk[]> => {
    const shown = relative(botFolder, path);
    try {
      const stats = await stat(path);
      if (stats.isDirectory()) {
        const entries = await readdir(path, { withFileTypes: true });
        const names = entries.filter((entry) => !entry.isSymbolicLink()).map(({ name }) => name);
        const chunks: Chunk[][] = [];
        for (const name of names.sort()) {
          if (!name.startsWith('.')) chunks.push(await read(join(path, name)));
        }
        return chunks.flat();
      }
      if (!stats.isFile() || !TEXT_FILES.has(extname(path).toLowerCase())) {
        warn(`${shown} is left out: a kb agent reads only text and Markdown files.`);
      } else if (stats.size > MOST_BYTES) {
        warn(`${shown} is left out: it is over ${MOST_BYTES / 1e6} MB. Split it.`);
      } else {
        return chunksOf(textOf(await readFile(path)), shown);
      }
    } catch (error) {
      warn(`${shown} is left out: ${error instanceof Error ? error.message : String(error)}`);
    }
    return [];
  };
  return read(source.path);
}

function textOf(bytes: Buffer): string {
  const { text, invalidAt } = decode(bytes);
  return invalidAt === undefined ? text : new TextDecoder('windows-1252').decode(bytes);
}
