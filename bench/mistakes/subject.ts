import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { isMap, isScalar, isSeq, parseDocument, type ParsedNode } from 'yaml';

/** A bot's text, as a plain YAML parser sees it. Nothing here comes from the checker. */
export interface Subject {
  entry: string;
  text: string;
  spots: Spot[];
  toolFile?: { name: string; text: string };
}

/** A key or a value in the text. */
export interface Spot {
  /** The keys above it, each with a slash in front. An item of a list is `-`. */
  path: string;
  agent: string;
  role: 'key' | 'value' | 'item';
  value: string;
  /** Without quotes or a bar, and on one line. */
  isPlain: boolean;
  start: number;
  end: number;
}

/** The files that an edit changes, by name. */
export type Variant = Record<string, string>;
export type Edits = Record<string, (subject: Subject, random: () => number) => Variant[]>;

/** Marks each line where a reader would look for the mistake. It is never written to disk. */
export const HERE = '‸';

export function readSubject(entry: string, toolPath: string | undefined): Subject {
  const read = (path: string): string => `${readFileSync(path, 'utf8').trimEnd()}\n`;
  const text = read(entry);
  const spots: Spot[] = [];
  const add = (node: ParsedNode, path: string, role: Spot['role']): void => {
    const start = node.range[0];
    const written = text.slice(start, node.range[1]).trimEnd();
    const value = isScalar(node) ? String(node.value) : written;
    const isPlain = isScalar(node) && node.type === 'PLAIN' && !written.includes('\n');
    const agent = path.split('/')[1] ?? '';
    spots.push({ path, agent, role, value, isPlain, start, end: start + written.length });
  };
  const walk = (node: ParsedNode | null, path: string): void => {
    if (isScalar(node)) add(node, path, 'value');
    for (const item of isSeq(node) ? node.items : []) {
      add(item, `${path}/-`, 'item');
      walk(item, `${path}/-`);
    }
    for (const { key, value } of isMap(node) ? node.items : []) {
      add(key, `${path}/${String(key)}`, 'key');
      walk(value, `${path}/${String(key)}`);
    }
  };
  walk(parseDocument(text).contents, '');
  const toolFile = toolPath ? { name: basename(toolPath), text: read(toolPath) } : undefined;
  return { entry: basename(entry), text, spots, toolFile };
}

export function find({ spots }: Subject, role: Spot['role'], path: RegExp): Spot[] {
  return spots.filter((spot) => spot.role === role && path.test(spot.path));
}

export function replace(
  bot: Subject,
  { start, end }: { start: number; end: number },
  text: string,
): Variant {
  return { [bot.entry]: bot.text.slice(0, start) + text + bot.text.slice(end) };
}

export function written({ text }: Subject, { start, end }: Spot): string {
  return text.slice(start, end);
}

export function lineStart({ text }: Subject, { start }: Spot): number {
  return text.lastIndexOf('\n', start) + 1;
}

/** Adds lines above a spot, indented as its line is. */
export function insertAbove(bot: Subject, spot: Spot, lines: string): Variant {
  const start = lineStart(bot, spot);
  const indent = /^ */.exec(bot.text.slice(start))?.[0] ?? '';
  return replace(bot, { start, end: start }, `${lines.replace(/^/gm, indent)}\n`);
}

export function append(bot: Subject, lines: string, variant: Variant = {}): Variant {
  return { ...variant, [bot.entry]: `${variant[bot.entry] ?? bot.text}\n${lines}\n` };
}

/** The outermost steps of each agent, above which another step may stand. */
export function steps(bot: Subject): Spot[] {
  return find(bot, 'item', /^\/[^/]+\/steps\/-$/).filter(
    ({ value }) => !/^(else|end|begin)/.test(value),
  );
}

/** Adds the same steps at each place in turn, and `agents` at the end of the file. */
export function withSteps(lines: string, agents = ''): (bot: Subject) => Variant[] {
  return (bot) => steps(bot).map((step) => append(bot, agents, insertAbove(bot, step, lines)));
}

export function toolNames({ toolFile }: Subject): string[] {
  const found = toolFile?.text.matchAll(/^(?:def|export (?:async )?function) ([a-z]\w*)/gm) ?? [];
  return Array.from(found, ([, name = '']) => name);
}

/** One slip of the hand: a letter dropped, doubled, changed, or swapped with the next. */
export function misspell(word: string, random: () => number): string {
  const at = Math.floor(random() * word.length);
  const [head, letter, tail] = [word.slice(0, at), word.charAt(at), word.slice(at + 1)];
  const slips = [tail, letter + letter + tail, `q${tail}`, tail.charAt(0) + letter + tail.slice(1)];
  const slip = head + (slips[Math.floor(random() * slips.length)] ?? '');
  return slip === word || slip === '' || slip !== slip.trim() ? `${word}q` : slip;
}
