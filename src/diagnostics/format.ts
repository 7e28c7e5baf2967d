import stringWidth from 'string-width';
import type { Diagnostic, PathStep, Span } from './diagnostic.ts';
import { redactSource } from './redact.ts';

const WIDTH = 100;
/** How much of a long line is kept in front of the fault. */
const LEAD = 40;

/** Control characters, and those that change the direction of the text around them. */
const UNSAFE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** A diagnostic with the line that it is about, for a terminal. `text` is that of its file. */
export function formatDiagnostic(
  diagnostic: Diagnostic,
  text: string | undefined,
  { color }: { color: boolean },
): string {
  const { severity, code, message, span, remedy, path = [] } = diagnostic;
  const paint = (style: string, part: string): string =>
    color ? `\u001b[${style}m${part}\u001b[0m` : part;
  const tone = severity === 'error' ? '1;31' : '1;33';
  const margin = ' '.repeat(String(span.line).length);
  const gutter = (mark: string): string => paint('1;34', mark);
  const notes = (lines: string[]): string[] =>
    lines.map((line, index) => `${margin} ${index === 0 ? gutter('=') : ' '} ${line}`);

  const line = text?.split(/\r\n?|\n/, span.line)[span.line - 1];
  const isWholeFile = span.endLine === 1 && span.endColumn === 1;
  const place = isWholeFile && !text ? span.file : `${span.file}:${span.line}:${span.column}`;
  const head = [
    paint(tone, `${severity}[${code}]`) + paint('1', `: ${printable(message)}`),
    `${margin}${gutter('-->')} ${printable(place)}`,
  ];
  const advice = remedy.split('\n').map(printable);
  if (line === undefined || isWholeFile) return [...head, ...notes(advice)].join('\n');

  const { before, marked, after } = excerpt(redactSource(line), span);
  const indent = ' '.repeat(stringWidth(before));
  const carets = '^'.repeat(Math.max(1, stringWidth(marked)));
  const beside = `${carets} ${advice.join('')}`;
  const fits = advice.length === 1 && stringWidth(`${margin} | ${indent}${beside}`) <= WIDTH;
  return [
    ...head,
    `${margin} ${gutter('|')}`,
    `${gutter(`${span.line} |`)} ${before}${marked}${after}`.trimEnd(),
    `${margin} ${gutter('|')} ${indent}${paint(tone, fits ? beside : carets)}`,
    ...(path.length > 0 ? notes(['path:', ...linesOfPath(path).map(printable)]) : []),
    ...(fits ? [] : notes(advice)),
  ].join('\n');
}

/** Each step as `file:line  note`, with the notes in one column. */
export function linesOfPath(path: PathStep[]): string[] {
  const placeOf = ({ span }: PathStep): string => `${span.file}:${span.line}`;
  const width = Math.max(...path.map((step) => placeOf(step).length));
  return path.map((step) => `${placeOf(step).padEnd(width)}  ${step.note}`);
}

function excerpt(line: string, span: Span): { before: string; marked: string; after: string } {
  const start = span.column - 1;
  const end = span.endLine === span.line ? span.endColumn - 1 : line.length;
  const whole = printable(line.slice(0, start));
  const isShort = line.length <= WIDTH && stringWidth(printable(line)) <= WIDTH;
  const before = isShort ? whole : cut(whole, LEAD, 'start');
  const marked = cut(printable(line.slice(start, end)), WIDTH - stringWidth(before), 'end');
  const room = WIDTH - stringWidth(before + marked);
  return { before, marked, after: room > 0 ? cut(printable(line.slice(end)), room, 'end') : '' };
}

/** Shortens text to so many columns, with an ellipsis on the side that was cut. */
function cut(text: string, columns: number, side: 'start' | 'end'): string {
  const part = side === 'end' ? text.slice(0, 8 * WIDTH) : text.slice(-8 * WIDTH);
  if (part === text && stringWidth(text) <= columns) return text;
  const letters = Array.from(new Intl.Segmenter().segment(part), ({ segment }) => segment);
  if (side === 'start') letters.reverse();
  let used = 1;
  const kept = letters.filter((letter) => (used += stringWidth(letter)) <= columns);
  return side === 'end' ? `${kept.join('')}…` : `…${kept.reverse().join('')}`;
}

function printable(text: string): string {
  return text.replaceAll('\t', '    ').replace(UNSAFE, (character) => {
    const point = character.charCodeAt(0);
    // Unicode has a visible picture for each of the first 32.
    return point < 0x20 ? String.fromCharCode(0x2400 + point) : '\ufffd';
  });
}
