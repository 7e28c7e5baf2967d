import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

export const CLI = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

export interface CliOptions {
  cwd: string;
  env?: Record<string, string | undefined>;
}

/** The built CLI as a child process, whose input stays open. */
export function startTroupe(args: string[], { cwd, env }: CliOptions) {
  const child = spawn(process.execPath, [CLI, ...args], { cwd, env: { ...process.env, ...env } });
  onTestFinished(() => void child.kill());
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  // A command may well end before it has read its input.
  child.stdin.on('error', () => {});
  const ended = once(child, 'close').then(([status]) => ({ ...output, status }));
  return { child, output, ended };
}

/** Runs the built CLI to its end. */
export function troupe(args: string[], options: CliOptions & { input?: string | Uint8Array }) {
  const { child, ended } = startTroupe(args, options);
  child.stdin.end(options.input);
  return ended;
}

export function eventsOf(stdout: string) {
  return stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
}
