import type { Point } from '@dagrejs/dagre';
import type { Graph } from './graph.ts';
import { layOut, LINE_HEIGHT, type Arrow, type Box } from './layout.ts';
import { LOOKS } from './look.ts';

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
  const { fill, ink } = LOOKS[node.kind];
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
  const { shape } = LOOKS[node.kind];
  const [left, top] = [x - width / 2, y - height / 2];
  if (shape !== 'hexagon') {
    const rx = shape === 'pill' ? Math.min(height / 2, 20) : 6;
    return tag('rect', { x: left, y: top, width, height, rx, ...paint });
  }
  const [tip, half, side] = [12, height / 2, width - 24];
  const d = `M${pair({ x: left, y })}l${tip} ${-half}h${side}l${tip} ${half}l${-tip} ${half}h${-side}z`;
  return tag('path', { d, ...paint });
}

function drawArrow({ edge, points }: Arrow): string {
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

function drawLabel({ edge, label: { x, y, width, height } }: Arrow): string[] {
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
