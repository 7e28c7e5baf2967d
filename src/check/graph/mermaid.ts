import { NODE_STYLES, type Edge, type Graph, type GraphNode } from './graph.ts';

const BRACKETS = { box: ['(', ')'], pill: ['([', '])'], hexagon: ['{{', '}}'] } as const;

export function toMermaid({ nodes, edges }: Graph): string {
  const classes = [...new Set(nodes.map(({ kind }) => kind))].map(
    (kind) =>
      `classDef ${kind} fill:${NODE_STYLES[kind].fill},stroke:${NODE_STYLES[kind].stroke},color:#1c2430`,
  );
  const lines = [...nodes.map(nodeLine), ...edges.map(edgeLine), ...classes];
  return `flowchart TD\n${lines.map((line) => `  ${line}\n`).join('')}`;
}

function nodeLine({ id, kind, caption, text }: GraphNode): string {
  const [open, close] = BRACKETS[NODE_STYLES[kind].shape];
  const label = text === '' ? caption : `<b>${caption}</b><br>${escaped(text)}`;
  return `${id}${open}"${label}"${close}:::${kind}`;
}

function edgeLine({ from, to, label, isAside }: Edge): string {
  return `${from} ${isAside ? '-.->' : '-->'}${label ? `|"${escaped(label)}"|` : ''} ${to}`;
}

/**
 * Even within quotes, Mermaid reads HTML, Markdown, `$$` maths, `fa:` icons, `%%` directives and
 * `direction LR`. So only what is known to be inert stays, and the rest become entity codes.
 */
function escaped(text: string): string {
  return text.replace(
    /[^\p{L}\p{M}\p{N} .,?!'=()/_-]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|(?<=direction) /gu,
    (character) => `#${character.codePointAt(0) ?? 0};`,
  );
}
