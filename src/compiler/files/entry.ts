import { basename, dirname, extname, join, resolve } from 'node:path';
import { stringify } from 'yaml';
import { listed, startOf, type Report } from '../../diagnostics/report.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import { messageOfError } from '../../diagnostics/thrown.ts';
import type { JsonObject } from '../../json/json.ts';
import { normalizeText } from '../../system/decode.ts';
import { isForTesting } from '../../system/test-files.ts';
import { BOUNDS } from '../bounds.ts';
import type { TextFile } from '../yaml/parse.ts';
import { includedBy, realPathOf } from './includes.ts';
import { namesIn } from './paths.ts';
import { kindOf, projectIn, readText, TOO_LARGE, tryReadText, type Project } from './project.ts';

/**
 * The path of a file or folder, or the bot itself. Without `folder`, no file is picked up by
 * itself, and paths are relative to the working folder.
 */
export type BotSource =
  string | { yaml: string; folder?: string } | { definition: JsonObject; folder?: string };

export interface EntryFile {
  project: Project;
  file: TextFile;
  /** The bot's name, unless its config gives one. */
  name: string;
}

const USUAL_ENTRY = /^agents\.ya?ml$/i;
const MAIN = /^["']?main["']?\s*:/m;
// Not a parse, so that an entry with a syntax error is still found.
export const DECLARES_AGENTS =
  /^["']?main["']?\s*:|^(?:[^#\n]*[ {,])?["']?type["']? *: *["']?(llm|flow|ensemble|kb|script)[ _-]*agent/im;

/** Finds and reads the file that declares the agents. */
export function openEntry(
  source: BotSource,
  texts: Map<string, string>,
  report: Report,
): EntryFile | undefined {
  if (typeof source !== 'string') {
    const file = fileOf(source, report);
    if (!file) return undefined;
    texts.set(file.shown, file.text);
    const name = source.folder === undefined ? 'bot' : basename(resolve(source.folder));
    return { project: projectIn(source.folder, texts, report), file, name };
  }

  const path = findEntry(source, report);
  if (path === undefined) return undefined;
  const project = projectIn(dirname(path), texts, report);
  const file = readText(project, path);
  const isFolderBot = path !== source || USUAL_ENTRY.test(basename(path));
  const name = isFolderBot ? basename(resolve(project.folder)) : basename(path, extname(path));
  return file && { project, file, name };
}

function fileOf(source: Exclude<BotSource, string>, report: Report): TextFile | undefined {
  const shown = 'yaml' in source ? '<yaml>' : '<definition>';
  try {
    // An object goes by way of YAML, so that its errors too have a line to show.
    const text = 'yaml' in source ? source.yaml : stringify(source.definition, { lineWidth: 0 });
    if (Buffer.byteLength(text) <= BOUNDS.fileBytes) return { shown, text: normalizeText(text) };
    report.error({ ...TOO_LARGE, span: startOf(shown) });
  } catch (error) {
    report.error({
      code: 'wrong-type',
      message: `this bot is not plain data (${messageOfError(error)})`,
      span: startOf(shown),
      remedy: 'give only text, numbers, booleans, arrays and plain objects',
    });
  }
  return undefined;
}

function findEntry(source: string, report: Report): string | undefined {
  const span = startOf(source);
  const kind = kindOf(source);
  if (kind === 'file' && isForTesting(source)) {
    const remedy = 'name the bot\'s own file or folder, or run the tests with "troupe test"';
    report.error({ code: 'no-entry', message: "this file is for a bot's tests", span, remedy });
    return undefined;
  }
  if (kind === 'file') return source;
  if (kind === undefined) {
    const { remedy } = didYouMean(
      { text: basename(source), span },
      namesIn(dirname(source)),
      "name a bot's YAML file, or its folder",
    );
    report.error({
      code: 'missing-file',
      message: 'there is no such file or folder',
      span,
      remedy,
    });
    return undefined;
  }

  const entries = entriesIn(source);
  const [entry] = entries;
  if (entry !== undefined && entries.length === 1) return join(source, entry);
  report.error(
    entry === undefined
      ? {
          code: 'no-entry',
          message: 'no YAML file in this folder declares agents',
          span,
          remedy: "write the bot in agents.yml, or name the bot's own folder",
        }
      : {
          code: 'several-entries',
          message: `several files in this folder declare agents: ${listed(entries, 'and')}`,
          span,
          remedy: `name the one that you mean, such as ${join(source, entry)}`,
        },
  );
  return undefined;
}

export function botsIn(folder: string): string[] {
  return entriesIn(folder).map((name) => join(folder, name));
}

export function entriesIn(folder: string): string[] {
  const files = namesIn(folder).filter(
    (name) => /^(?!config\.|\.).*\.ya?ml$/i.test(name) && !isForTesting(name),
  );
  const usual = files.filter((name) => USUAL_ENTRY.test(name));
  if (usual.length > 0) return usual;
  const candidates = files.flatMap((name) => {
    const path = join(folder, name);
    const text = tryReadText(path);
    const included = includedBy(path);
    // A lone file that can't be read is taken, so that the user learns why.
    const isBot =
      text === undefined
        ? files.length === 1
        : [text, ...included.values()].some((each) => DECLARES_AGENTS.test(each));
    return isBot
      ? [{ name, real: realPathOf(path), included, hasMain: MAIN.test(text ?? '') }]
      : [];
  });
  // Of files that include each other, the one with `main` is the entry.
  return candidates
    .filter((one) =>
      candidates.every(
        (other) =>
          !other.included.has(one.real) || (one.included.has(other.real) && !other.hasMain),
      ),
    )
    .map(({ name }) => name);
}
