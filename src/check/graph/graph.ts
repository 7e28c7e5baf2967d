import type { Agent } from '../../program/bot.ts';

/** A bot, or the steps of one agent, ready to be drawn. */
export interface Graph {
  title: string;
  nodes: GraphNode[];
  edges: Edge[];
  /** The same nodes as a reader would list them, for a drawing that has no arrows. */
  outline: OutlineItem[];
}

export interface GraphNode {
  /** Unique in its graph, and made of letters and digits whatever the author's names are. */
  id: string;
  kind: NodeKind;
  /** Our word for it, such as `bot` or `llm agent`. */
  caption: string;
  /** The author's words, as `plain` leaves them. */
  text: string;
  /** The id of the instruction that it stands for, in a graph of steps. */
  instruction?: string;
  /** The name of the agent that it stands for, in a graph of a bot. */
  agent?: string;
}

export type NodeKind =
  | Agent['type']
  | 'tool'
  | 'say'
  | 'wait'
  | 'branch'
  | 'set'
  | 'jump'
  | 'terminal'
  | 'event'
  | 'queue';

export interface Edge {
  from: string;
  to: string;
  label?: string;
  /** Off the main path, such as a fallback or a jump. */
  isAside?: boolean;
}

export interface OutlineItem {
  /** What leads here, such as `fallback`, `else` or a label. */
  lead?: string;
  node?: GraphNode;
  /** The node's own children stand elsewhere in the outline. */
  isRepeat?: boolean;
  children: OutlineItem[];
}

export function addNode(graph: Graph, node: Omit<GraphNode, 'id'>): GraphNode {
  const added = { ...node, id: `n${graph.nodes.length}`, text: plain(node.text) };
  graph.nodes.push(added);
  return added;
}

const MAX_CHARACTERS = 100;
const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Bidi_Control}\p{Noncharacter_Code_Point}]/gu;

/** One short line, without control characters or any that XML forbids. */
export function plain(text: string): string {
  const characters = Array.from(text.replace(/\s+/g, ' ').replace(UNPRINTABLE, '').trim());
  if (characters.length <= MAX_CHARACTERS) return characters.join('');
  return `${characters.slice(0, MAX_CHARACTERS - 1).join('')}…`;
}

export interface NodeStyle {
  shape: 'box' | 'pill' | 'hexagon';
  fill: string;
  /** For the border and the caption. */
  stroke: string;
  terminal: 'blue' | 'cyan' | 'gray' | 'green' | 'magenta' | 'yellow';
}

/** What each kind of node looks like, in every format. */
export const NODE_STYLES: Record<NodeKind, NodeStyle> = {
  ensemble: { shape: 'box', fill: '#fff1e6', stroke: '#b4480b', terminal: 'yellow' },
  flow: { shape: 'box', fill: '#e8f0fe', stroke: '#1d4ed8', terminal: 'blue' },
  llm: { shape: 'box', fill: '#f3eafe', stroke: '#7326c7', terminal: 'magenta' },
  kb: { shape: 'box', fill: '#e0f5f8', stroke: '#0e6f85', terminal: 'cyan' },
  script: { shape: 'box', fill: '#eef7e0', stroke: '#4a6b0c', terminal: 'green' },
  tool: { shape: 'pill', fill: '#e6f6ec', stroke: '#15733a', terminal: 'green' },
  say: { shape: 'box', fill: '#f4f8ff', stroke: '#3b66a8', terminal: 'blue' },
  wait: { shape: 'pill', fill: '#fdebf3', stroke: '#b0205f', terminal: 'magenta' },
  branch: { shape: 'hexagon', fill: '#fef7dc', stroke: '#8f6200', terminal: 'yellow' },
  set: { shape: 'box', fill: '#f6f7f9', stroke: '#566173', terminal: 'cyan' },
  jump: { shape: 'pill', fill: '#ffffff', stroke: '#566173', terminal: 'gray' },
  event: { shape: 'pill', fill: '#e3f6f1', stroke: '#0b6e5b', terminal: 'cyan' },
  queue: { shape: 'pill', fill: '#fdecea', stroke: '#b3261e', terminal: 'magenta' },
  terminal: { shape: 'pill', fill: '#e5e8ee', stroke: '#334155', terminal: 'gray' },
};
