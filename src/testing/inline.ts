import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseDocument, stringify } from 'yaml';
import { BotError, UsageError } from '../runtime/errors.ts';
import type { CompiledBot } from '../spec/bot.ts';
import { isJsonObject, type JsonObject } from '../spec/json.ts';
import { readTestFile } from '../spec/tests/read.ts';
import type { TestFile } from '../spec/tests/test.ts';

/** Reads a test by way of a scratch file, so that it is checked and shown as any other is. */
export async function readInline(
  given: string | JsonObject,
  bot: CompiledBot,
): Promise<{ file: TestFile; texts: ReadonlyMap<string, string> }> {
  const test = typeof given === 'string' ? parsed(given) : given;
  const folder = await mkdtemp(join(tmpdir(), 'troupe-'));
  try {
    const path = join(folder, 'inline.test.yml');
    const content = { tests: [{ name: 'inline test', ...test }], bot: bot.files[0] };
    await writeFile(path, stringify(content, { lineWidth: 0, aliasDuplicateObjects: false }));
    const { tests, diagnostics, texts } = readTestFile(path, bot);
    if (!tests) throw new BotError(diagnostics, texts, bot.files);
    return { file: tests, texts };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

function parsed(yaml: string): JsonObject {
  const document = parseDocument(yaml);
  const [error] = document.errors;
  if (error) throw new UsageError(`The test is not valid YAML. ${error.message}`);
  const test: unknown = document.toJS();
  if (isJsonObject(test)) return test;
  throw new UsageError('A test is a mapping with "turns". To run a test file, use loadTests.');
}
