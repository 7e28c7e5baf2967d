import type { Span } from '../../../diagnostics/diagnostic.ts';
import type { Located } from '../../../diagnostics/positions.ts';
import type { Problem, Report } from '../../../diagnostics/report.ts';
import { messageOfError } from '../../../diagnostics/thrown.ts';
import { BOUNDS } from '../../bounds.ts';
import { slotsOf, type TemplateSlot } from '../slots.ts';
import { handlebars } from './library.ts';

/** A template, parsed. Each `${...}` is replaced by a placeholder of the same length, to keep positions. */
export interface ParsedTemplate {
  source: Located;
  program: hbs.AST.Program;
  slots: TemplateSlot[];
  spanOf: (node: hbs.AST.Node) => Span;
}

// Unicode keeps these two for a program's own use. The second character holds the slot's number.
const PLACEHOLDER = /(\ufdd0[^]\ufdd1*)/;
const FIRST_NUMBER = 0x3400;

export function parseTemplate(source: Located, report: Report): ParsedTemplate | undefined {
  const slots = slotsOf(source.text);
  let masked = '';
  for (const [index, { start, end }] of slots.entries()) {
    const placeholder = `\ufdd0${String.fromCharCode(FIRST_NUMBER + index)}`.padEnd(
      end - start,
      '\ufdd1',
    );
    masked += source.text.slice(masked.length, start) + placeholder;
  }
  masked += source.text.slice(masked.length);

  const starts = [0, ...Array.from(masked.matchAll(/\n/g), ({ index }) => index + 1)];
  const offsetOf = ({ line, column }: hbs.AST.Position): number => (starts[line - 1] ?? 0) + column;
  const deepAt = nestsTooDeeply(masked);
  if (deepAt !== undefined) {
    report.error(tooDeep(source.spanOf(deepAt, deepAt + 2)));
    return undefined;
  }
  try {
    const program = handlebars().parse(masked);
    const spanOf = ({ loc }: hbs.AST.Node): Span =>
      source.spanOf(offsetOf(loc.start), offsetOf(loc.end));
    return { source, program, slots, spanOf };
  } catch (error) {
    report.error(syntaxProblem(messageOfError(error), masked, starts, source));
    return undefined;
  }
}

/** Text, and the slots that stand in it, in order. */
export function piecesOf(text: string, { slots }: ParsedTemplate): (string | TemplateSlot)[] {
  return text
    .split(PLACEHOLDER)
    .map((piece, index) =>
      index % 2 === 0 ? piece : (slots[piece.charCodeAt(1) - FIRST_NUMBER] ?? piece),
    );
}

export function tooDeep(span: Span): Problem {
  return {
    code: 'too-deep',
    message: `this template nests more than ${BOUNDS.nesting} deep, or has more than ${BOUNDS.terms} partials`,
    span,
    remedy: 'use fewer blocks and partials inside each other',
  };
}

/** The offset at which blocks or brackets nest too deeply. The library would take minutes to give up. */
function nestsTooDeeply(text: string): number | undefined {
  // The depth outside each open block. An `else if` nests too, and closes along with its `if`.
  const outside: number[] = [];
  let depth = 0;
  for (const { 0: tag, index } of text.matchAll(/(?<!\\)\{\{(?:(?!\{\{|\}\})[^])*/g)) {
    const sign = /^\{\{~?(?:[#/]|\^(?=\s*[^\s~])|\s*else(?=\s+[^\s~]))/.exec(tag)?.[0].at(-1);
    if (sign === '#' || sign === '^') outside.push(depth);
    if (sign === '/') depth = outside.pop() ?? 0;
    else if (sign !== undefined) depth++;
    const brackets = /^\{\{~?!/.test(tag) ? 0 : tag.split('(').length - 1;
    if (depth + brackets > BOUNDS.nesting) return index;
  }
  return undefined;
}

/** The library's errors give a line at best, so this looks for the invalid tag. */
function syntaxProblem(reason: string, text: string, starts: number[], source: Located): Problem {
  const problem = (start: number, length: number, message: string, remedy: string): Problem => ({
    code: 'bad-template',
    message,
    span: source.spanOf(start, start + length),
    remedy,
  });
  const open: { name: string; index: number; tag: string }[] = [];
  for (const { 0: tag, index } of text.matchAll(
    /(?<!\\)\{\{(?:!--[^]*?--\}\}|(?:(?!\{\{)[^])*?\}\}+)?/g,
  )) {
    if (tag === '{{') {
      return problem(
        index,
        2,
        'this "{{" is never closed',
        'end it with "}}", or write "\\{{" for the signs themselves',
      );
    }
    const [, sign, name = ''] = /^\{\{~?\s*([#/^]|else\b)?[>*]?\s*([^\s}~]*)/.exec(tag) ?? [];
    const opens = sign === '#' || (sign === '^' && name !== '');
    if (sign === '/') {
      const last = open.pop();
      if (last?.name === name) continue;
      const remedy = last
        ? `close "${last.name}" first, with {{/${last.name}}}`
        : `open it with {{#${name} ...}}`;
      return problem(
        index,
        tag.length,
        `this closes "${name}", which is not the open block`,
        remedy,
      );
    }
    if (sign === 'else' && open.length === 0) {
      return problem(
        index,
        tag.length,
        'this "else" is in no block',
        'put it between {{#if ...}} and {{/if}}',
      );
    }
    if (sign !== 'else' && sign !== '^' && !parses(opens ? `${tag}{{/${name}}}` : tag)) {
      const remedy =
        'a tag holds a name; compute with "${...}", or write "\\{{" for the signs themselves';
      return problem(index, tag.length, "Handlebars can't read this tag", remedy);
    }
    if (opens) open.push({ name, index, tag });
  }
  const last = open.pop();
  if (last) {
    return problem(
      last.index,
      last.tag.length,
      'this block is never closed',
      `end it with {{/${last.name}}}`,
    );
  }
  const line = Number(/line (\d+)/.exec(reason)?.[1] ?? 1);
  return problem(
    starts[line - 1] ?? 0,
    1,
    "Handlebars can't read this template",
    'check its tags, and nest them less deeply',
  );
}

function parses(text: string): boolean {
  try {
    handlebars().parse(text);
    return true;
  } catch {
    return false;
  }
}
