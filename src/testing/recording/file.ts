import { readFile, rm } from 'node:fs/promises';
import { isDeepStrictEqual } from 'node:util';
import writeFileAtomic from 'write-file-atomic';
import { Document, isCollection, isMap, isNode, isScalar, isSeq } from 'yaml';
import { parse, parseDocument, visit, type Scalar, type YAMLMap, type YAMLSeq } from 'yaml';
import { messageOfError } from '../../diagnostics/thrown.ts';
import { isJsonObject, type Json } from '../../json/json.ts';
import { decode, encodingOf } from '../../system/decode.ts';
import { TestFault } from '../fault.ts';
import type { Recording } from './recording.ts';
import { flawIn, folded, isStored, unfolded, VERSION, type Stored } from './stored.ts';

/** By the name of the test. */
export type Recordings = Map<string, Recording>;

const HEADING = ' Written by Troupe. To bring it up to date, run "troupe test --record".';

export function recordingPathOf(testFile: string): string {
  return `${testFile.replace(/(?:\.test)?\.ya?ml$/i, '')}.recording.yml`;
}

/** Empty where there is no file. Rejects with a `TestFault` for one that can't be used. */
export async function readRecordings(path: string): Promise<Recordings> {
  const damaged = (cause: string): TestFault =>
    new TestFault(
      `${path} is damaged: ${cause}. Restore it, or delete it and run "troupe test --record".`,
    );
  let text: string;
  try {
    text = textIn(await readFile(path));
  } catch (error) {
    if (!(error instanceof Error)) throw error;
    if ('code' in error && error.code === 'ENOENT') return new Map();
    throw new TestFault(`${path} can't be read: ${error.message}`);
  }
  const conflict = text.split('\n').findIndex((line) => /^(?:<{7}|>{7})(?: |$)/.test(line));
  if (conflict >= 0) {
    throw new TestFault(
      `${path} has a merge conflict at line ${conflict + 1}. Keep either side, and run "troupe test --record".`,
    );
  }
  let value: Json;
  try {
    value = valueIn(text);
  } catch (error) {
    throw damaged(messageOfError(error).replace(/:?\n[^]*/, ''));
  }
  if (!isJsonObject(value)) throw damaged('it holds no recording');
  if (typeof value.version === 'number' && value.version > VERSION) {
    throw new TestFault(
      `${path} has version ${value.version}, and this Troupe reads up to ${VERSION}. Upgrade Troupe.`,
    );
  }
  if (!isStored(value)) throw damaged(flawIn(value) ?? '');
  return new Map(Object.entries(value.tests).map(([name, stored]) => [name, unfolded(stored)]));
}

/** Removes the file when nothing is left to keep. */
export async function writeRecordings(path: string, recordings: Recordings): Promise<void> {
  if (recordings.size === 0) return rm(path, { force: true });
  const tests = Object.fromEntries([...recordings].map(([name, each]) => [name, folded(each)]));
  const stored: Stored = { version: VERSION, tests };
  const document = new Document(stored, { aliasDuplicateObjects: false });
  document.commentBefore = HEADING;
  shareRepeats(document);
  const readable = document.toString({ lineWidth: 0, blockQuote: 'literal' });
  // A block scalar can't hold every run of blanks, and a quoted one can.
  const isExact = isDeepStrictEqual(parse(readable, { maxAliasCount: -1 }), stored);
  const quoted = { lineWidth: 0, blockQuote: false, doubleQuotedAsJSON: true };
  await writeFileAtomic(path, isExact ? readable : document.toString(quoted));
}

/** Not `decode` where it can be helped: that composes accents, and a replay is exact. */
function textIn(bytes: Buffer): string {
  if (encodingOf(bytes) !== 'utf-8') return decode(bytes).text;
  const text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  return (text.endsWith('\u001a') ? text.slice(0, -1) : text).replace(/\r{1,2}\n|\r/g, '\n');
}

function valueIn(text: string): Json {
  const document = parseDocument(text);
  if (document.errors[0]) throw document.errors[0];
  visit(document, {
    Alias(_key, _alias, path) {
      // Aliases of aliases would let a small file stand for a vast one.
      if (path.some((node) => isNode(node) && node.anchor)) throw new Error('its aliases nest');
    },
  });
  const toJson: (options: { maxAliasCount: number }) => Json = document.toJS.bind(document);
  return toJson({ maxAliasCount: -1 });
}

/** A system prompt, tool list or schema is written once, and later calls have an alias of it. */
function shareRepeats(document: Document): void {
  const tests = document.get('tests');
  const prompts = (isMap(tests) ? tests.items : [])
    .map(({ value }) => (isMap(value) ? value.get('calls') : undefined))
    .flatMap((calls) => (isSeq(calls) ? calls.items : []))
    .map((call) => (isMap(call) ? call.get('prompt') : undefined))
    .filter(isMap);
  for (const key of ['system', 'tools', 'answer']) {
    const firsts = new Map<string, Scalar | YAMLMap | YAMLSeq>();
    let anchors = 0;
    for (const prompt of prompts) {
      const node: unknown = prompt.get(key, true);
      if (!isScalar(node) && !isCollection(node)) continue;
      const first = firsts.get(JSON.stringify(node));
      if (!first) firsts.set(JSON.stringify(node), node);
      else {
        first.anchor ??= `${key}-${(anchors += 1)}`;
        prompt.set(key, document.createAlias(first));
      }
    }
  }
}
