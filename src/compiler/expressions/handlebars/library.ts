import type Handlebars from 'handlebars';
import type { Json } from '../../../json/json.ts';
import { show } from '../../../json/show.ts';
import { loadHandlebars } from '../../../lazy.cjs';
import { BOUNDS } from '../../bounds.ts';

let instance: typeof Handlebars | undefined;

/** Loaded when a bot first needs it, and apart from any that the host program has set up. */
export function handlebars(): typeof Handlebars {
  return (instance ??= loadHandlebars().create());
}

/** The library types each node's `type` as a string, so these unions are ours to make. */
interface Nodes {
  ContentStatement: hbs.AST.ContentStatement;
  CommentStatement: hbs.AST.CommentStatement;
  MustacheStatement: hbs.AST.MustacheStatement;
  BlockStatement: hbs.AST.BlockStatement;
  PartialStatement: hbs.AST.PartialStatement;
  SubExpression: hbs.AST.SubExpression;
  PathExpression: hbs.AST.PathExpression;
  StringLiteral: hbs.AST.StringLiteral;
}

export function is<Type extends keyof Nodes>(node: hbs.AST.Node, type: Type): node is Nodes[Type] {
  return node.type === type;
}

/** The helpers that a template may call, with the number of values that each takes. */
export const HELPERS: Record<string, { values: number; isBlock: boolean }> = {
  if: { values: 1, isBlock: true },
  unless: { values: 1, isBlock: true },
  each: { values: 1, isBlock: true },
  with: { values: 1, isBlock: true },
  lookup: { values: 2, isBlock: false },
};

/** The helper that every printed value goes through. */
const SHOW = '$show';

export function pathOf(
  parts: string[],
  data: boolean,
  loc: hbs.AST.SourceLocation,
): hbs.AST.PathExpression {
  return { type: 'PathExpression', data, depth: 0, parts, original: parts.join('.'), loc };
}

export function printing(value: hbs.AST.Expression): hbs.AST.MustacheStatement {
  const { loc } = value;
  return {
    type: 'MustacheStatement',
    path: pathOf([SHOW], false, loc),
    params: [value],
    hash: { type: 'Hash', pairs: [], loc },
    escaped: false,
    strip: { open: false, close: false },
    loc,
  };
}

/** The nodes of a hash, which the parser leaves out when it is empty, whatever its types say. */
export function pairsOf(node: { hash?: hbs.AST.Hash }): hbs.AST.HashPair[] {
  return node.hash?.pairs ?? [];
}

/** The names after `as`. */
export function blockNamesOf(node: { program?: { blockParams?: string[] } }): string[] {
  return node.program?.blockParams ?? [];
}

/** A path or a literal as it was written. */
export function writtenOf(node: hbs.AST.Expression): string {
  return 'original' in node ? String(node.original) : '';
}

const COMPILE: CompileOptions = {
  noEscape: true,
  knownHelpersOnly: true,
  knownHelpers: { [SHOW]: true, log: false },
  // The parser has dealt with white space already, and a second pass would take more.
  ignoreStandalone: true,
};

/** Fills a template that `compileHandlebars` has checked. Past a bound, a partial is left out. */
export function rendererOf(
  program: hbs.AST.Program,
  partials: ReadonlyMap<string, hbs.AST.Program>,
): (values: Record<string, Json>) => string {
  const template = handlebars().compile(program, COMPILE);
  const templates = [...partials].map(([name, each]) => ({
    name,
    fill: handlebars().compile(each, COMPILE),
  }));

  return (values) => {
    let depth = 0;
    let inclusions = 0;
    const bounded = templates.map(({ name, fill }): [string, HandlebarsTemplateDelegate] => [
      name,
      (context: unknown, options) => {
        if (depth >= BOUNDS.nesting || ++inclusions > BOUNDS.inclusions) return '';
        depth++;
        const text = fill(context, options);
        depth--;
        return text;
      },
    ]);
    return template(values, {
      helpers: { [SHOW]: (value: Json | undefined) => show(value ?? null) },
      partials: Object.fromEntries(bounded),
      // These are the defaults, but saying so keeps the library from logging each refusal.
      allowProtoPropertiesByDefault: false,
      allowProtoMethodsByDefault: false,
    });
  };
}
