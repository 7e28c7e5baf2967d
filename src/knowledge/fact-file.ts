import { createHash } from 'node:crypto';
import { appendFile, mkdir, readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { codeOfError, messageOfError } from '../diagnostics/thrown.ts';
import type { FactStore, ProseSource, StoredFacts, Warn } from '../engine/ports.ts';
import { isJsonObject, parseJson, type Json } from '../json/json.ts';
import type { Triple } from '../program/facts.ts';

const VERSION = 1;

/** One line of the file. `key` is the hash of a sentence for `drawn`, and an agent for `learnt`. */
interface FactRecord {
  kind: 'drawn' | 'learnt';
  key: string;
  triples: Triple[];
}

/** The file is append-only, so processes can share it, and a crash damages at most one line. */
export function createFactFile(pathOf: () => string): FactStore {
  const unsaved: FactRecord[] = [];

  async function save(record: FactRecord, warn: Warn): Promise<void> {
    const path = pathOf();
    try {
      await mkdir(dirname(path), { recursive: true, mode: 0o700 });
      // The newline comes first, in case a crash left the last line unfinished.
      await appendFile(path, `\n${JSON.stringify({ version: VERSION, ...record })}`);
    } catch (cause) {
      if (unsaved.length === 0) warn(unusable(path, cause));
      unsaved.push(record);
    }
  }

  return {
    async open(warn): Promise<StoredFacts> {
      const records = [...(await read(pathOf(), warn)), ...unsaved];
      const extracted = new Map(
        records.filter(({ kind }) => kind === 'drawn').map(({ key, triples }) => [key, triples]),
      );
      return {
        extracted: (from) => extracted.get(hashOf(from)),
        saveExtracted(from, triples) {
          extracted.set(hashOf(from), triples);
          return save({ kind: 'drawn', key: hashOf(from), triples }, warn);
        },
        learnt: (agent) =>
          records.flatMap(({ kind, key, triples }) =>
            kind === 'learnt' && key === agent ? triples : [],
          ),
        async saveLearnt(agent, triples) {
          if (triples.length > 0) await save({ kind: 'learnt', key: agent, triples }, warn);
        },
      };
    },
  };
}

async function read(path: string, warn: Warn): Promise<FactRecord[]> {
  const text = await readFile(path, 'utf8').catch((cause: unknown) => {
    const code = codeOfError(cause);
    if (code !== 'ENOENT' && code !== 'ENOTDIR') warn(unusable(path, cause));
    return '';
  });
  return text.split('\n').flatMap((line, at) => {
    if (line.trim() === '') return [];
    const record = parseRecord(parseJson(line.trim()));
    if (!record)
      warn(`${path}:${at + 1} is damaged or from a newer Troupe. Mend or remove the line.`);
    return record ?? [];
  });
}

function parseRecord(line: Json | undefined): FactRecord | undefined {
  if (!isJsonObject(line) || line.version !== VERSION) return undefined;
  const { kind, key, triples } = line;
  if ((kind !== 'drawn' && kind !== 'learnt') || typeof key !== 'string') return undefined;
  return Array.isArray(triples) && triples.every(isTriple) ? { kind, key, triples } : undefined;
}

function isTriple(value: Json): value is Triple {
  return Array.isArray(value) && value.length === 3 && value.every((t) => typeof t === 'string');
}

function hashOf({ sentence, relations }: ProseSource): string {
  const text = JSON.stringify([sentence, relations.toSorted()]);
  return createHash('sha256').update(text).digest('hex').slice(0, 32);
}

function unusable(path: string, cause: unknown): string {
  return `Facts can't be kept in ${path} (${messageOfError(cause)}), so new ones last only until the bot stops. Set TROUPE_HOME to a folder that you can write to.`;
}
