import { readdirSync, type Dirent } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { botsIn } from '../../compiler/files/entry.ts';
import { realPathOf } from '../../compiler/files/includes.ts';
import { absolutePath } from '../../compiler/files/paths.ts';
import { kindOf, tryReadText } from '../../compiler/files/project.ts';
import { field, textOf } from '../../compiler/yaml/node.ts';
import { parseYaml } from '../../compiler/yaml/parse.ts';
import { reportInto } from '../../diagnostics/report.ts';
import type { CompiledBot } from '../../program/bot.ts';
import { isTestFile } from '../../system/test-files.ts';

const NOT_THE_USERS = /^(\..*|node_modules|venv|site-packages|__pycache__)$/;

/** The test files under a bot's folder that are no other bot's, named as the user named the bot. */
export function testFilesOf(bot: CompiledBot): string[] {
  const [entry] = bot.files;
  if (entry === undefined) return [];
  const isOwn = (path: string): boolean => {
    const owners = botsTestedBy(path, bot.folder);
    return owners.length === 0 || owners.map(realPathOf).includes(realPathOf(entry));
  };
  const isRelative = !isAbsolute(bot.agents.get(bot.start)?.span.file ?? '');
  return testFilesBelow(bot.folder)
    .filter(isOwn)
    .map((path) => (isRelative ? relative('.', path) : path));
}

/** The entry that a test file names, or else those nearest above it, no higher than `top`. */
export function botsTestedBy(path: string, top?: string): string[] {
  const named = botNamedIn(path);
  if (named !== undefined && kindOf(named) === 'file') return [named];
  const inFolder = named === undefined ? [] : botsIn(named);
  if (inFolder.length > 0) return inFolder;
  for (let folder = dirname(path); ; folder = join(folder, '..')) {
    const here = botsIn(folder);
    const isTop =
      top === undefined ? kindOf(join(folder, '.git')) !== undefined : resolve(folder) === top;
    if (here.length > 0 || isTop || resolve(folder, '..') === resolve(folder)) return here;
  }
}

/** Links to folders are not followed, since they can lead in a circle. */
function testFilesBelow(folder: string): string[] {
  return usersFilesIn(folder)
    .flatMap((each) => {
      if (each.isDirectory()) return testFilesBelow(join(folder, each.name));
      return isTestFile(each.name) ? [join(folder, each.name)] : [];
    })
    .sort();
}

/** Where the `bot` of a test file leads. */
export function pathFrom(testFile: string, written: string): string {
  const path = absolutePath({ folder: dirname(testFile) }, written.replaceAll('\\', '/'));
  return isAbsolute(testFile) ? path : relative('.', path) || '.';
}

function botNamedIn(path: string): string | undefined {
  const text = tryReadText(path) ?? '';
  if (!/\bbot["']? *:/.test(text)) return undefined;
  const read = (yaml: string): string | undefined =>
    textOf(field(parseYaml({ shown: path, text: yaml }, reportInto([])), 'bot'))?.text;
  // Its line alone first, so that a file with a syntax error still has its bot.
  const written = read(/^bot *:.*/m.exec(text)?.[0] ?? '') ?? read(text);
  return written === undefined ? undefined : pathFrom(path, written);
}

/** What a folder holds, but for what is hidden or installed. Nothing if it can't be listed. */
export function usersFilesIn(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).filter(
      ({ name }) => !NOT_THE_USERS.test(name),
    );
  } catch {
    return [];
  }
}
