import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { constants } from 'node:os';

/** A job in the background can hold the output open long after the shell has gone. */
const LAST_OUTPUT_MS = 100;

/**
 * Run a shell command in the user's working folder, and get its output and exit code.
 *
 * @param command The command line. It gets no input, and each command starts in a new shell.
 * @confirm Run this command? (yes/no)
 */
export async function run_command(
  command: string,
): Promise<{ stdout: string; stderr: string; exit_code: number }> {
  const shell = existsSync('/bin/bash') ? '/bin/bash' : '/bin/sh';
  const child = spawn(shell, ['-c', '--', command], { stdio: ['ignore', 'pipe', 'pipe'] });

  const output = { stdout: '', stderr: '' };
  let room = Number(process.env.TROUPE_OUTPUT_KB) * 1024;
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text: string) => {
      output[name] += text;
      room -= Buffer.byteLength(text);
      if (room >= 0) return;
      // The result is already over the limit on output, and the runtime will say so.
      child[name].destroy();
      child.kill('SIGKILL');
    });
  }

  const exit_code = await new Promise<number>((resolve, reject) => {
    child.on('error', reject).on('exit', (code, signal) => {
      const done = (): void => resolve(code ?? 128 + (signal ? constants.signals[signal] : 0));
      child.on('close', done);
      setTimeout(() => setImmediate(done), LAST_OUTPUT_MS);
    });
  });
  return { ...output, exit_code };
}
