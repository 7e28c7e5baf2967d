import type { Work } from '../../engine/ports.ts';
import type { Retrieval, Source } from '../../spec/bot.ts';
import type { Document } from '../document.ts';

export interface FindOptions {
  folder: string;
  crawl: Retrieval['crawl'];
  cacheFolder: string;
}

export function findDocuments(_source: Source, _options: FindOptions, _work: Work): Promise<Document[]> {
  return Promise.resolve([]);
}
