import { isAbsolute, relative, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Diagnostic, PathStep, Span } from '../diagnostics/diagnostic.ts';
import { formatDiagnostic, linesOfPath } from '../diagnostics/format.ts';
import { counted, inOrder } from '../diagnostics/report.ts';
import type { JsonObject } from '../json/json.ts';
import { isError, type Checker } from './check.ts';

/** What one run found in all of its bots. */
export interface Findings {
  /** Their entries. */
  bots: string[];
  diagnostics: Diagnostic[];
  errors: number;
  warnings: number;
  /** The text of each file that a diagnostic is about. */
  texts: ReadonlyMap<string, string>;
}

/** `earlier` is what went wrong in finding the bots. An error in a shared file is given once. */
export async function checkBots(
  bots: string[],
  check: Checker,
  earlier: Diagnostic[],
): Promise<Findings> {
  const all = [...earlier];
  const texts = new Map<string, string>();
  for (const bot of bots) {
    const checked = await check(bot);
    for (const diagnostic of checked.diagnostics) {
      all.push(diagnostic);
      const text = checked.texts.get(diagnostic.span.file);
      if (text !== undefined) texts.set(diagnostic.span.file, text);
    }
  }
  const diagnostics = inOrder(all, [...new Set(all.map(({ span }) => span.file))]);
  const errors = diagnostics.filter(isError).length;
  return { bots, diagnostics, errors, warnings: diagnostics.length - errors, texts };
}

/** A code frame for each finding, and a closing count. */
export function asText(findings: Findings, options: { color: boolean }): string {
  const { diagnostics, texts } = findings;
  const frames = diagnostics.map((each) =>
    formatDiagnostic(each, texts.get(each.span.file), options).trimEnd(),
  );
  return [...frames, summaryOf(findings)].join('\n\n');
}

function summaryOf({ bots, diagnostics, errors, warnings }: Findings): string {
  const checked = `Checked ${counted(bots.length, 'bot')}`;
  if (diagnostics.length === 0) return `${checked}: no problems.`;
  const fixable = diagnostics.filter(({ fix }) => fix).length;
  const offer = fixable > 0 ? ` ${fixable} may be mended with --fix.` : '';
  return `${checked}: ${counted(errors, 'error')}, ${counted(warnings, 'warning')}.${offer}`;
}

/** Workflow commands, which GitHub shows on the lines of a pull request. `root` is the checkout. */
export function asGithub(findings: Findings, root: string): string {
  const annotations = findings.diagnostics.map((each) => annotationOf(each, root));
  return [...annotations, summaryOf(findings)].join('\n');
}

export function annotationOf(
  { severity, code, message, remedy, span, path = [] }: Diagnostic,
  root: string,
): string {
  const { line, column, endLine, endColumn } = span;
  const fileOf = ({ file }: Span): string => relative(root, file).replaceAll(sep, '/') || '.';
  const file = fileOf(span);
  const steps = path.map((step) => ({ ...step, span: { ...step.span, file: fileOf(step.span) } }));
  // GitHub takes columns only within one line.
  const columns = line === endLine ? { col: column, endColumn } : {};
  const properties = Object.entries({ file, line, endLine, ...columns, title: code })
    .map(
      ([name, value]) =>
        `${name}=${String(value).replace(/[%\r\n\u2028\u2029:,]/g, encodeURIComponent)}`,
    )
    .join(',');
  // The log shows the message without its properties, so the message repeats the place.
  const text = [`${file}:${line}:${column}: ${message}`, ...linesOfPath(steps), remedy].join('\n');
  return `::${severity} ${properties}::${text.replace(/[%\r\n\u2028\u2029]/g, encodeURIComponent)}`;
}

/** Scripts read this, so fields may be added, but any other change takes a new version. */
export function asJson({ bots, errors, warnings, diagnostics }: Findings): JsonObject {
  return {
    version: 1,
    bots,
    errors,
    warnings,
    diagnostics: diagnostics.map(({ severity, code, message, remedy, span, fix, path }) => ({
      severity,
      code,
      message,
      remedy,
      span: { ...span },
      ...(fix && { fix: { span: { ...fix.span }, text: fix.text } }),
      ...(path && { path: path.map((step) => ({ span: { ...step.span }, note: step.note })) }),
    })),
  };
}

const SCHEMA =
  'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json';

/** A SARIF 2.1.0 log, with paths from `root`. */
export function asSarif({ diagnostics }: Findings, root: string, version: string): JsonObject {
  const codes = [...new Set(diagnostics.map(({ code }) => code))];
  const locationOf = (span: Span): JsonObject => ({
    physicalLocation: { artifactLocation: artifactOf(span.file, root), region: regionOf(span) },
  });
  const stepOf = ({ span, note }: PathStep): JsonObject => ({
    location: { ...locationOf(span), message: messageOf(note) },
  });
  const results = diagnostics.map(({ severity, code, message, remedy, span, path }) => ({
    ruleId: code,
    ruleIndex: codes.indexOf(code),
    level: severity,
    message: messageOf(`${message}\n${remedy}`),
    locations: [locationOf(span)],
    ...(path && { codeFlows: [{ threadFlows: [{ locations: path.map(stepOf) }] }] }),
  }));
  return {
    $schema: SCHEMA,
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'troupe', version, rules: codes.map((id) => ({ id })) } },
        originalUriBaseIds: { SRCROOT: { uri: pathToFileURL(root + sep).href } },
        columnKind: 'utf16CodeUnits',
        results,
      },
    ],
  };
}

/** A single brace would start a placeholder. */
function messageOf(text: string): JsonObject {
  return { text: text.replace(/[{}]/g, '$&$&') };
}

function artifactOf(file: string, root: string): JsonObject {
  const path = relative(root, file) || '.';
  const parts = path.split(sep);
  if (isAbsolute(path) || parts[0] === '..') return { uri: pathToFileURL(file).href };
  return { uri: parts.map(encodeURIComponent).join('/'), uriBaseId: 'SRCROOT' };
}

function regionOf({ line, column, endLine, endColumn }: Span): JsonObject {
  return { startLine: line, startColumn: column, endLine, endColumn };
}
