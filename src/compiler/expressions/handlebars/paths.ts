import type { Span } from '../../../diagnostics/diagnostic.ts';
import type { FormatName } from '../../../language/formats.ts';
import type { Expression } from '../../../program/expression.ts';
import {
  argsOf,
  calleeOf,
  indexExpression,
  reportUnknownName,
  resolveMember,
  resolveName,
  resultKeyOf,
  unknownMember,
  type Scope,
} from '../../scope.ts';
import { checkCurrency, withCurrency } from '../formats.ts';
import { bindingOf, formatting, is, pathOf } from './library.ts';
import type { ParsedTemplate } from './source.ts';

/** What `this` is at some place in a template. */
export interface TemplateContext {
  /** It is the bot's names. Inside `each` and `with` it is a value, whose keys can't be checked. */
  isRoot: boolean;
  /** The parameters of the partial that this is in. */
  parameters: string[];
}

/** A place in a template. */
export interface TemplateScope {
  parsed: ParsedTemplate;
  scope: Scope;
  /** What the template reads so far, by the name that `render` gets it under. */
  bindings: Map<string, Expression>;
  /** The innermost first, so that each `../` is one further along. */
  contexts: TemplateContext[];
  /** Names from `as |item|`. */
  blockNames: string[];
}

export function isLocal(name: string, { contexts, blockNames }: TemplateScope): boolean {
  return blockNames.includes(name) || contexts[0]?.parameters.includes(name) === true;
}

/** Points a path that reads one of the bot's names at the binding for that name. */
export function bindPath(
  path: hbs.AST.PathExpression,
  site: TemplateScope,
): hbs.AST.PathExpression {
  const isFromRoot = path.data && path.parts[0] === 'root';
  const parts = isFromRoot ? path.parts.slice(1) : path.parts;
  const [first, second] = parts;
  if (!isFromRoot) {
    const context = site.contexts[path.depth];
    if (path.data || !context?.isRoot) return path;
    if (first === undefined) return path;
    if (path.depth === 0 ? isLocal(first, site) : context.parameters.includes(first)) return path;
  }
  if (first === undefined) return path;

  const { scope } = site;
  const span = site.parsed.spanOf(path);
  const member = second === undefined ? undefined : resolveMember(first, second, span, scope);
  if (member) return bind(`${first}.${second ?? ''}`, member, parts.slice(2), path, site);
  const value =
    resolveName({ text: first, span }, scope) ??
    (second === undefined ? wholeOf(first, span, scope) : undefined);
  if (value) return bind(first, value, parts.slice(1), path, site);

  if (second !== undefined && argsOf(first, scope)) {
    scope.report.error(
      unknownMember(first, { text: second, span: partOf(span, path, second) }, scope),
    );
  } else {
    const text = parts.join('.');
    reportUnknownName({ text, span: partOf(span, path, text) }, scope);
  }
  return path;
}

export function bind(
  name: string,
  value: Expression,
  keys: string[],
  { loc }: hbs.AST.Node,
  { bindings }: TemplateScope,
): hbs.AST.PathExpression {
  if (!bindings.has(name)) bindings.set(name, value);
  return pathOf(['root', name, ...keys], true, loc);
}

/** A format of the bot's own names becomes a binding, which `check` can see into. */
export function bindFormat(
  name: FormatName,
  call: hbs.AST.SubExpression,
  site: TemplateScope,
): hbs.AST.Expression {
  const span = site.parsed.spanOf(call);
  const given = call.params.map((param) => expressionOf(param, site));
  checkCurrency(given[1], site.scope.report);
  const lacksCurrency = name === 'money' && given.length === 1;
  const args = lacksCurrency ? withCurrency(given[0], span, site.scope) : given;
  if (!args.every((arg) => arg !== undefined)) return formatting(name, call);
  const format: Expression = { kind: 'format', name, args, span };
  return bind(`${name}(${site.bindings.size})`, format, [], call, site);
}

/** Undefined for a value that only the template knows, such as the item of an `each`. */
function expressionOf(node: hbs.AST.Expression, site: TemplateScope): Expression | undefined {
  const span = site.parsed.spanOf(node);
  if (is(node, 'StringLiteral')) return { kind: 'literal', value: node.value, span };
  const binding = bindingOf(node);
  const whole = binding && site.bindings.get(binding.name);
  return whole && binding.keys.reduce((object, key) => indexExpression(object, key, span), whole);
}

/** An agent is an object of its args, and a tool or subflow is what its last call left. */
function wholeOf(name: string, span: Span, scope: Scope): Expression | undefined {
  const callee = calleeOf(name, scope);
  if (callee !== 'agent') return callee && { kind: 'result', of: resultKeyOf(name, scope), span };
  const args = [...(argsOf(name, scope)?.values() ?? [])];
  return {
    kind: 'object',
    entries: args.map(({ name, variable }) => [name, { kind: 'arg', variable, span }]),
    span,
  };
}

/** The span of a part of a path, where the path is written plainly enough to tell. */
function partOf(span: Span, { original }: hbs.AST.PathExpression, part: string): Span {
  const at = original.lastIndexOf(part);
  if (at < 0 || span.endColumn - span.column !== original.length) return span;
  return { ...span, column: span.column + at, endColumn: span.column + at + part.length };
}
