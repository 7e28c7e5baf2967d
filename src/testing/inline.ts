import { parseDocument, stringify } from 'yaml';
import { isJsonObject, type Json, type JsonObject } from '../json/json.ts';
import type { CompiledBot } from '../program/bot.ts';
import { BotError, UsageError } from '../runtime/errors.ts';
import { readTestFile } from './format/read.ts';
import type { TestFile } from './format/test.ts';

const SHOWN_AS = '(inline)';

/** Reads a test as a file that holds only it, so that it is checked and shown as any other is. */
export function readInline(
  given: string | JsonObject,
  bot: CompiledBot,
): { file: TestFile; texts: ReadonlyMap<string, string> } {
  const test = typeof given === 'string' ? parsed(given) : given;
  const content = { tests: [{ name: 'inline test', ...test }] };
  const text = stringify(content, { lineWidth: 0, aliasDuplicateObjects: false });
  const { tests, diagnostics, texts } = readTestFile(SHOWN_AS, bot, text);
  if (!tests) throw new BotError(diagnostics, texts, bot.files);
  return { file: tests, texts };
}

function parsed(yaml: string): JsonObject {
  const document = parseDocument(yaml);
  const [error] = document.errors;
  if (error) throw new UsageError(`The test is not valid YAML. ${error.message}`);
  const toJson: () => Json = document.toJS.bind(document);
  const test = toJson();
  if (isJsonObject(test)) return test;
  throw new UsageError('A test is a mapping with "turns". To run a test file, use loadTests.');
}
