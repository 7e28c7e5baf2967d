import { readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { messageOfError } from '../diagnostics/thrown.ts';
import type { Tool } from '../program/tool.ts';
import { packagePath } from '../system/package.ts';
import {
  MAX_FILE_LENGTH,
  normalised,
  spanOnLine,
  ToolFileError,
  type SourceFile,
  type ToolsInFile,
} from './source.ts';

/** Reads a file's tools from their signatures and doc comments, without running it. */
export async function readTools(file: SourceFile): Promise<ToolsInFile> {
  try {
    return keepingLastOfEachName(await readByLanguage({ ...file, text: normalised(file.text) }));
  } catch (error) {
    return { tools: [], diagnostics: [diagnosticOf(error, file)] };
  }
}

async function readByLanguage(file: SourceFile): Promise<ToolsInFile> {
  if (file.text.length > MAX_FILE_LENGTH) {
    throw new ToolFileError({
      code: 'unreadable-tools',
      message: `${file.shown} is longer than ${MAX_FILE_LENGTH.toLocaleString('en')} characters`,
      span: spanOnLine(file, 1, 1),
      remedy: 'keep the tools in a small file, and import the rest from it',
    });
  }
  const extension = extname(file.path);
  if (extension === '.py') return (await import('./python/read.ts')).readPython(file);
  if (/^\.[mc]?[tj]s$/.test(extension)) {
    return (await import('./javascript/read.ts')).readJavaScript(file);
  }
  throw new ToolFileError({
    code: 'unknown-tool-language',
    message: `${file.shown} is not a TypeScript, JavaScript or Python file`,
    span: spanOnLine(file, 1, 1),
    remedy: 'write tools in a file that ends in .ts, .mts, .cts, .js, .mjs, .cjs or .py',
  });
}

function diagnosticOf(error: unknown, file: SourceFile): Diagnostic {
  if (error instanceof ToolFileError) return error.diagnostic;
  const cause = messageOfError(error);
  const isTooDeep = error instanceof RangeError;
  return {
    severity: 'error',
    code: 'unreadable-tools',
    message: `the tools in ${file.shown} can't be read: ${isTooDeep ? 'its code is nested too deeply' : cause}`,
    span: spanOnLine(file, 1, 1),
    remedy: isTooDeep
      ? 'move the nested code or data to another file'
      : 'see that the file and those it imports can be read',
  };
}

function keepingLastOfEachName({ tools, diagnostics }: ToolsInFile): ToolsInFile {
  const last = new Map<string, Tool>();
  const duplicates: Diagnostic[] = [];
  for (const tool of tools) {
    const earlier = last.get(tool.name)?.origin;
    if (earlier && 'span' in earlier && 'span' in tool.origin) {
      duplicates.push({
        severity: 'warning',
        code: 'duplicate-tool',
        message: `"${tool.name}" is defined again, which hides the tool at ${earlier.span.file}:${earlier.span.line}`,
        span: tool.origin.span,
        remedy: 'rename or remove one of the two',
      });
    }
    last.set(tool.name, tool);
  }
  return { tools: [...last.values()], diagnostics: [...diagnostics, ...duplicates] };
}

/** Each is the function of that name in `tools/NAME.ts`. */
export const BUILT_IN_NAMES: readonly string[] = [
  'run_command',
  'web_search',
  'fetch_page',
  'arxiv',
];

export async function builtInTool(name: string): Promise<Tool | undefined> {
  if (!BUILT_IN_NAMES.includes(name)) return undefined;
  const shown = `tools/${name}.ts`;
  const path = packagePath(shown);
  const { tools } = await readTools({ path, shown, text: await readFile(path, 'utf8') });
  const tool = tools.find((candidate) => candidate.name === name);
  if (tool?.origin.kind !== 'file') return undefined;
  return { ...tool, origin: { ...tool.origin, kind: 'built-in' } };
}
