import { isAbsolute, sep } from 'node:path';
import { convertPathToPattern, glob, isDynamicPattern } from 'tinyglobby';
import { realPathOf } from '../../compiler/files/includes.ts';
import { kindOf } from '../../compiler/files/project.ts';
import { BotError } from '../../index.ts';
import { isTestFile } from '../../system/test-files.ts';
import { findBots } from '../find-bots.ts';

/** A bot to test. With `places`, only the tests there. */
export interface TestTarget {
  entry: string;
  places?: TestLocation[];
}

export interface TestLocation {
  file: string;
  line?: number;
}

/** The bots that some paths stand for, each once. Rejects with a `BotError` if one leads nowhere. */
export async function findTargets(paths: string[]): Promise<TestTarget[]> {
  const targets = new Map<string, TestTarget>();
  for (const path of paths) {
    for (const { entry, places } of await targetsAt(path)) {
      const key = kindOf(entry) ? realPathOf(entry) : entry;
      const earlier = targets.get(key) ?? { entry, places: [] };
      const both = earlier.places && places && [...earlier.places, ...places];
      targets.set(key, { entry: earlier.entry, places: both });
    }
  }
  return [...targets.values()];
}

async function targetsAt(given: string): Promise<TestTarget[]> {
  // Reports and editors add a column.
  const [, file = '', line] = /^(.+?):(\d+)(?::\d+)?$/.exec(given) ?? [];
  if (isTestFile(file) && kindOf(file)) return ownersOf([{ file, line: Number(line) }]);

  const path = isTestFile(file) ? file : given;
  const matches = kindOf(path) ? [path] : isDynamicPattern(path) ? await filesOf(path) : [];
  if (matches.length > 0 && matches.every(isTestFile)) return ownersOf(matches.map(placeOf));

  const { entries, diagnostics } = await findBots([path], { onlyBots: false });
  if (entries.length > 0) return entries.map((entry) => ({ entry }));
  // A folder inside a bot's may hold nothing but tests.
  const below = await filesOf(`${convertPathToPattern(path)}/**`);
  const files = below.filter(isTestFile);
  if (files.length === 0) throw new BotError(diagnostics, new Map(), []);
  return ownersOf(files.map(placeOf));
}

function placeOf(file: string): TestLocation {
  return { file };
}

async function ownersOf(places: TestLocation[]): Promise<TestTarget[]> {
  const targets: TestTarget[] = [];
  for (const place of places) {
    const { entries, diagnostics } = await findBots([place.file], { onlyBots: false });
    if (entries.length === 0) throw new BotError(diagnostics, new Map(), []);
    targets.push(...entries.map((entry) => ({ entry, places: [place] })));
  }
  return targets;
}

async function filesOf(pattern: string): Promise<string[]> {
  const matches = await glob(pattern.replaceAll(sep, '/'), {
    onlyFiles: false,
    expandDirectories: false,
    absolute: isAbsolute(pattern),
    ignore: ['**/node_modules/**'],
  });
  return matches.sort();
}
