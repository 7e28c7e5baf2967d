import { readFileSync, statSync } from 'node:fs';
import { isAbsolute, join, relative, resolve } from 'node:path';
import type { Span } from '../../diagnostics/diagnostic.ts';
import { locatorOf } from '../../diagnostics/positions.ts';
import { startOf, type Problem, type Report } from '../../diagnostics/report.ts';
import { codeOfError } from '../../diagnostics/thrown.ts';
import { decode } from '../../system/decode.ts';
import { BOUNDS } from '../bounds.ts';
import type { TextFile } from '../yaml/parse.ts';

/** Where a bot is, and what has been read of it. */
export interface Project {
  /** As the user typed it. */
  folder: string;
  /** If so, files beside the entry, such as `config.yml`, are read without being named. */
  hasFolder: boolean;
  /** Absolute paths. */
  files: Set<string>;
  /** The YAML files that `include` led to, by `Span.file`. */
  included: Set<string>;
  /** By `Span.file`. */
  texts: Map<string, string>;
  report: Report;
}

export const TOO_LARGE = {
  code: 'too-large',
  message: `this file is larger than ${BOUNDS.fileBytes / 1024 / 1024} MB`,
  remedy: 'move long prompts to prompts/, and documents to the sources of a kb agent',
};

/** A project of which nothing has been read yet. */
export function projectIn(
  folder: string | undefined,
  texts: Map<string, string>,
  report: Report,
): Project {
  const hasNeighbours = folder !== undefined;
  return {
    folder: folder ?? '.',
    hasFolder: hasNeighbours,
    files: new Set(),
    included: new Set(),
    texts,
    report,
  };
}

/** Reads one of the bot's files, unless the project has its text, or reports why it can't. */
export function readText(project: Project, shown: string): TextFile | undefined {
  const { report } = project;
  project.files.add(resolve(shown));
  const known = project.texts.get(shown);
  if (known !== undefined) return { shown, text: known };
  const bytes = readBytes(shown);
  if (!Buffer.isBuffer(bytes)) {
    report.error({ ...bytes, span: startOf(shown) });
    return undefined;
  }
  const { text, invalidAt } = decode(bytes);
  if (text.includes('\0')) {
    report.error({
      code: 'bad-encoding',
      message: 'this is not a text file',
      span: startOf(shown),
      remedy: 'save it as plain text, in UTF-8',
    });
    return undefined;
  }
  project.texts.set(shown, text);
  if (invalidAt !== undefined)
    report.error(badEncoding(locatorOf(shown, text)(invalidAt, invalidAt + 1)));
  return { shown, text };
}

/** Reads a file that may not belong to any bot, and reports nothing. Undefined if it can't be read. */
export function tryReadText(path: string): string | undefined {
  const bytes = readBytes(path);
  return Buffer.isBuffer(bytes) ? decode(bytes).text : undefined;
}

function readBytes(path: string): Buffer | Omit<Problem, 'span'> {
  const code = 'unreadable-file';
  try {
    const stats = statSync(path);
    if (stats.size > BOUNDS.fileBytes) return TOO_LARGE;
    if (stats.isFile()) return readFileSync(path);
    return { code, message: 'this is not an ordinary file', remedy: 'name a file on disk' };
  } catch (error) {
    const cause = codeOfError(error) ?? String(error);
    return {
      code,
      message: `this file can't be read (${cause})`,
      remedy: 'check that it is there, and that you may read it',
    };
  }
}

export function kindOf(path: string): 'file' | 'folder' | undefined {
  try {
    return statSync(path).isDirectory() ? 'folder' : 'file';
  } catch {
    return undefined;
  }
}

/** The first of these files that lies beside the entry. */
export function fileBesideEntry(
  project: Pick<Project, 'folder' | 'hasFolder'>,
  names: readonly string[],
): string | undefined {
  if (!project.hasFolder) return undefined;
  return names.map((name) => join(project.folder, name)).find((path) => kindOf(path) === 'file');
}

/** A path to show: relative if the user named the bot by a relative path. */
export function shownPath({ folder }: Project, path: string): string {
  return isAbsolute(folder) ? path : join(folder, relative(folder, path));
}

function badEncoding(span: Span): Problem {
  return {
    code: 'bad-encoding',
    message: 'this file is not in UTF-8, so this character is unknown',
    span,
    remedy: 'save it as UTF-8, not as ANSI, Latin-1 or another code page',
  };
}
