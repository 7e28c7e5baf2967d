import { Graph as Dagre, layout, type Point } from '@dagrejs/dagre';
import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import { NODE_STYLES, type Edge, type Graph, type GraphNode } from './graph.ts';

const FONT = "Menlo, Consolas, 'DejaVu Sans Mono', monospace";
const LINE = '#8591a3';

/** A picture that needs no script, style sheet or other file. */
export function toSvg(graph: Graph): string {
  const { boxes, arrows, ...size } = layOut(graph);
  const [width, height] = [Math.ceil(size.width), Math.ceil(size.height)];
  const root = {
    xmlns: 'http://www.w3.org/2000/svg',
    role: 'img',
    width,
    height,
    viewBox: `0 0 ${width} ${height}`,
    'font-family': FONT,
    'font-size': 12,
    'text-anchor': 'middle',
  };
  const head = tag(
    'marker',
    {
      id: 'head',
      viewBox: '0 0 10 10',
      refX: 9,
      refY: 5,
      markerWidth: 6,
      markerHeight: 6,
      orient: 'auto',
    },
    tag('path', { d: 'M0 1L10 5L0 9z', fill: LINE }),
  );
  const parts = [
    tag('title', {}, escaped(graph.title)),
    tag('defs', {}, head),
    tag('rect', { width, height, rx: 8, fill: '#ffffff' }),
    ...arrows.map(drawArrow),
    ...arrows.flatMap(drawLabel),
    ...boxes.map(drawBox),
  ];
  return `${tag('svg', root, `\n${parts.join('\n')}\n`)}\n`;
}

function drawBox(box: Box): string {
  const { node, lines, x, y, height } = box;
  const { fill, stroke: ink } = NODE_STYLES[node.kind];
  const baseline = y - height / 2 + 19.5;
  const texts = [
    tag('text', { x, y: baseline, fill: ink, 'font-size': 11, 'font-weight': 700 }, node.caption),
    ...lines.map((line, index) =>
      tag('text', { x, y: baseline + (index + 1) * LINE_HEIGHT, fill: '#1c2430' }, escaped(line)),
    ),
  ];
  const shape = drawShape(box, { fill, stroke: ink, 'stroke-opacity': 0.6 });
  return tag(
    'g',
    { class: node.kind, 'data-instruction': node.instruction },
    shape + texts.join(''),
  );
}

function drawShape({ node, x, y, width, height }: Box, paint: Attributes): string {
  const { shape } = NODE_STYLES[node.kind];
  const [left, top] = [x - width / 2, y - height / 2];
  if (shape !== 'hexagon') {
    const rx = shape === 'pill' ? Math.min(height / 2, 20) : 6;
    return tag('rect', { x: left, y: top, width, height, rx, ...paint });
  }
  const [tip, half, side] = [12, height / 2, width - 24];
  const d = `M${pair({ x: left, y })}l${tip} ${-half}h${side}l${tip} ${half}l${-tip} ${half}h${-side}z`;
  return tag('path', { d, ...paint });
}

function drawArrow({ edge, points }: PlacedEdge): string {
  // Each bend is the control point of a curve between the middles of its two stretches.
  const d = points.map((point, index) => {
    const next = points[index + 1];
    if (!next) return `L${pair(point)}`;
    const middle = pair({ x: (point.x + next.x) / 2, y: (point.y + next.y) / 2 });
    return index === 0 ? `M${pair(point)}L${middle}` : `Q${pair(point)} ${middle}`;
  });
  return tag('path', {
    d: d.join(''),
    fill: 'none',
    stroke: LINE,
    'stroke-width': 1.4,
    'stroke-dasharray': edge.isAside ? '5 4' : undefined,
    'marker-end': 'url(#head)',
  });
}

function drawLabel({ edge, label: { x, y, width, height } }: PlacedEdge): string[] {
  if (!edge.label) return [];
  return [
    tag('rect', { x: x - width / 2, y: y - height / 2, width, height, rx: 4, fill: '#ffffff' }),
    tag('text', { x, y: y + 3.5, fill: '#566173', 'font-size': 11 }, escaped(edge.label)),
  ];
}

type Attributes = Record<string, string | number | undefined>;

/** An element. Its attributes are escaped here, and its content is markup. */
function tag(name: string, attributes: Attributes, content?: string): string {
  const written = Object.entries(attributes).map(([key, value]) => {
    if (value === undefined) return '';
    return ` ${key}="${typeof value === 'number' ? rounded(value) : escaped(value)}"`;
  });
  return `<${name}${written.join('')}${content === undefined ? '/>' : `>${content}</${name}>`}`;
}

function escaped(text: string): string {
  return text
    .replace(/[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, '\uFFFD')
    .replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

function pair({ x, y }: Point): string {
  return `${rounded(x)} ${rounded(y)}`;
}

function rounded(value: number): number {
  return Math.round(value * 10) / 10;
}

/** A rectangle, by its centre. */
export interface Area extends Point {
  width: number;
  height: number;
}

export interface Box extends Area {
  node: GraphNode;
  lines: string[];
}

export interface PlacedEdge {
  edge: Edge;
  points: Point[];
  label: Area;
}

const LINE_HEIGHT = 17;
/** Text is set in a monospace font, whose width is known without the font at hand. */
const CHARACTER_WIDTH = 7.3;
const COLUMNS = 32;
const PADDING = { box: 14, pill: 20, hexagon: 24 };

function layOut(graph: Graph): {
  width: number;
  height: number;
  boxes: Box[];
  arrows: PlacedEdge[];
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
  const width = Math.ceil(columns * CHARACTER_WIDTH) + 2 * PADDING[NODE_STYLES[node.kind].shape];
  return { node, lines, x: 0, y: 0, width, height: (lines.length + 1) * LINE_HEIGHT + 14 };
}
