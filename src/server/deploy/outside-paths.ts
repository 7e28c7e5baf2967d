// The compiler follows any path and quotes what it finds, so a zip's paths are checked before it runs.
import { dirname, join, resolve } from 'node:path';
import { declare } from '../../compiler/agents/declare.ts';
import { absolutePath, findPath } from '../../compiler/files/paths.ts';
import { kindOf, readText, type Project } from '../../compiler/files/project.ts';
import { field, textsOf, type Scalar } from '../../compiler/yaml/node.ts';
import { parseYaml } from '../../compiler/yaml/parse.ts';
import type { Diagnostic, Span } from '../../diagnostics/diagnostic.ts';
import { quote, reportInto, startOf } from '../../diagnostics/report.ts';
import { loadTinyglobby } from '../../lazy.cjs';
import { moduleOf, type Module } from '../../signatures/javascript/module.ts';
import { isRelative } from '../../signatures/javascript/resolve.ts';
import { normalised } from '../../signatures/source.ts';
import { decode } from '../../system/decode.ts';
import { isForTesting } from '../../system/test-files.ts';
import { isInside } from '../../tools/paths.ts';
import { notGranted } from './grants.ts';
import type { ZipFiles } from './zip.ts';

const YAML = /\.ya?ml$/i;
const CODE = /\.[mc]?[tj]s$/;
const READY_MADE = /^troupe:[\w-]+$/;
/** Parts of a glob, after any leading `../`, that could go up a folder or start from the root. */
const LEAVES_FOLDER = /\.\.|(?:^!|[{,(|])[/~]|\.[{}()]|[{}()]\.\//;

/** An error for each path in the unpacked files that leads out of `folder`. Adds what it reads to `texts`. */
export function findOutsidePaths(
  folder: string,
  files: ZipFiles,
  texts: Map<string, string>,
): Diagnostic[] {
  return [...files].flatMap(([name, bytes]) => {
    const path = join(folder, name);
    if (YAML.test(name) && !isForTesting(name)) return checkYaml(folder, path, texts);
    if (CODE.test(name)) {
      // The compiler detects the encoding of a tools file, but reads an imported file as UTF-8.
      const asTools = checkCode(folder, path, decode(bytes).text);
      return asTools.length > 0 ? asTools : checkCode(folder, path, bytes.toString());
    }
    // The sandbox opens the Python that this file names.
    const isVirtual = /(?:^|\/)pyvenv\.cfg$/i.test(name);
    return isVirtual ? [notGranted('a virtual environment in a zip', startOf(path))] : [];
  });
}

function checkYaml(folder: string, path: string, texts: Map<string, string>): Diagnostic[] {
  const project: Project = {
    folder: dirname(path),
    hasFolder: true,
    files: new Set(),
    included: new Set(),
    texts,
    report: reportInto([]),
  };
  const file = readText(project, path);
  const root = file && parseYaml(file, project.report);
  if (root?.kind !== 'mapping') return [];
  const { agents, settings } = declare(root, project.report);

  const isPattern = (text: string): boolean => loadTinyglobby().isDynamicPattern(portable(text));
  const staysIn = ({ text }: Scalar): boolean =>
    [text, portable(text)].every((each) => isInside(folder, absolutePath(project, each))) &&
    !(isPattern(text) && LEAVES_FOLDER.test(portable(text).replace(/^(?:\.\.?\/)+/, '')));
  // A missing file gets the same error as one outside the zip, so that no one can probe for files.
  const isFound = (written: Scalar): boolean => {
    if (!staysIn(written)) return false;
    const found = findPath(project, written);
    return found === undefined ? isPattern(written.text) : isInside(folder, found);
  };
  const isSafeInclude = (written: Scalar): boolean =>
    staysIn(written) &&
    (YAML.test(written.text) || kindOf(absolutePath(project, portable(written.text))) !== 'file');

  const includes = textsOf(field(root, 'include')).filter(({ text }) => !READY_MADE.test(text));
  const sources = [...agents.values()]
    .flatMap(({ node }) => textsOf(field(node, 'sources')))
    .filter(({ text }) => !/^https?:\/\//i.test(text));
  return [
    ...includes.filter((each) => !isSafeInclude(each)),
    ...[...textsOf(field(settings, 'tools')), ...sources].filter((each) => !isFound(each)),
  ].map(({ text, span }) => outsideZip(text, span));
}

function checkCode(folder: string, path: string, text: string): Diagnostic[] {
  let module: Module;
  try {
    module = moduleOf({ path, shown: path, text: normalised(text) });
  } catch {
    // The compiler will stop at the same syntax error.
    return [];
  }
  return [...module.bindings.values(), module.exports.map(({ binding }) => binding)]
    .flat()
    .flatMap((binding) => (binding.kind === 'import' ? [binding.from] : []))
    .filter(({ value }) => isRelative(value) && !isInside(folder, resolve(dirname(path), value)))
    .map(({ value, loc }) => {
      const line = loc?.start.line ?? 1;
      return outsideZip(value, { ...startOf(path), line, endLine: line });
    });
}

function portable(path: string): string {
  return path.replaceAll('\\', '/');
}

function outsideZip(path: string, span: Span): Diagnostic {
  return {
    severity: 'error',
    code: 'outside-zip',
    message: `${quote(path)} is not one of the zip's own files`,
    span,
    remedy: 'put it in the zip, and give its path relative to this file; an include ends in .yml',
  };
}
