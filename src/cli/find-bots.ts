import { realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { botsIn, DECLARES_AGENTS, entriesIn } from '../compiler/files/entry.ts';
import { CONFIG_FILE, includedBy, realPathOf } from '../compiler/files/includes.ts';
import { kindOf, tryReadText } from '../compiler/files/project.ts';
import { LOCALES_FOLDER } from '../compiler/languages/locale-file.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { reportInto, startOf, type Problem } from '../diagnostics/report.ts';
import { loadTinyglobby } from '../lazy.cjs';
import { isForTesting, isTestFile } from '../system/test-files.ts';
import { botsTestedBy, usersFilesIn } from '../testing/format/find.ts';

const YAML = /\.ya?ml$/i;

/**
 * The entries of the bots that some files, folders and globs stand for, each once.
 * `onlyBots` passes over a path that leads to no bot, which is otherwise an error.
 */
export async function findBots(
  paths: string[],
  { onlyBots }: { onlyBots: boolean },
): Promise<{ entries: string[]; diagnostics: Diagnostic[] }> {
  const diagnostics: Diagnostic[] = [];
  const { error } = reportInto(diagnostics);
  const entries = new Map<string, string>();
  for (const path of new Set(paths)) {
    const isGlob = kindOf(path) === undefined && /[*?[{]/.test(path);
    const matches = isGlob ? await expand(path) : [path];
    const found = matches.flatMap((match) => botsAt(match, !isGlob && !onlyBots));
    if (matches.length === 0) error(noMatch(path));
    else if (found.length === 0 && !onlyBots) error(noBot(path));
    for (const entry of found) {
      const key = kindOf(entry) ? join(realpathSync(dirname(entry)), basename(entry)) : entry;
      if (!entries.has(key)) entries.set(key, entry);
    }
  }
  return { entries: [...entries.values()], diagnostics };
}

async function expand(pattern: string): Promise<string[]> {
  const { glob } = loadTinyglobby();
  const matches = await glob(pattern.replaceAll(sep, '/'), {
    onlyFiles: false,
    expandDirectories: false,
    absolute: isAbsolute(pattern),
    ignore: pattern.includes('node_modules') ? [] : ['**/node_modules/**'],
  });
  return matches.sort();
}

/** A path that is wrong is kept, since loading it says best what is wrong with it. */
function botsAt(path: string, isNamed: boolean): string[] {
  const kind = kindOf(path);
  if (kind === undefined) return [path];
  if (kind === 'folder') return botsBelow(path).flatMap((entry) => includersOf(entry) ?? entry);
  const name = basename(path);
  if (isTestFile(name)) return botsTestedBy(path).filter((entry) => isUnder(path, entry));
  if (isForTesting(name)) return botsAbove(dirname(path));
  if (CONFIG_FILE.test(name)) return botsIn(dirname(path));
  const isLocale = basename(dirname(resolve(path))) === LOCALES_FOLDER && !declaresAgents(path);
  if (YAML.test(name) && !isLocale) {
    const isBot = isNamed || declaresAgents(path) || entriesIn(dirname(path)).includes(name);
    return includersOf(path) ?? (isBot ? [path] : []);
  }
  const owners = botsAbove(dirname(path));
  // `chat` takes a file of any name for a bot.
  return owners.length === 0 && isNamed && declaresAgents(path) ? [path] : owners;
}

function isUnder(path: string, entry: string): boolean {
  return realPathOf(dirname(path))
    .concat(sep)
    .startsWith(join(realPathOf(dirname(entry)), sep));
}

/** What lies in a bot's folder is that bot's own, so the search ends there. */
function botsBelow(folder: string): string[] {
  const here = botsIn(folder);
  return here.length > 0 ? here : foldersIn(folder).flatMap(botsBelow);
}

/** The nearest, without leaving the repository. */
function botsAbove(folder: string, isWanted: (entry: string) => boolean = () => true): string[] {
  const here = botsIn(folder).filter(isWanted);
  const parent = join(folder, '..');
  const isTop = resolve(parent) === resolve(folder) || kindOf(join(folder, '.git')) !== undefined;
  return here.length > 0 || isTop ? here : botsAbove(parent, isWanted);
}

/** The bots that include a file, which by itself may name agents that it lacks. */
function includersOf(path: string): string[] | undefined {
  const real = realPathOf(path);
  const entries = botsAbove(dirname(path), (entry) => includedBy(entry).has(real));
  return entries.length > 0 ? entries : undefined;
}

/** Links are not followed, since they can lead in a circle. */
function foldersIn(folder: string): string[] {
  return usersFilesIn(folder)
    .filter((each) => each.isDirectory())
    .map(({ name }) => join(folder, name))
    .sort();
}

function declaresAgents(path: string): boolean {
  return DECLARES_AGENTS.test(tryReadText(path) ?? '');
}

function noMatch(pattern: string): Problem {
  return {
    code: 'missing-file',
    message: 'no file or folder matches this pattern',
    span: startOf(pattern),
    remedy: 'write it from the current folder, as in "bots/*" or "**/agents.yml"',
  };
}

function noBot(path: string): Problem {
  if (isTestFile(path)) {
    return {
      code: 'no-entry',
      message: "this test file is not under its bot's folder",
      span: startOf(path),
      remedy: "move it into the bot's folder, or into a folder below that",
    };
  }
  return {
    code: 'no-entry',
    message: 'this leads to no YAML file that declares agents',
    span: startOf(path),
    remedy: "write the bot in agents.yml, or name the bot's own file or folder",
  };
}
