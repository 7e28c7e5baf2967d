import { spanOfAll, type Located } from '../../../diagnostics/positions.ts';
import { listed, quote } from '../../../diagnostics/report.ts';
import { didYouMean } from '../../../diagnostics/suggest.ts';
import { own } from '../../../json/json.ts';
import { isFormatName } from '../../../language/formats.ts';
import type { Expression } from '../../../program/expression.ts';
import { BOUNDS } from '../../bounds.ts';
import { argsOf, type Scope } from '../../scope.ts';
import { compileSlot, type TemplateSlot } from '../slots.ts';
import {
  blockNamesOf,
  HELPERS,
  is,
  pairsOf,
  pathOf,
  printing,
  rendererOf,
  writtenOf,
} from './library.ts';
import {
  bind,
  bindFormat,
  bindPath,
  isLocal,
  type TemplateContext,
  type TemplateScope,
} from './paths.ts';
import { parseTemplate, piecesOf, tooDeep } from './source.ts';

interface TemplateWalk extends TemplateScope {
  /** A partial is compiled once for each kind of context that it is used in. */
  partials: Map<string, hbs.AST.Program>;
  /** The partials that lead here with no block between them. */
  unconditional: string[];
  depth: number;
}

type HelperCall = hbs.AST.MustacheStatement | hbs.AST.BlockStatement | hbs.AST.SubExpression;

const VALUE: TemplateContext = { isRoot: false, parameters: [] };

/** Checks a template and its partials, and rewrites each name that they read to a binding. */
export function compileHandlebars(source: Located, scope: Scope): Expression {
  const span = spanOfAll(source);
  const parsed = parseTemplate(source, scope.report);
  if (!parsed) return { kind: 'literal', value: source.text, span };
  const walk: TemplateWalk = {
    parsed,
    scope,
    bindings: new Map(),
    contexts: [{ isRoot: true, parameters: [] }],
    blockNames: [],
    partials: new Map(),
    unconditional: [],
    depth: 0,
  };
  rewrite(parsed.program, walk);
  const render = rendererOf(parsed.program, walk.partials);
  return { kind: 'handlebars', source: source.text, bindings: [...walk.bindings], render, span };
}

function rewrite(program: hbs.AST.Program | undefined, walk: TemplateWalk): void {
  if (program)
    program.body = program.body.flatMap((statement) => rewriteStatement(statement, walk));
}

function rewriteStatement(node: hbs.AST.Statement, walk: TemplateWalk): hbs.AST.Statement[] {
  if (is(node, 'CommentStatement')) return [];
  if (is(node, 'ContentStatement')) {
    return piecesOf(node.value, walk.parsed).map((piece) => {
      if (typeof piece === 'string') return { ...node, value: piece };
      return piece.kind === 'escape'
        ? { ...node, value: '${' }
        : printing(bindSlot(piece, node, walk));
    });
  }
  if (is(node, 'MustacheStatement')) return [printing(valueOf(node, walk))];
  if (isTooDeep(node, walk)) return [];
  if (is(node, 'BlockStatement')) return rewriteBlock(node, walk);
  if (is(node, 'PartialStatement')) return rewritePartial(node, walk);
  refuse(
    node,
    walk,
    'inline partials and partial blocks are not supported',
    'put the text in a file in prompts/, and write {{> name}}',
  );
  return [];
}

function bindSlot(slot: TemplateSlot, node: hbs.AST.Node, walk: TemplateWalk): hbs.AST.Expression {
  const { source } = walk.parsed;
  const written = source.text.slice(slot.start, slot.end);
  const path = written.slice(2, -1).trim();
  const parts = path.split('.');
  if (slot.kind === 'value' && /^[\p{L}\p{N}_.-]+$/u.test(path) && isLocal(parts[0] ?? '', walk)) {
    return pathOf(parts, false, node.loc);
  }
  return bind(written, compileSlot(source, slot, walk.scope), [], node, walk);
}

/** What a tag prints. */
function valueOf(node: hbs.AST.MustacheStatement, walk: TemplateWalk): hbs.AST.Expression {
  const { path, params, hash, loc } = node;
  if (params.length + pairsOf(node).length === 0 || !is(path, 'PathExpression'))
    return rewriteValue(path, walk);
  const spaced = spacedName([path, ...params], walk);
  if (spaced) return bindPath(spaced, walk);
  const call: hbs.AST.SubExpression = { type: 'SubExpression', path, params, hash, loc };
  return rewriteValue(call, walk);
}

/** `{{claim number}}` reads the arg of that name, though Handlebars sees a helper in it. */
function spacedName(
  words: hbs.AST.Expression[],
  walk: TemplateWalk,
): hbs.AST.PathExpression | undefined {
  const [first, last] = [words[0], words.at(-1)];
  if (!first || !last) return undefined;
  const parts = words.map(writtenOf).join(' ').split('.');
  const [owner = '', member = ''] = parts;
  const isName = walk.scope.agent.args.has(owner) || argsOf(owner, walk.scope)?.has(member);
  return isName ? pathOf(parts, false, { ...first.loc, end: last.loc.end }) : undefined;
}

function rewriteValue(node: hbs.AST.Expression, walk: TemplateWalk): hbs.AST.Expression {
  const isText = is(node, 'StringLiteral') || is(node, 'PathExpression');
  if (isText && piecesOf(node.original, walk.parsed).length > 1) {
    refuse(
      node,
      walk,
      'a tag needs no "${...}" inside it',
      'write the name alone, as in {{> greeting name=customer}}',
    );
    return node;
  }
  if (is(node, 'PathExpression')) return bindPath(node, walk);
  if (is(node, 'SubExpression') && !isTooDeep(node, walk) && checkHelper(node, walk)) {
    rewriteArguments(node, { ...walk, depth: walk.depth + 1 });
    const name = writtenOf(node.path);
    if (isFormatName(name)) return bindFormat(name, node, walk);
  }
  return node;
}

function rewriteArguments(node: HelperCall | hbs.AST.PartialStatement, walk: TemplateWalk): void {
  node.params = node.params.map((value) => rewriteValue(value, walk));
  for (const pair of pairsOf(node)) pair.value = rewriteValue(pair.value, walk);
}

function rewriteBlock(node: hbs.AST.BlockStatement, walk: TemplateWalk): hbs.AST.Statement[] {
  const name = writtenOf(node.path);
  const spaced = node.params.length > 1 ? spacedName(node.params, walk) : undefined;
  if (spaced) node.params = [spaced];
  if (!checkHelper(node, walk)) return [];
  rewriteArguments(node, walk);

  const inner = { ...walk, unconditional: [], depth: walk.depth + 1 };
  rewrite(node.program, {
    ...inner,
    contexts: name === 'each' || name === 'with' ? [VALUE, ...walk.contexts] : walk.contexts,
    blockNames: [...walk.blockNames, ...blockNamesOf(node)],
  });
  rewrite(node.inverse, inner);
  return [node];
}

function checkHelper(node: HelperCall, walk: TemplateWalk): boolean {
  const name = writtenOf(node.path);
  const helper = own(HELPERS, name);
  if (!helper) {
    const span = walk.parsed.spanOf(node.path);
    const names = Object.keys(HELPERS);
    walk.scope.report.error({
      code: 'bad-template',
      message: `${quote(name)} is not a helper`,
      span,
      ...didYouMean(
        { text: name, span },
        names,
        `use ${listed(names, 'or')}, or compute with "\${...}"`,
      ),
    });
    return false;
  }
  // `money` may take its currency from its arg.
  const counts = name === 'money' ? [1, 2] : [helper.values.length];
  if (counts.includes(node.params.length) && helper.isBlock === is(node, 'BlockStatement'))
    return true;
  const call = [name, ...helper.values].join(' ');
  const form = helper.isBlock ? `{{#${call}}}...{{/${name}}}` : `{{${call}}}`;
  refuse(node.path, walk, `"${name}" is not used like this`, `write ${form}`);
  return false;
}

function rewritePartial(node: hbs.AST.PartialStatement, walk: TemplateWalk): hbs.AST.Statement[] {
  const { partials, report } = walk.scope;
  if (!('original' in node.name) || node.params.length > 1) {
    refuse(
      node,
      walk,
      'a partial takes a fixed name, and then parameters',
      'write it as in {{> greeting tone="warm"}}',
    );
    return [];
  }
  const name = writtenOf(node.name);
  if (!partials.has(name)) {
    const span = walk.parsed.spanOf(node.name);
    report.error({
      code: 'unknown-partial',
      message: `there is no partial ${quote(name)} in prompts/`,
      span,
      ...didYouMean(
        { text: name, span },
        partials.names(),
        `write it in prompts/${name}.md, beside the bot`,
      ),
    });
    return [];
  }
  if (walk.unconditional.includes(name)) {
    refuse(
      node.name,
      walk,
      `the partial ${quote(name)} includes itself without end`,
      'put this in an {{#if}} or {{#each}}, or remove it',
    );
    return [];
  }

  const [given] = node.params;
  const isSame = !given || (is(given, 'PathExpression') && given.parts.length + given.depth === 0);
  const outer = (isSame ? walk.contexts[0] : undefined) ?? VALUE;
  const parameters = [
    ...new Set([...outer.parameters, ...pairsOf(node).map(({ key }) => key)]),
  ].sort();
  const context = { isRoot: outer.isRoot, parameters };
  const key = JSON.stringify([name, context]);
  rewriteArguments(node, walk);
  node.name = pathOf([key], false, node.loc);
  if (walk.partials.has(key)) return [node];

  const source = partials.read(name);
  const parsed = source && parseTemplate(source, report);
  if (!parsed) return [];
  walk.partials.set(key, parsed.program);
  rewrite(parsed.program, {
    ...walk,
    parsed,
    contexts: [context],
    blockNames: [],
    unconditional: [...walk.unconditional, name],
    depth: walk.depth + 1,
  });
  return [node];
}

function isTooDeep(node: hbs.AST.Node, walk: TemplateWalk): boolean {
  if (walk.depth < BOUNDS.nesting && walk.partials.size < BOUNDS.terms) return false;
  walk.scope.report.error(tooDeep(walk.parsed.spanOf(node)));
  return true;
}

function refuse(
  node: hbs.AST.Node,
  { scope, parsed }: TemplateWalk,
  message: string,
  remedy: string,
): void {
  scope.report.error({ code: 'bad-template', message, span: parsed.spanOf(node), remedy });
}
