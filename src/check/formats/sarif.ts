import { isAbsolute, relative, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Span } from '../../diagnostics/diagnostic.ts';
import type { JsonObject } from '../../json/json.ts';
import type { Findings } from '../findings.ts';

const SCHEMA =
  'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json';

/** A SARIF 2.1.0 log, with paths from `root`. */
export function asSarif({ diagnostics }: Findings, root: string, version: string): JsonObject {
  const codes = [...new Set(diagnostics.map(({ code }) => code))];
  const results = diagnostics.map(({ severity, code, message, remedy, span }) => ({
    ruleId: code,
    ruleIndex: codes.indexOf(code),
    level: severity,
    // A single brace would start a placeholder.
    message: { text: `${message}\n${remedy}`.replace(/[{}]/g, '$&$&') },
    locations: [
      {
        physicalLocation: { artifactLocation: artifactOf(span.file, root), region: regionOf(span) },
      },
    ],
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

function artifactOf(file: string, root: string): JsonObject {
  const path = relative(root, file) || '.';
  const parts = path.split(sep);
  if (isAbsolute(path) || parts[0] === '..') return { uri: pathToFileURL(file).href };
  return { uri: parts.map(encodeURIComponent).join('/'), uriBaseId: 'SRCROOT' };
}

function regionOf({ line, column, endLine, endColumn }: Span): JsonObject {
  return { startLine: line, startColumn: column, endLine, endColumn };
}
