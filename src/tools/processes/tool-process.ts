import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { closeSync } from 'node:fs';
import { Socket } from 'node:net';
import type { Limits } from '../../program/settings.ts';
import type { MarkedRequest, Request } from '../protocol.ts';
import type { Launch } from '../sandbox/launch.ts';
import { Output, type Ending } from './output.ts';
import { openPipe } from './pipe.ts';
import type { Poolable } from './pool.ts';
import { kilobytesHeld, processTree, sendSignal } from './tree.ts';

const MEMORY_CHECK_MS = process.platform === 'linux' ? 20 : 100;
const LONGEST_WAIT_FOR_DEATH_MS = 1000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** One stream for stdout and stderr keeps what is printed in order. */
const PLAIN = 'exec "$@" 2>&1 4<&-';
/** Descriptor 4 closes when we die, however that happens. Then a watcher ends the group. */
const WATCHED = `(read _ <&4; kill -KILL 0) >/dev/null 2>&1 3<&- & ${PLAIN}`;

export interface Exchange {
  ending: Ending;
  printed: string;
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
  #current: { output: Output; end: (ending: Ending) => void } | undefined;
  #killed: Promise<void> | undefined;
  /** The interpreter's own id, known from its first rest. */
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
    const exited = new Promise<string>((resolve) => {
      child.on('error', (error) => resolve(error.message));
      child.on('close', (code, signal) => resolve(signal ?? `exit code ${code ?? 'unknown'}`));
    });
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

  async exchange(request: Request, limits: Limits, signal: AbortSignal): Promise<Exchange> {
    const output = new Output(randomUUID(), limits.outputKb * 1024);
    const ended = new Promise<Ending>((end) => (this.#current = { output, end }));
    const end = (ending: Ending): void => {
      if (this.#current?.output === output) this.#current.end(ending);
    };
    const checkMemory = async (): Promise<void> => {
      const held = await kilobytesHeld(await this.#tree());
      if (held > limits.memoryMb * 1024) end({ kind: 'breached', limit: 'memory' });
    };
    const interrupt = (): void => end({ kind: 'interrupted' });
    const timeout = Math.min(limits.seconds * 1000, LONGEST_TIMER_MS);
    const deadline = setTimeout(() => end({ kind: 'breached', limit: 'time' }), timeout);
    const gauge = setInterval(() => void checkMemory(), MEMORY_CHECK_MS);
    signal.addEventListener('abort', interrupt);

    const marked: MarkedRequest = { ...request, mark: output.mark };
    if (signal.aborted) interrupt();
    else if (this.#killed) void this.#closed.then((how) => end({ kind: 'crashed', how }));
    else this.#channel?.write(`${JSON.stringify(marked)}\n`);
    if (this.#host !== undefined && !this.#killed) sendSignal(this.#host, 'SIGCONT');

    let ending = await ended;
    this.#current = undefined;
    clearTimeout(deadline);
    clearInterval(gauge);
    signal.removeEventListener('abort', interrupt);
    // Memory that builds up over many short calls is seen by no timer.
    if (ending.kind === 'returned' && (await this.#heldByHost()) > limits.memoryMb * 1024) {
      ending = { kind: 'breached', limit: 'memory' };
    }
    if (ending.kind !== 'returned' && ending.kind !== 'threw') await this.kill();
    return { ending, printed: output.printed() };
  }

  isFit(): boolean {
    return !this.#killed && this.launch.isCurrent();
  }

  /** Pauses the host, so that no thread or timer runs unwatched. Ends it if it left a child. */
  async rest(): Promise<void> {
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
    return (this.#killed ??= this.#killTree());
  }

  async #killTree(): Promise<void> {
    const { pid } = this.#child;
    if (pid === undefined) return;
    const [, ...others] = await this.#tree();
    // A namespace dies with its init, and bubblewrap then exits by itself.
    const [init] = this.launch.inNamespace ? others : [];
    for (const target of init ? [init] : [-pid, ...others]) sendSignal(target, 'SIGKILL');

    const giveUp = setTimeout(() => {
      this.#child.kill('SIGKILL');
      for (const socket of this.#sockets) socket.destroy();
    }, LONGEST_WAIT_FOR_DEATH_MS);
    this.#child.ref();
    await this.#closed;
    clearTimeout(giveUp);
  }

  async #heldByHost(): Promise<number> {
    return this.#host === undefined ? 0 : kilobytesHeld([this.#host]);
  }

  async #tree(): Promise<number[]> {
    const { pid } = this.#child;
    return pid === undefined ? [] : processTree(pid, this.launch.inNamespace);
  }

  #receive(stream: 'print' | 'reply', chunk: Buffer): void {
    const ending = this.#current?.output.add(stream, chunk);
    if (ending) this.#current?.end(ending);
  }
}
