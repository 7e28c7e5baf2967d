import { Graph as Dagre, layout, type Point } from '@dagrejs/dagre';
import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import type { Edge, Graph, GraphNode } from './graph.ts';
import { LOOKS } from './look.ts';

/** A rectangle, by its centre. */
export interface Area extends Point {
  width: number;
  height: number;
}

export interface Box extends Area {
  node: GraphNode;
  lines: string[];
}

export interface Arrow {
  edge: Edge;
  points: Point[];
  label: Area;
}

export const LINE_HEIGHT = 17;
/** Text is set in a monospace font, whose width is known without the font at hand. */
const CHARACTER_WIDTH = 7.3;
const COLUMNS = 32;
const PADDING = { box: 14, pill: 20, hexagon: 24 };

export function layOut(graph: Graph): {
  width: number;
  height: number;
  boxes: Box[];
  arrows: Arrow[];
} {
  const dagre = new Dagre({ multigraph: true });
  dagre.setGraph({ nodesep: 28, edgesep: 20, ranksep: 36, marginx: 24, marginy: 24 });
  const boxes = graph.nodes.map(boxOf);
  for (const { node, width, height } of boxes) dagre.setNode(node.id, { width, height });
  // Dagre puts the last arrow on the left, and a reader looks for the first one there.
  for (const [index, { from, to, label, isAside }] of [...graph.edges.entries()].reverse()) {
    const size = label ? { width: label.length * CHARACTER_WIDTH + 6, height: 16 } : {};
    dagre.setEdge(from, to, { ...size, labelpos: 'c', weight: isAside ? 1 : 4 }, String(index));
  }
  layout(dagre);

  const { width = 0, height = 0 } = dagre.graph();
  return {
    width,
    height,
    boxes: boxes.map((box) => ({ ...box, ...areaOf(dagre.node(box.node.id)) })),
    arrows: graph.edges.map((edge, index) => {
      const laid = dagre.edge(edge.from, edge.to, String(index));
      return { edge, points: laid.points ?? [], label: areaOf(laid) };
    }),
  };
}

function areaOf({ x = 0, y = 0, width = 0, height = 0 }: Partial<Area>): Area {
  return { x, y, width, height };
}

function boxOf(node: GraphNode): Box {
  const lines = node.text === '' ? [] : wrapAnsi(node.text, COLUMNS, { hard: true }).split('\n');
  const columns = Math.max(...[node.caption, ...lines].map((line) => stringWidth(line)));
  const width = Math.ceil(columns * CHARACTER_WIDTH) + 2 * PADDING[LOOKS[node.kind].shape];
  return { node, lines, x: 0, y: 0, width, height: (lines.length + 1) * LINE_HEIGHT + 14 };
}
