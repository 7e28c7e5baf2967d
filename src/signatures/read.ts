import { extname } from 'node:path';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { messageOfError } from '../diagnostics/thrown.ts';
import type { Tool } from '../program/tool.ts';
import {
  MAX_FILE_LENGTH,
  normalised,
  SourceFault,
  spanOnLine,
  type Reading,
  type SourceFile,
} from './source.ts';

/** Reads a file's tools from their signatures and doc comments, without running it. */
export async function readTools(file: SourceFile): Promise<Reading> {
  try {
    return keepingLastOfEachName(await readByLanguage({ ...file, text: normalised(file.text) }));
  } catch (error) {
    return { tools: [], diagnostics: [diagnosticOf(error, file)] };
  }
}

async function readByLanguage(file: SourceFile): Promise<Reading> {
  if (file.text.length > MAX_FILE_LENGTH) {
    throw new SourceFault({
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
  throw new SourceFault({
    code: 'unknown-tool-language',
    message: `${file.shown} is not a TypeScript, JavaScript or Python file`,
    span: spanOnLine(file, 1, 1),
    remedy: 'write tools in a file that ends in .ts, .mts, .cts, .js, .mjs, .cjs or .py',
  });
}

function diagnosticOf(error: unknown, file: SourceFile): Diagnostic {
  if (error instanceof SourceFault) return error.diagnostic;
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

function keepingLastOfEachName({ tools, diagnostics }: Reading): Reading {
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
