import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isJsonObject, own, parseJson, type Json } from '../../src/json/json.ts';
import type { Section } from '../../src/knowledge/document.ts';

export interface Collection {
  name: string;
  documents: Map<string, Section>;
  queries: Query[];
}

export interface Query {
  text: string;
  relevant: Set<string>;
  isForTuning: boolean;
}

function elements(xml: string, tag: string): string[] {
  const found = xml.matchAll(new RegExp(`<${tag}>(.*?)</${tag}>`, 'gs'));
  return Array.from(found, ([, text = '']) => text.replace(/\s+/g, ' ').trim());
}

export function cranfield(folder: string): Collection {
  const read = (file: string): string => readFileSync(join(folder, 'cranfield', file), 'utf8');
  const judgements = read('cranqrel.trec.txt')
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , , grade]) => Number(grade) > 0);
  // Each abstract begins with its title.
  const documents = elements(read('cran.all.1400.xml'), 'doc').map((doc): [string, Section] => [
    elements(doc, 'docno').join(),
    { text: elements(doc, 'text').join() },
  ]);
  // The judgements number the queries by their position.
  const queries = elements(read('cran.qry.xml'), 'title').map((text, at) => ({
    text,
    relevant: new Set(judgements.flatMap(([n, , id = '']) => (Number(n) === at + 1 ? id : []))),
    isForTuning: at < 75,
  }));
  return { name: 'Cranfield', documents: new Map(documents), queries };
}

function listAt(json: Json | undefined, key: string): Json[] {
  const value = isJsonObject(json) ? own(json, key) : undefined;
  return Array.isArray(value) ? value : [];
}

function textAt(json: Json, key: string): string {
  const value = isJsonObject(json) ? own(json, key) : undefined;
  return typeof value === 'string' ? value : '';
}

export function xquad(folder: string, language: 'en' | 'zh'): Collection {
  const file = join(folder, 'xquad', `xquad.${language}.json`);
  const articles = listAt(parseJson(readFileSync(file, 'utf8')), 'data');
  const collection: Collection = { name: `XQuAD ${language}`, documents: new Map(), queries: [] };
  for (const [at, article] of articles.entries()) {
    for (const paragraph of listAt(article, 'paragraphs')) {
      const id = String(collection.documents.size);
      collection.documents.set(id, { text: textAt(paragraph, 'context') });
      for (const asked of listAt(paragraph, 'qas')) {
        const isForTuning = at < articles.length / 2;
        const text = textAt(asked, 'question');
        collection.queries.push({ text, relevant: new Set([id]), isForTuning });
      }
    }
  }
  return collection;
}
