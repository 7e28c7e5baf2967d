import type { Coverage, CountedPoint } from './coverage.ts';

/** An lcov trace file. Agents are its functions, and routes are among its branches. */
export function lcovOf(files: ReadonlyMap<string, Coverage>): string {
  return [...files]
    .flatMap(([file, points]) => [
      'TN:',
      `SF:${file}`,
      ...functions(points),
      ...branches(points),
      ...lines(points),
      'end_of_record',
    ])
    .map((line) => `${line}\n`)
    .join('');
}

function functions(points: Coverage): string[] {
  const agents = points.filter(({ kind }) => kind === 'agent');
  // A comma or a line break would end the field.
  const nameOf = ({ agent }: CountedPoint): string => agent.replace(/[,\r\n]/g, ' ');
  return [
    ...agents.map((point) => `FN:${point.span.line},${nameOf(point)}`),
    // An agent's hits count its steps, not its runs.
    ...agents.map((point) => `FNDA:${Math.min(point.hits, 1)},${nameOf(point)}`),
    ...totals('FN', agents),
  ];
}

function branches(points: Coverage): string[] {
  const ways = points.filter(({ kind }) => kind !== 'agent' && kind !== 'step');
  const records = [...byLine(ways)].flatMap(([line, here]) => {
    const isReached = here.some(({ hits }) => hits > 0);
    return here.map(({ hits }, index) => `BRDA:${line},0,${index},${isReached ? hits : '-'}`);
  });
  return [...records, ...totals('BR', ways)];
}

function lines(points: Coverage): string[] {
  const counts = [...byLine(points)].map(([line, here]) => ({
    line,
    hits: Math.max(...here.map(({ kind, hits }) => (kind === 'agent' ? Math.min(hits, 1) : hits))),
  }));
  return [...counts.map(({ line, hits }) => `DA:${line},${hits}`), ...totals('L', counts)];
}

function totals(prefix: string, counts: { hits: number }[]): string[] {
  const hit = counts.filter(({ hits }) => hits > 0);
  return [`${prefix}F:${counts.length}`, `${prefix}H:${hit.length}`];
}

function byLine(points: Coverage): Map<number, Coverage> {
  const lines = new Map<number, Coverage>();
  for (const point of points) {
    lines.set(point.span.line, [...(lines.get(point.span.line) ?? []), point]);
  }
  return lines;
}
