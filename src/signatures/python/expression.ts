// The few kinds of expression that annotations and defaults are made of, read with Lezer.
import type { SyntaxNode } from '@lezer/common';
import { parser } from '@lezer/python';
import type { Json } from '../../json/json.ts';
import type { Token } from './tokens.ts';

export type PythonExpression =
  | { kind: 'constant'; value: null | boolean | number | string }
  /** Dotted, as in `typing.List`. */
  | { kind: 'name'; name: string }
  | { kind: 'subscript'; name: string; items: PythonExpression[] }
  | {
      kind: 'call';
      name: string;
      items: PythonExpression[];
      keywords: Map<string, PythonExpression>;
    }
  | { kind: 'list' | 'union'; items: PythonExpression[] }
  | { kind: 'dict'; entries: [PythonExpression, PythonExpression][] }
  | { kind: 'other' };

/** `name: annotation = value`: a parameter, a field or an assignment. */
export interface PythonVariable {
  /** With its stars, as in `**kwargs`. */
  name: string;
  annotation: PythonExpression | undefined;
  value: PythonExpression | undefined;
}

const OTHER: PythonExpression = { kind: 'other' };
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', '\n': '' };

/** Tokens as one line of code, in the forms that Lezer knows. */
export function codeOf(tokens: Token[]): string {
  const texts = tokens.map(({ kind, text }) => {
    if (kind === 'number') return text.replace(/\.(?!\d)/, '.0');
    return kind === 'string' && /^r?[bft]/i.test(text) ? '_()' : text;
  });
  return texts.join(' ');
}

export function parseExpression(code: string): PythonExpression {
  const source = `(${code})`;
  const statement = parser.parse(source).topNode.firstChild;
  const isWhole = statement?.to === source.length;
  return isWhole ? expressionOf(statement.firstChild, source) : OTHER;
}

/** Reads the tokens of `name`, `name: annotation` or either with `= value`. */
export function parseDeclared(tokens: Token[]): PythonVariable {
  const depth = tokens[0]?.depth;
  const find = (text: string): number => {
    const at = tokens.findIndex((token) => token.text === text && token.depth === depth);
    return at < 0 ? tokens.length : at;
  };
  const equals = find('=');
  const colon = Math.min(find(':'), equals);
  const parse = (part: Token[]): PythonExpression | undefined =>
    part.length > 0 ? parseExpression(codeOf(part)) : undefined;
  return {
    name: codeOf(tokens.slice(0, colon)).replaceAll(' ', '').normalize('NFKC'),
    annotation: parse(tokens.slice(colon + 1, equals)),
    value: parse(tokens.slice(equals + 1)),
  };
}

function expressionOf(node: SyntaxNode | null | undefined, source: string): PythonExpression {
  if (!node) return OTHER;
  const children = childrenOf(node);
  if (children.some(({ type }) => type.isError)) return OTHER;
  const textOf = (part?: SyntaxNode): string => (part ? source.slice(part.from, part.to) : '');
  const read = (part?: SyntaxNode): PythonExpression => expressionOf(part, source);
  const [first, second, third] = children;
  const owner = (): string => textOf(first).replaceAll(' ', '');
  switch (node.name) {
    case 'None':
      return { kind: 'constant', value: null };
    case 'Boolean':
      return { kind: 'constant', value: textOf(node) === 'True' };
    case 'Number':
    case 'UnaryExpression': {
      const value = Number(textOf(node).replace(/[_ ]/g, ''));
      return Number.isFinite(value) ? { kind: 'constant', value } : OTHER;
    }
    case 'String':
      return { kind: 'constant', value: stringOf(textOf(node)) };
    case 'ContinuedString':
      return { kind: 'constant', value: children.map((part) => stringOf(textOf(part))).join('') };
    case 'VariableName':
    case 'Ellipsis':
      return { kind: 'name', name: textOf(node) };
    case 'ParenthesizedExpression':
      return read(second);
    case 'ArrayExpression':
    case 'TupleExpression':
    case 'SetExpression':
      return { kind: 'list', items: itemsOf(node).map(([item]) => read(item)) };
    case 'DictionaryExpression':
      return { kind: 'dict', entries: itemsOf(node).map((item) => [read(item[0]), read(item[2])]) };
    case 'BinaryExpression':
      return textOf(second) === '|' ? { kind: 'union', items: [read(first), read(third)] } : OTHER;
    case 'MemberExpression':
      if (second?.name !== 'Subscript')
        return { kind: 'name', name: `${owner()}.${textOf(third)}` };
      return { kind: 'subscript', name: owner(), items: itemsOf(second).map(([one]) => read(one)) };
    case 'CallExpression': {
      const given = second ? itemsOf(second) : [];
      const named = given.filter((item) => textOf(item[1]) === '=');
      return {
        kind: 'call',
        name: owner(),
        items: given.filter((item) => item.length === 1).map(([item]) => read(item)),
        keywords: new Map(named.map(([key, , value]) => [textOf(key), read(value)])),
      };
    }
    default:
      return OTHER;
  }
}

function childrenOf(node: SyntaxNode): SyntaxNode[] {
  const children = [];
  for (let child = node.firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

/** What stands between a node's brackets, cut at the commas. */
function itemsOf(node: SyntaxNode): SyntaxNode[][] {
  const items: SyntaxNode[][] = [[]];
  for (const child of childrenOf(node).slice(1, -1)) {
    if (child.name === ',') items.push([]);
    else items.at(-1)?.push(child);
  }
  return items.filter((item) => item.length > 0);
}

export function stringOf(code: string): string {
  const [, prefix = '', , body = ''] = /^(\w*)('''|"""|'|")(.*)\2$/s.exec(code) ?? [];
  if (/r/i.test(prefix)) return body;
  return body.replace(
    /\\(?:(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4})|([ntr\n\\'"]))/g,
    (_, hex: string | undefined, character: string) =>
      hex ? String.fromCodePoint(parseInt(hex.slice(1), 16)) : (ESCAPES[character] ?? character),
  );
}

/** The value of an expression that is written out in full. */
export function valueOf(expression: PythonExpression | undefined): Json | undefined {
  switch (expression?.kind) {
    case 'constant':
      return expression.value;
    case 'list': {
      const items = expression.items.map(valueOf);
      return items.every((item) => item !== undefined) ? items : undefined;
    }
    case 'dict': {
      const entries = expression.entries.flatMap((entry): [string, Json][] => {
        const [key, value] = entry.map(valueOf);
        return typeof key === 'string' && value !== undefined ? [[key, value]] : [];
      });
      return entries.length === expression.entries.length ? Object.fromEntries(entries) : undefined;
    }
    default:
      return undefined;
  }
}
