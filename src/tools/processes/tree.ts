import { execFile } from 'node:child_process';
import { closeSync, existsSync, openSync, readdirSync, readSync } from 'node:fs';
import { promisify } from 'node:util';

interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
}

const isLinux = process.platform === 'linux';
const listsChildren = existsSync(`/proc/self/task/${process.pid}/children`);
const buffer = Buffer.alloc(16_384);

/**
 * A process and all that came from it, parents first. In a PID namespace orphans stay in the
 * tree. Elsewhere they are found by their process group, and one that has left it is missed.
 */
export async function processTree(root: number, inNamespace: boolean): Promise<number[]> {
  const table = inNamespace && listsChildren ? undefined : await processTable();
  const tree = new Set([root]);
  for (const pid of tree) {
    const next = table
      ? table.filter(({ parent, group }) => parent === pid || group === pid).map((row) => row.pid)
      : childrenOf(pid);
    for (const child of next) tree.add(child);
  }
  return [...tree];
}

/** The memory that these processes hold, without the files that they have mapped. */
export async function memoryKilobytes(pids: number[]): Promise<number> {
  const amounts = isLinux
    ? pids.flatMap((pid) => {
        const status = readProc(`${pid}/status`);
        const held = [...status.matchAll(/^(?:RssAnon|RssShmem|VmSwap):\s*(\d+)/gm)];
        const found = held.length > 0 ? held : [...status.matchAll(/^VmRSS:\s*(\d+)/gm)];
        return found.map((match) => Number(match[1]));
      })
    : (await ps('-o', 'rss=', '-p', pids.join(','))).flat();
  return amounts.reduce((sum, amount) => sum + amount, 0);
}

/** Does nothing when the process, or for a negative id the group, has gone. */
export function sendSignal(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It ended first.
  }
}

function childrenOf(pid: number): number[] {
  return numbersIn(`${pid}/task`).flatMap((thread) =>
    (readProc(`${pid}/task/${thread}/children`).match(/\d+/g) ?? []).map(Number),
  );
}

async function processTable(): Promise<ProcessRow[]> {
  const rows = isLinux
    ? numbersIn('').map((pid) => {
        const stat = readProc(`${pid}/stat`);
        const [, parent, group] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
        return [pid, Number(parent), Number(group)];
      })
    : await ps('-A', '-o', 'pid=', '-o', 'ppid=', '-o', 'pgid=');
  return rows.map(([pid = 0, parent = 0, group = 0]) => ({ pid, parent, group }));
}

async function ps(...args: string[]): Promise<number[][]> {
  const { stdout } = await promisify(execFile)('/bin/ps', args).catch(() => ({ stdout: '' }));
  return stdout.split('\n').map((line) => (line.match(/\d+/g) ?? []).map(Number));
}

function numbersIn(folder: string): number[] {
  try {
    return readdirSync(`/proc/${folder}`).map(Number).filter(Number.isInteger);
  } catch {
    return [];
  }
}

/** Empty when the process has gone. One read into one buffer, since every call comes this way. */
function readProc(file: string): string {
  let fd: number | undefined;
  try {
    fd = openSync(`/proc/${file}`, 'r');
    return buffer.toString('latin1', 0, readSync(fd, buffer));
  } catch {
    return '';
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}
