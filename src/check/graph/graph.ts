import type { Agent } from '../../program/bot.ts';

/** A bot, or the steps of one agent, ready to be drawn. */
export interface Graph {
  title: string;
  nodes: GraphNode[];
  edges: Edge[];
  /** The same nodes as a reader would list them, for a drawing that has no arrows. */
  outline: Twig[];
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
}

export type NodeKind =
  Agent['type'] | 'tool' | 'say' | 'wait' | 'branch' | 'set' | 'jump' | 'terminal';

export interface Edge {
  from: string;
  to: string;
  label?: string;
  /** Off the main path, such as a fallback or a jump. */
  isAside?: boolean;
}

export interface Twig {
  /** What leads here, such as `fallback`, `else` or a label. */
  lead?: string;
  node?: GraphNode;
  /** The node's own children stand elsewhere in the outline. */
  isRepeat?: boolean;
  children: Twig[];
}

export function addNode(graph: Graph, node: Omit<GraphNode, 'id'>): GraphNode {
  const added = { ...node, id: `n${graph.nodes.length}`, text: plain(node.text) };
  graph.nodes.push(added);
  return added;
}

const MOST_CHARACTERS = 100;
const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Bidi_Control}\p{Noncharacter_Code_Point}]/gu;

/** One short line, with nothing that a terminal would obey or XML would refuse. */
export function plain(text: string): string {
  const characters = Array.from(text.replace(/\s+/g, ' ').replace(UNPRINTABLE, '').trim());
  if (characters.length <= MOST_CHARACTERS) return characters.join('');
  return `${characters.slice(0, MOST_CHARACTERS - 1).join('')}…`;
}
