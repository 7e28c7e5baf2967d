import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';

/** A Markdown table of the files in a project's `node_modules`, by package. */
export function sizeTable(project: string): string {
  const bytes = new Map<string, number>();
  const options = { cwd: project, dot: true, followSymbolicLinks: false };
  const lock = readFileSync(join(project, 'node_modules/.package-lock.json'), 'utf8');
  for (const path of globSync('node_modules/**', options)) {
    const name = /^node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)![1]!;
    bytes.set(name, (bytes.get(name) ?? 0) + statSync(join(project, path)).size);
  }
  const row = (name: string, size: number) => `| ${name} | ${(size / 1e6).toFixed(1)} |`;
  const heaviest = [...bytes].sort(([, a], [, b]) => b - a);
  const total = heaviest.reduce((sum, [, size]) => sum + size, 0);
  return [
    '| package | MB |',
    '| --- | --- |',
    row(`all ${Object.keys(JSON.parse(lock).packages).length}`, total),
    ...heaviest.slice(0, 10).map(([name, size]) => row(`\`${name}\``, size)),
  ].join('\n');
}
