import { isMap, isScalar, isSeq, parseDocument, visit } from 'yaml';
import type { Document, Pair, Scalar, YAMLMap, YAMLSeq } from 'yaml';

/** One way to break one file. `text` is the whole file, broken. */
export interface Mutation {
  kind: string;
  line: number;
  change: string;
  text: string;
}

interface Edit {
  kind: string;
  at: unknown;
  change: string;
  apply: () => void;
}

const CONDITIONS = ['if', 'else if', 'until'];
const BLOCKS = ['steps', 'then', 'else', 'do'];
const LISTS = ['contains', 'uses', 'enum', 'buttons', 'trusted_commands'];
const REPLIES = ['bot', 'text', 'retry', 'confirm', 'a'];
const PROMPTS = ['prompt', 'infer'];

const OPERATORS = new Map([
  ['+', '-'],
  ['-', '+'],
  ['*', '/'],
  ['/', '*'],
  ['+=', '-='],
  ['<', '<='],
  ['<=', '<'],
  ['>', '>='],
  ['>=', '>'],
  ['===', '!=='],
  ['!==', '==='],
  ['&&', '||'],
]);
const OPERATOR_OR_NUMBER = /(?<= )[-+*/<>=!&]+(?= )|(?<![\w'"$.:])\d+(?![\w'".])/g;
const COMMENT = /^\s*(\/\/|\/\*|\*|#|""")/;
const WORD_OUTSIDE_TEMPLATE = /\$\{[^}]*\}|\{\{[^}]*\}\}|(\p{L}{3,})/gu;

/** `agents` are the names that one may be swapped for. `pick`, from 0 up to 1, chooses words. */
export function mutationsOfYaml(text: string, agents: string[], pick: number): Mutation[] {
  // An edit changes its document, so each gets a fresh one.
  return editsOf(parseDocument(text), agents, pick).flatMap((_, index) => {
    const document = parseDocument(text);
    const edit = editsOf(document, agents, pick)[index];
    if (!edit) return [];
    const { kind, at, change, apply } = edit;
    const line = lineAt(text, (isScalar(at) || isMap(at) ? at.range?.[0] : undefined) ?? 0);
    apply();
    return { kind, line, change, text: document.toString({ lineWidth: 0 }) };
  });
}

/** For TypeScript and Python as a formatter leaves them, with spaces around each operator. */
export function mutationsOfCode(text: string): Mutation[] {
  const lines = text.split('\n');
  return [...text.matchAll(OPERATOR_OR_NUMBER)].flatMap(({ 0: old, index }) => {
    const line = lineAt(text, index);
    const isNumber = /\d/.test(old);
    const now = isNumber ? String(Number(old) + 1) : OPERATORS.get(old);
    if (now === undefined || COMMENT.test(lines[line - 1] ?? '')) return [];
    return {
      kind: isNumber ? "change a tool's number" : "change a tool's operator",
      line,
      change: `${old} to ${now}`,
      text: text.slice(0, index) + now + text.slice(index + old.length),
    };
  });
}

function editsOf(document: Document, agents: string[], pick: number): Edit[] {
  const edits: Edit[] = [];
  visit(document, {
    Map(_, map) {
      edits.push(...map.items.flatMap((pair) => editsOfPair(pair, map, agents, pick)));
    },
  });
  return edits;
}

function editsOfPair({ key, value }: Pair, map: YAMLMap, agents: string[], pick: number): Edit[] {
  const name = String(key);
  if (isSeq(value)) {
    if (BLOCKS.includes(name)) return drops('drop a step', value);
    if (!LISTS.includes(name)) return [];
    const swapped = value.items.filter(isScalar).flatMap((item) => swaps(item, agents));
    return [...drops('drop from a list', value), ...swapped];
  }
  if (!isScalar(value)) return [];
  if (typeof value.value === 'number') return [replacing('change a bound', value, value.value + 1)];
  if (name === 'call') return swaps(value, agents);
  if (CONDITIONS.includes(name)) {
    return [replacing('negate a condition', value, `not (${String(value)})`)];
  }
  if (PROMPTS.includes(name)) return rewordings('reword a prompt', value, pick);
  const reworded = REPLIES.includes(name) ? rewordings('reword a reply', value, pick) : [];
  if (name !== 'confirm') return reworded;
  const apply = (): void => void map.delete(name);
  return [...reworded, { kind: 'drop a confirm', at: value, change: String(value), apply }];
}

function drops(kind: string, list: YAMLSeq): Edit[] {
  return list.items.map((item, index) => ({
    kind,
    at: item,
    change: JSON.stringify(item).slice(0, 50),
    apply: () => void list.items.splice(index, 1),
  }));
}

function swaps(scalar: Scalar, agents: string[]): Edit[] {
  const others = agents.filter((agent) => agent !== scalar.value);
  if (others.length === agents.length) return [];
  return others.map((other) => replacing('swap an agent', scalar, other));
}

function rewordings(kind: string, scalar: Scalar, pick: number): Edit[] {
  const text = scalar.value;
  if (typeof text !== 'string') return [];
  const words = [...text.matchAll(WORD_OUTSIDE_TEMPLATE)].filter((match) => match[1]);
  const word = words[Math.floor(pick * words.length)];
  if (!word) return [];
  const reworded = `${text.slice(0, word.index)}never${text.slice(word.index + word[0].length)}`;
  return [{ ...replacing(kind, scalar, reworded), change: `${word[0]} to never` }];
}

function replacing(kind: string, scalar: Scalar, value: string | number): Edit {
  const apply = (): void => {
    scalar.value = value;
    delete scalar.source;
  };
  return { kind, at: scalar, change: `${String(scalar)} to ${value}`, apply };
}

function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}
