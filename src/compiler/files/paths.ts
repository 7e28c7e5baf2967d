import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { quote, type Problem } from '../../diagnostics/report.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import { BOUNDS } from '../bounds.ts';
import { nameOf, type Scalar } from '../yaml/node.ts';
import { kindOf, type Project } from './project.ts';

/** A path that the bot gives, made absolute. */
export function absolutePath({ folder }: Pick<Project, 'folder'>, written: string): string {
  return resolve(
    folder,
    written.replace(/^~(?=$|[/\\])/, () => homedir()),
  );
}

/** The folder that a path starts from: that of the file which holds it. */
export function baseFolderOf(project: Project, { span }: Scalar): Pick<Project, 'folder'> {
  return project.included.has(span.file) ? { folder: dirname(span.file) } : project;
}

/** Finds a file or folder that the bot names, with a warning if it is not quite there. */
export function findPath(project: Project, written: Scalar): string | undefined {
  const home = baseFolderOf(project, written);
  const portable = written.text.replaceAll('\\', '/');
  const direct = [written.text, portable, portable.normalize('NFD')]
    .map((path) => absolutePath(home, path))
    .find(kindOf);
  if (direct !== undefined || isAbsolute(portable) || !project.hasFolder) return direct;

  const folder = resolve(home.folder);
  const found = fallbackPaths(folder, portable).find(kindOf);
  if (found === undefined) return undefined;
  const meant = relative(folder, found).replaceAll(sep, '/') || '.';
  project.report.warning({
    code: 'indirect-path',
    message: `${quote(written.text)} is not relative to this file, but ${quote(meant)} was found`,
    span: written.span,
    remedy: `write ${quote(meant)}`,
    fix: { span: nameOf(written).span, text: meant },
  });
  return found;
}

export function missingPath(project: Project, written: Scalar): Omit<Problem, 'code'> {
  const path = absolutePath(baseFolderOf(project, written), written.text);
  const start = written.text.slice(0, written.text.lastIndexOf(basename(path)));
  const siblings = namesIn(dirname(path)).map((name) => start + name);
  return {
    message: `there is no file or folder ${quote(written.text)}`,
    span: written.span,
    remedy: didYouMean(written, siblings, 'give its path relative to this file').remedy,
  };
}

/** What a folder holds, or nothing if it can't be listed. */
export function namesIn(folder: string, { recursive = false } = {}): string[] {
  try {
    return readdirSync(folder, { recursive, encoding: 'utf8' }).sort();
  } catch {
    return [];
  }
}

/**
 * Where a path may lead that was written from the root of a repository: from a parent folder or,
 * once the bot has been copied out, from the bot's own folder without the path's first parts.
 */
function fallbackPaths(folder: string, path: string): string[] {
  const parts = path.split('/').filter((part) => part !== '' && part !== '.');
  if (parts.includes('..') || parts.length > BOUNDS.nesting) return [];
  const places: string[] = [];
  for (let below = folder; dirname(below) !== below; below = dirname(below)) {
    places.push(join(dirname(below), ...parts));
  }
  return [...places, ...parts.slice(1).map((_, index) => join(folder, ...parts.slice(index + 1)))];
}
