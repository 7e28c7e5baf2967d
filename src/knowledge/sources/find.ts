import type { Work } from '../../engine/ports.ts';
import type { Retrieval, Source } from '../../program/bot.ts';
import type { Document } from '../document.ts';
import { findFiles } from './files.ts';

export interface FindOptions {
  /** The bot's folder, from which files are named. */
  folder: string;
  crawl: Retrieval['crawl'];
  cacheFolder: string;
  /** Where the index is kept, which may lie within a source. */
  indexFolder?: string;
}

/** What can't be found is a warning. Rejects only with the signal's reason. */
export async function findDocuments(
  source: Source,
  options: FindOptions,
  work: Work,
): Promise<Document[]> {
  work.signal.throwIfAborted();
  if (source.kind === 'path') return findFiles(source.path, options, work);
  const { crawl } = await import('./web/crawl.ts');
  return crawl(source.url, options.crawl, options.cacheFolder, work);
}
