import { type ChildProcess, spawn } from 'node:child_process';
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { closeSync } from 'node:fs';
import { constants, openSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Limits } from '../../program/settings.ts';
import { timeoutMs } from '../limits.ts';
import type { HostRequest, MarkedRequest } from '../protocol.ts';
import type { Launch } from '../sandbox/launch.ts';
import { OutputCollector, type RequestStatus } from './output.ts';
import type { Poolable } from './pool.ts';
import { exitOf, killTree, memoryKilobytes, processTree, sendSignal } from './tree.ts';

const MEMORY_CHECK_MS = process.platform === 'linux' ? 20 : 100;

/** One stream for stdout and stderr keeps what is printed in order. */
const PLAIN = 'exec "$@" 2>&1 4<&-';
/** Descriptor 4 closes when Troupe exits, for whatever reason. A watcher then kills the group. */
const WATCHED = `(read _ <&4; kill -KILL 0) >/dev/null 2>&1 3<&- & ${PLAIN}`;

export interface RequestResult {
  status: RequestStatus;
  printed: string;
}

interface Pipe {
  reader: Socket;
  /** A descriptor to hand to a child, and then close. */
  writer: number;
}

/** One host process and all that it starts. It takes one request at a time. */
export class ToolProcess implements Poolable {
  readonly launch: Launch;
  readonly imported = new Set<string>();
  readonly #child: ChildProcess;
  readonly #sockets: Socket[];
  readonly #channel: Socket | undefined;
  /** Says how it ended, once all that it wrote has been read. */
  readonly #closed: Promise<string>;
  #current: { output: OutputCollector; end: (status: RequestStatus) => void } | undefined;
  #killed: Promise<void> | undefined;
  /** The interpreter's pid, known after the first pause. */
  #host: number | undefined;

  constructor(launch: Launch) {
    this.launch = launch;
    const script = launch.inNamespace ? PLAIN : WATCHED;
    const pipe = openPipe();
    const child = spawn('/bin/sh', ['-c', script, 'troupe', ...launch.command], {
      cwd: launch.policy.cwd,
      env: launch.env,
      stdio: ['ignore', pipe?.writer ?? 'pipe', 'ignore', 'pipe', 'pipe'],
      detached: true,
    });
    if (pipe) closeSync(pipe.writer);
    const sockets = [pipe?.reader, ...child.stdio].filter((stream) => stream instanceof Socket);
    const drained = new Promise((resolve) =>
      pipe ? pipe.reader.on('close', resolve) : resolve(0),
    );
    this.#child = child;
    this.#sockets = sockets;
    const exited = exitOf(child);
    this.#closed = drained.then(() => exited);
    void this.#closed.then((how) => this.#current?.end({ kind: 'crashed', how }));
    child.on('exit', () => void this.kill());

    // A call's own timer keeps Node alive. An idle process must not.
    child.unref();
    for (const socket of sockets) socket.unref().on('error', () => void this.kill());
    const [printing, channel] = sockets;
    printing?.on('data', (chunk) => this.#receive('print', chunk));
    channel?.on('data', (chunk) => this.#receive('reply', chunk));
    this.#channel = channel;
  }

  async send(request: HostRequest, limits: Limits, signal: AbortSignal): Promise<RequestResult> {
    const output = new OutputCollector(randomUUID(), limits.outputKb * 1024);
    const ended = new Promise<RequestStatus>((end) => (this.#current = { output, end }));
    const end = (status: RequestStatus): void => {
      if (this.#current?.output === output) this.#current.end(status);
    };
    const checkMemory = async (): Promise<void> => {
      const held = await memoryKilobytes(await this.#tree());
      if (held > limits.memoryMb * 1024) end({ kind: 'over-limit', limit: 'memory' });
    };
    const interrupt = (): void => end({ kind: 'interrupted' });
    const timeout = timeoutMs(limits.seconds);
    const deadline = setTimeout(() => end({ kind: 'over-limit', limit: 'time' }), timeout);
    const memoryTimer = setInterval(() => void checkMemory(), MEMORY_CHECK_MS);
    signal.addEventListener('abort', interrupt);

    const marked: MarkedRequest = { ...request, mark: output.mark };
    if (signal.aborted) interrupt();
    else if (this.#killed) void this.#closed.then((how) => end({ kind: 'crashed', how }));
    else this.#channel?.write(`${JSON.stringify(marked)}\n`);
    if (this.#host !== undefined && !this.#killed) sendSignal(this.#host, 'SIGCONT');

    let status = await ended;
    this.#current = undefined;
    clearTimeout(deadline);
    clearInterval(memoryTimer);
    signal.removeEventListener('abort', interrupt);
    // The timer never fires during short calls, but memory can still build up over many of them.
    if (status.kind === 'returned' && (await this.#hostKilobytes()) > limits.memoryMb * 1024) {
      status = { kind: 'over-limit', limit: 'memory' };
    }
    if (status.kind !== 'returned' && status.kind !== 'threw') await this.kill();
    return { status, printed: output.printed() };
  }

  isUsable(): boolean {
    return !this.#killed && this.launch.isCurrent();
  }

  /**
   * Pauses the host, so that no thread or timer runs between calls. Kills it if it left a child.
   */
  async pause(): Promise<void> {
    if (this.#killed) return;
    const tree = await this.#tree();
    // Bubblewrap, its init and the host; or else the host and its watcher.
    const [size, host] = this.launch.inNamespace ? [3, tree[2]] : [2, tree[0]];
    if (tree.length !== size || host === undefined) return this.kill();
    this.#host = host;
    sendSignal(host, 'SIGSTOP');
  }

  /** Ends the whole tree, and waits until it has gone. */
  kill(): Promise<void> {
    return (this.#killed ??= killTree(
      this.#child,
      this.launch.inNamespace,
      this.#sockets,
      this.#closed,
    ));
  }

  async #hostKilobytes(): Promise<number> {
    return this.#host === undefined ? 0 : memoryKilobytes([this.#host]);
  }

  async #tree(): Promise<number[]> {
    const { pid } = this.#child;
    return pid === undefined ? [] : processTree(pid, this.launch.inNamespace);
  }

  #receive(stream: 'print' | 'reply', chunk: Buffer): void {
    const status = this.#current?.output.add(stream, chunk);
    if (status) this.#current?.end(status);
  }
}

/**
 * What Node calls a pipe is a socket, and Linux can't open one as `/dev/stdout` or `/dev/stderr`.
 * This makes a real pipe. Undefined where none is needed, or none can be made.
 */
function openPipe(): Pipe | undefined {
  if (process.platform !== 'linux') return undefined;
  const path = join(tmpdir(), `troupe-${randomUUID()}`);
  try {
    execFileSync('mkfifo', ['-m', '600', path], {
      env: { PATH: '/usr/bin:/bin' },
      stdio: 'ignore',
    });
  } catch {
    return undefined;
  }
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const writer = openSync(path, constants.O_WRONLY);
  rmSync(path);
  return { reader: new Socket({ fd, writable: false }), writer };
}
