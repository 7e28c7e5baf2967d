import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { Socket } from 'node:net';
import { ReadBuffer, serializeMessage } from '@modelcontextprotocol/sdk/shared/stdio.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import type { Limits } from '../../program/settings.ts';
import { overLimit } from '../breach.ts';
import { kilobytesHeld, processTree, sendSignal } from '../processes/tree.ts';
import { explainDenial } from '../sandbox/denial.ts';
import type { Launch } from '../sandbox/launch.ts';
import { mostMessageBytes, type Link } from './link.ts';

const MEMORY_CHECK_MS = process.platform === 'linux' ? 100 : 500;
const LONGEST_WAIT_FOR_DEATH_MS = 1000;
const LONGEST_LOG = 4096;

/** A stdio server and all that it starts. The SDK's own transport would add our variables. */
export class ServerProcess implements Transport, Link {
  readonly transport: Transport = this;
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  readonly #launch: Launch;
  readonly #limits: Limits;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #buffer: ReadBuffer;
  readonly #closed: Promise<void>;
  #killed: Promise<void> | undefined;
  #fault: string | undefined;
  #log = '';

  constructor(launch: Launch, limits: Limits) {
    this.#launch = launch;
    this.#limits = limits;
    this.#buffer = new ReadBuffer({ maxBufferSize: mostMessageBytes(limits) });
    const [program = '', ...args] = launch.command;
    const child = spawn(program, args, { cwd: launch.policy.cwd, env: launch.env, detached: true });
    this.#child = child;

    const gauge = setInterval(() => void this.#checkMemory(), MEMORY_CHECK_MS).unref();
    this.#closed = new Promise<string>((resolve) => {
      child.on('error', (error) => resolve(error.message));
      child.on('close', (code, signal) => resolve(signal ?? `exit code ${code ?? 'unknown'}`));
    }).then((how) => {
      clearInterval(gauge);
      this.#fault ??= this.#describeDeath(how);
      this.onclose?.();
    });
    child.on('exit', () => void this.end());
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.#log = (this.#log + text).slice(-LONGEST_LOG);
    });

    // A request's own timer keeps Node alive. An idle server must not.
    child.unref();
    for (const stream of child.stdio) {
      if (stream instanceof Socket) stream.unref().on('error', () => void this.end());
    }
  }

  start(): Promise<void> {
    this.#child.stdout.on('data', (chunk: Buffer) => this.#receive(chunk));
    return Promise.resolve();
  }

  send(message: JSONRPCMessage): Promise<void> {
    this.#child.stdin.write(serializeMessage(message));
    return Promise.resolve();
  }

  close(): Promise<void> {
    return this.end();
  }

  fault(): string | undefined {
    return this.#fault;
  }

  /** False once there is a secret that its sandbox does not hide. */
  isCurrent(): boolean {
    return this.#launch.isCurrent();
  }

  end(): Promise<void> {
    return (this.#killed ??= this.#killTree());
  }

  async #killTree(): Promise<void> {
    const child = this.#child;
    if (child.pid === undefined) return;
    const [, ...others] = await processTree(child.pid, this.#launch.inNamespace);
    // A namespace dies with its init, and bubblewrap then exits by itself.
    const [init] = this.#launch.inNamespace ? others : [];
    for (const target of init ? [init] : [-child.pid, ...others]) sendSignal(target, 'SIGKILL');
    const giveUp = setTimeout(() => {
      child.kill('SIGKILL');
      for (const stream of child.stdio) stream?.destroy();
    }, LONGEST_WAIT_FOR_DEATH_MS);
    child.ref();
    await this.#closed;
    clearTimeout(giveUp);
  }

  #receive(chunk: Buffer): void {
    try {
      this.#buffer.append(chunk);
    } catch {
      this.#breach('output');
      return;
    }
    for (;;) {
      try {
        const message = this.#buffer.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch {
        // Many servers print a banner among their messages.
      }
    }
  }

  async #checkMemory(): Promise<void> {
    const { pid } = this.#child;
    if (pid === undefined) return;
    const held = await kilobytesHeld(await processTree(pid, this.#launch.inNamespace));
    if (held > this.#limits.memoryMb * 1024) this.#breach('memory');
  }

  #breach(limit: 'memory' | 'output'): void {
    this.#fault ??= overLimit(limit, this.#limits);
    void this.end();
  }

  #describeDeath(how: string): string {
    if (this.#log.includes('heap out of memory')) return overLimit('memory', this.#limits);
    const lines = this.#log.trim().split('\n');
    const lastWords = lines.findLast((line) => /^\w*Error\b/.test(line)) ?? lines.at(-1);
    const remedy = explainDenial(this.#log, this.#launch.policy);
    return `stopped (${how})${lastWords ? `: ${lastWords}` : ''}${remedy ? `. ${remedy}` : ''}`;
  }
}
