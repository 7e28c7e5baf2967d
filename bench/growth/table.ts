export function printTable(title: string, rows: Record<string, string | number>[]): void {
  const header = Object.keys(rows[0] ?? {});
  const cells = [header, header.map(() => '---'), ...rows.map((row) => Object.values(row))];
  console.log(`\n${title}\n\n${cells.map((row) => `| ${row.join(' | ')} |`).join('\n')}`);
}

export function median(figures: number[]): number {
  return figures.toSorted((a, b) => a - b)[figures.length >> 1] ?? NaN;
}

/** In milliseconds of processor time, which a busy machine distorts less than the clock. */
export async function cpuTimeOf(work: () => Promise<unknown>): Promise<number> {
  const start = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}
