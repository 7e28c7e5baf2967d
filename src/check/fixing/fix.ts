import { accessSync, constants, readFileSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import type { Diagnostic, Span } from '../../diagnostics/diagnostic.ts';
import { quote } from '../../diagnostics/report.ts';
import { codeOfError } from '../../diagnostics/thrown.ts';
import { checkBot, isError, type Checked, type Checker } from '../check.ts';
import { applyEdits, type Edit } from './edit.ts';

type Fixable = Diagnostic & { fix: Edit };

/** What became of one fix. */
export interface FixOutcome {
  isApplied: boolean;
  code: string;
  span: Span;
  /** What changed, or why nothing did. */
  detail: string;
}

/** A syntax error hides the next, so each may take a round of its own. */
const ROUNDS = 500;

/** Applies a bot's fixes until none is left. A batch that makes things worse is undone and tried in halves. */
export async function fixBot(entry: string, check: Checker = checkBot): Promise<FixOutcome[]> {
  const outcomes: FixOutcome[] = [];
  const refused = new Set<string>();
  let checked = await check(entry);
  let size = Infinity;
  for (let round = 0; round < ROUNDS; round++) {
    const batch = nextFixes(checked, refused).slice(0, size);
    if (batch.length === 0) break;
    const result = await attempt(entry, check, checked, batch);
    if (typeof result === 'string' && batch.length > 1) {
      size = Math.ceil(batch.length / 2);
      continue;
    }
    for (const each of batch) outcomes.push(outcomeOf(each, checked, result));
    if (typeof result === 'string') batch.forEach((each) => refused.add(placedIdentity(each)));
    else checked = result;
    size *= 2;
  }
  return outcomes;
}

/** Fixes that are in order, apart and in one file. Those of syntax go first, and by themselves. */
function nextFixes({ diagnostics }: Checked, refused: ReadonlySet<string>): Fixable[] {
  const open = diagnostics.filter(
    (each): each is Fixable => each.fix !== undefined && !refused.has(placedIdentity(each)),
  );
  const chosen = open.some(isSyntaxError) ? open.filter(isSyntaxError) : open;
  const sorted = chosen
    .filter(({ fix }) => fix.span.file === chosen[0]?.fix.span.file)
    .sort(({ fix: a }, { fix: b }) => a.span.line - b.span.line || a.span.column - b.span.column);
  const apart: Fixable[] = [];
  for (const each of sorted) {
    const last = apart.at(-1)?.fix.span;
    const { line, column } = each.fix.span;
    if (!last || (line - last.endLine || column - last.endColumn) > 0) apart.push(each);
  }
  return apart;
}

/** The bot as it is with these fixes written, or else why they were not kept. */
async function attempt(
  entry: string,
  check: Checker,
  before: Checked,
  batch: Fixable[],
): Promise<Checked | string> {
  const edits = batch.map(({ fix }) => fix);
  const file = edits[0]?.span.file ?? entry;
  let saved: Buffer;
  try {
    // A rename would replace even a file that was made read-only.
    accessSync(file, constants.W_OK);
    saved = readFileSync(file);
    const edited = applyEdits(saved, before.texts.get(file) ?? '', edits);
    if (!edited) return 'the file has changed, or is not valid Unicode';
    writeFileAtomic.sync(file, edited);
  } catch (error) {
    return `the file can't be written (${codeOfError(error) ?? String(error)})`;
  }

  let isKept = false;
  try {
    const after = await check(entry);
    const harm = reasonToUndo(before, after, batch);
    isKept = harm === undefined;
    return harm ?? after;
  } finally {
    if (!isKept) writeFileAtomic.sync(file, saved);
  }
}

function reasonToUndo(before: Checked, after: Checked, batch: Fixable[]): string | undefined {
  const left = new Set(after.diagnostics.map(placedIdentity));
  if (batch.some((each) => left.has(placedIdentity(each)))) return 'the edit would not mend it';

  // An error is not new if what was fixed had kept the parser, or the rules, from seeing it.
  if (batch.every(isSyntaxError)) return undefined;
  const suspects = before.fatal.length > 0 ? after.fatal : after.diagnostics.filter(isError);

  const known = new Map<string, number>();
  for (const key of before.diagnostics.filter(isError).map(identity)) {
    known.set(key, (known.get(key) ?? 0) + 1);
  }
  for (const error of suspects) {
    const count = known.get(identity(error)) ?? 0;
    if (count === 0) return `it would bring a new error: ${error.message}`;
    known.set(identity(error), count - 1);
  }
  return undefined;
}

function outcomeOf(
  { code, fix }: Fixable,
  { texts }: Checked,
  result: Checked | string,
): FixOutcome {
  const { span, text } = fix;
  if (typeof result === 'string') return { isApplied: false, code, span, detail: result };
  const lines =
    texts
      .get(span.file)
      ?.split('\n', span.endLine)
      .slice(span.line - 1) ?? [];
  lines.push(lines.pop()?.slice(0, span.endColumn - 1) ?? '');
  const old = lines.join('\n').slice(span.column - 1);
  return { isApplied: true, code, span, detail: `${shown(old)} is now ${shown(text)}` };
}

/** White space is often the whole of an edit. */
function shown(text: string): string {
  return text.length <= 60 ? JSON.stringify(text) : quote(text);
}

function isSyntaxError(diagnostic: Diagnostic): boolean {
  return isError(diagnostic) && diagnostic.code.startsWith('yaml-');
}

function identity({ span, code, message }: Diagnostic): string {
  return JSON.stringify([span.file, code, message]);
}

function placedIdentity(diagnostic: Diagnostic): string {
  return `${identity(diagnostic)}:${diagnostic.span.line}:${diagnostic.span.column}`;
}
