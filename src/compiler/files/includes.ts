import { realpathSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { quote, reportInto } from '../../diagnostics/report.ts';
import { loadTinyglobby } from '../../lazy.cjs';
import { packagePath } from '../../system/package.ts';
import { isForTesting } from '../../system/test-files.ts';
import { BOUNDS } from '../bounds.ts';
import { field, isEmpty, textsOf, type Mapping, type Node, type Scalar } from '../yaml/node.ts';
import { parseYaml, type TextFile } from '../yaml/parse.ts';
import { absolutePath, baseFolderOf, missingPath } from './paths.ts';
import { kindOf, projectIn, readText, shownPath, type Project } from './project.ts';

/** One of the YAML files that make up a bot. */
export interface YamlFile {
  file: TextFile;
  root: Mapping;
}

export const CONFIG_FILE = /^config\.ya?ml$/i;
/** `troupe:summarise` is `agents/summarise.yml` of this package. */
const READY_MADE = 'troupe:';
const YAML_FILE = /\.ya?ml$/i;

/** All that the entry includes, at any depth. Unless `isComplete`, agents may be missing. */
export function readIncludes(
  project: Project,
  entry: YamlFile,
): { parts: YamlFile[]; isComplete: boolean } {
  const parts = [entry];
  const seen = new Set([realPathOf(entry.file.shown)]);
  let isComplete = true;
  for (const { root } of parts) {
    for (const written of textsOf(field(root, 'include'))) {
      const paths = pathsOf(written, project);
      if (!paths) isComplete = false;
      for (const path of paths ?? []) {
        if (seen.has(realPathOf(path))) continue;
        if (seen.add(realPathOf(path)).size > BOUNDS.includedFiles + 1) {
          project.report.error({
            code: 'too-large',
            message: `this bot includes more than ${BOUNDS.includedFiles} files`,
            span: written.span,
            remedy: 'narrow the pattern, or join some of the files',
          });
          return { parts: parts.slice(1), isComplete: false };
        }
        const part = readPart(project, shownPath(project, path));
        if (part) parts.push(part);
        else isComplete = false;
      }
    }
  }
  return { parts: parts.slice(1), isComplete };
}

/** The text of each file that this one includes, by its real path. Errors are passed over. */
export function includedBy(path: string): Map<string, string> {
  const project = projectIn(dirname(path), new Map(), reportInto([]));
  const file = readText(project, path);
  const root = file?.text.includes('include') ? parseYaml(file, project.report) : undefined;
  if (file && root?.kind === 'mapping') readIncludes(project, { file, root });
  return new Map(
    [...project.included].map((each) => [realPathOf(each), project.texts.get(each) ?? '']),
  );
}

/** The same for every way to spell a path, and every link to it. */
export function realPathOf(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return resolve(path);
  }
}

function readPart(project: Project, shown: string): YamlFile | undefined {
  project.included.add(shown);
  const file = readText(project, shown);
  const root: Node | undefined = file && parseYaml(file, project.report);
  if (!file || !root) return undefined;
  if (root.kind === 'mapping') return { file, root };
  if (isEmpty(root))
    return { file, root: { kind: 'mapping', entries: new Map(), span: root.span } };
  project.report.error({
    code: 'wrong-type',
    message: 'an included file must hold agents under their names',
    span: root.span,
    remedy: 'write it as the entry is written, or leave it out of "include"',
  });
  return undefined;
}

function pathsOf(written: Scalar, project: Project): string[] | undefined {
  const { report } = project;
  const { span } = written;
  const home = baseFolderOf(project, written);
  const pattern = written.text.replaceAll('\\', '/');
  const path = pattern.startsWith(READY_MADE)
    ? readyMadePath(pattern)
    : absolutePath(home, pattern);
  const kind = kindOf(path);
  if (kind === 'file' && isForTesting(path)) {
    const message = `${quote(written.text)} is for the bot's tests, and can't be a part of it`;
    const remedy = 'leave it out of "include" or, if it holds agents, rename it';
    report.error({ code: 'wrong-value', message, span, remedy });
    return undefined;
  }
  if (kind === 'file') return [path];
  if (kind === 'folder') {
    report.error({
      code: 'unreadable-file',
      message: `${quote(written.text)} is a folder`,
      span,
      remedy: `name its files: ${quote(`${pattern.replace(/\/$/, '')}/*.yml`)}`,
    });
    return undefined;
  }
  if (!/[*?[{]/.test(pattern)) {
    report.error({ code: 'missing-file', ...missingPath(project, written) });
    return undefined;
  }
  const matches = expand(pattern, resolve(home.folder));
  if (matches.length > 0) return matches;
  const message = `no YAML file matches ${quote(written.text)}`;
  report.error({ code: 'missing-file', message, span, remedy: 'write it relative to this file' });
  return undefined;
}

function readyMadePath(name: string): string {
  return packagePath('agents', `${basename(name.slice(READY_MADE.length))}.yml`);
}

function expand(pattern: string, cwd: string): string[] {
  return loadTinyglobby()
    .globSync(pattern, {
      cwd,
      absolute: true,
      expandDirectories: false,
      ignore: ['**/node_modules/**'],
    })
    .filter(
      (path) => YAML_FILE.test(path) && !CONFIG_FILE.test(basename(path)) && !isForTesting(path),
    )
    .map((path) => resolve(path))
    .sort();
}
