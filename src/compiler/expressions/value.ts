import { slice } from '../../diagnostics/positions.ts';
import type { Json } from '../../json/json.ts';
import type { Expression } from '../../program/expression.ts';
import {
  argsOf,
  indexExpression,
  resolveMember,
  resolveName,
  splitsOf,
  unknownMember,
  type Scope,
} from '../scope.ts';
import { nameOf, type Node, type Scalar } from '../yaml/node.ts';
import { isExact } from './names.ts';
import { compileTemplate, isTemplate } from './template.ts';

const IDENTIFIER = /^[\p{L}_][\p{L}\p{N}\p{M}_.-]*$/u;
const KEYS = /^[\p{L}\p{N}_][\p{L}\p{N}\p{M}_. -]*(?<![. ])$/u;

/** A value of `set`, or an argument of `call`, which may be the bare name of an arg. */
export function compileValue(node: Node, scope: Scope): Expression {
  if (node.kind !== 'scalar' || typeof node.value !== 'string' || isTemplate(node.text)) {
    return compileData(node, scope);
  }
  const { text, span } = node;
  if (text === 'None') return { kind: 'literal', value: null, span };
  const named = resolveName(node, scope) ?? resolvePath(node, scope);
  if (named) return named;
  const isWord = !node.isQuoted && IDENTIFIER.test(text);
  return isWord ? { kind: 'word', text, span } : { kind: 'literal', value: text, span };
}

function resolvePath(node: Scalar, scope: Scope): Expression | undefined {
  const { text, span } = node;
  for (const [owner, path] of splitsOf(text)) {
    const args = argsOf(owner, scope);
    if (!args?.has(path) && !KEYS.test(path)) continue;
    const [member = '', ...keys] = args?.has(path) ? [path] : path.split('.', 100);
    const value = resolveMember(owner, member, span, scope);
    if (value) return keys.reduce((object, key) => indexExpression(object, key, span), value);
    if (args && !node.isQuoted && !scope.agent.args.has(owner)) {
      const written = slice(node, owner.length + 1, owner.length + 1 + member.length);
      scope.report.error(unknownMember(owner, nameOf(written), scope));
      return { kind: 'literal', value: null, span };
    }
  }
  return undefined;
}

/** Data in which only templates are filled in. */
function compileData(node: Node, scope: Scope): Expression {
  const { span } = node;
  switch (node.kind) {
    case 'scalar':
      return typeof node.value === 'string'
        ? compileTemplate(node, scope)
        : { kind: 'literal', value: dataOf(node), span };
    case 'list':
      return { kind: 'list', items: node.items.map((item) => compileData(item, scope)), span };
    case 'mapping':
      return {
        kind: 'object',
        entries: [...node.entries].map(([key, { value }]) => [key, compileData(value, scope)]),
        span,
      };
  }
}

/** `007`, `+4420` and a long card number stay text, since as numbers they would lose something. */
function dataOf({ value, text }: Scalar): Json {
  if (typeof value !== 'number') return value;
  return /^-?(?!0\d)\d*\.?\d+$/.test(text) && isExact(text) ? value : text;
}
