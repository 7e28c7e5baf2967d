import type { Span } from '../../diagnostics/diagnostic.ts';
import type { Problem } from '../../diagnostics/report.ts';
import { own } from '../../json/json.ts';
import { ENV_REFERENCE, expandEnv, type Environment } from '../../program/settings.ts';
import type { MappingEntry, Node } from '../yaml/node.ts';

/** One `${env.NAME}` in a config. */
export interface EnvReference {
  name: string;
  /** The keys that lead to its value. */
  path: string[];
  span: Span;
  isSet: boolean;
}

/** A copy with the variables filled in, and without the values that need an unset one. */
export function expandEnvIn(
  top: Node,
  env: Environment,
): { node?: Node; references: EnvReference[] } {
  const references: EnvReference[] = [];
  const valueOf = (name: string): string => own(env, name) ?? '';
  const copy = (node: Node, path: string[]): Node | undefined => {
    if (node.kind === 'list')
      return { ...node, items: node.items.flatMap((item) => copy(item, path) ?? []) };
    if (node.kind === 'mapping') {
      const entries = [...node.entries].flatMap(
        ([name, { key, value }]): [string, MappingEntry][] => {
          const filled = copy(value, [...path, name]);
          return filled ? [[name, { key, value: filled }]] : [];
        },
      );
      return { ...node, entries: new Map(entries) };
    }
    const { span } = node;
    const names = Array.from(node.text.matchAll(ENV_REFERENCE), ([, name = '']) => name);
    if (names.length === 0) return node;
    references.push(...names.map((name) => ({ name, path, span, isSet: valueOf(name) !== '' })));
    if (!names.every(valueOf)) return undefined;
    const text = expandEnv(node.text, valueOf);
    return { ...node, text, value: text, spanOf: () => span };
  };
  return { node: copy(top, []), references };
}

export function misplacedEnvReference(span: Span): Problem {
  return {
    code: 'misplaced-env',
    message: '"${env.NAME}" is filled in only in "config" and config.yml',
    span,
    remedy: 'set a model under "config.llm"; a tool can read a variable that "allow.env" lists',
  };
}
