import {
  codeOf,
  parseDeclared,
  parseExpression,
  valueOf,
  type PythonExpression,
  type PythonVariable,
} from './expression.ts';
import type { Statement } from './statements.ts';
import type { Token } from './tokens.ts';

/** The top-level classes and assignments of a file, and the names that `import as` gives. */
export interface Declarations {
  statements: Map<string, Statement>;
  renamed: Map<string, string>;
}

export interface PythonClass {
  bases: PythonExpression[];
  keywords: Map<string, PythonExpression>;
  fields: PythonVariable[];
}

export function declarationsOf(top: Statement[]): Declarations {
  const declarations: Declarations = { statements: new Map(), renamed: new Map() };
  for (const statement of top) {
    const [first, second] = statement.tokens;
    if (!first || !second) continue;
    if (second.kind === 'name' && (first.text === 'class' || first.text === 'type')) {
      declarations.statements.set(second.text, statement);
    } else if (isAssignment(statement)) {
      declarations.statements.set(first.text, statement);
    } else if (first.text === 'from') {
      for (const [, name = '', alias = ''] of codeOf(statement.tokens).matchAll(
        /(\S+) as (\S+)/g,
      )) {
        declarations.renamed.set(alias, name);
      }
    }
  }
  return declarations;
}

function isAssignment({ tokens: [, second] }: Statement): boolean {
  return second?.text === '=' || second?.text === ':';
}

export function classOf({ tokens, body }: Statement): PythonClass | undefined {
  if (tokens[0]?.text !== 'class') return undefined;
  const open = tokens.findIndex(({ text, depth }) => text === '(' && depth === 0);
  const call = parseExpression(open < 0 ? '_' : `_ ${codeOf(tokens.slice(open))}`);
  return {
    bases: call.kind === 'call' ? call.items : [],
    keywords: call.kind === 'call' ? call.keywords : new Map<string, PythonExpression>(),
    fields: body.filter(isAssignment).map((field) => parseDeclared(field.tokens)),
  };
}

/** The parameters of a `def`, each with its first token. */
export function parametersIn(header: Token[]): (PythonVariable & { token: Token })[] {
  const open = header.findIndex(({ text, depth }) => text === '(' && depth === 0);
  const parts: Token[][] = [[]];
  // The commas of `lambda a, b:` separate the lambda's own parameters.
  let lambdas = 0;
  for (const token of header.slice(open + 1)) {
    if (token.depth === 0) break;
    const text = token.depth === 1 ? token.text : '';
    if (text === 'lambda') lambdas += 1;
    if (text === ':' && lambdas > 0) lambdas -= 1;
    if (text === ',' && lambdas === 0) parts.push([]);
    else parts.at(-1)?.push(token);
  }
  return parts.flatMap((part) => (part[0] ? [{ ...parseDeclared(part), token: part[0] }] : []));
}

/** What follows the `->` of a `def`. */
export function returnAnnotationIn(header: Token[]): PythonExpression | undefined {
  const arrow = header.findIndex(({ text, depth }) => text === '->' && depth === 0);
  return arrow < 0 ? undefined : parseExpression(codeOf(header.slice(arrow + 1)));
}

/** The names in `__all__`, or undefined where there is none or only running the file would tell. */
export function publicNames(top: Statement[]): Set<unknown> | undefined {
  let names: unknown[] | undefined;
  for (const { tokens } of top) {
    if (tokens[0]?.text !== '__all__') continue;
    const code = codeOf(tokens);
    const [, assigned, added] =
      /^__all__ (?:(?::[^=]+)?= (.*)|(?:\+=|\. extend|\. append) (.*))/s.exec(code) ?? [];
    const value = valueOf(parseExpression(assigned ?? added ?? '_'));
    if (value === undefined) return undefined;
    names = [...(assigned ? [] : (names ?? [])), ...[value].flat()];
  }
  return names && new Set(names);
}
