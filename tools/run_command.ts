import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, existsSync, constants as flags, openSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate, setTimeout } from 'node:timers/promises';

/** A job in the background can hold the output open long after the shell has gone. */
const LAST_OUTPUT_MS = 100;

/**
 * Run a shell command in the user's working folder, and get its output and exit code.
 *
 * @param command The command line. It gets no input, and each command starts in a new shell.
 * @confirm Run this command? (yes/no)
 * @once
 */
export async function run_command(
  command: string,
): Promise<{ stdout: string; stderr: string; exit_code: number }> {
  const shell = existsSync('/bin/bash') ? '/bin/bash' : '/bin/sh';
  const pipes = { stdout: openPipe(), stderr: openPipe() };
  const child = spawn(shell, ['-c', '--', command], {
    stdio: ['ignore', pipes.stdout.writer, pipes.stderr.writer],
  });

  const output = { stdout: '', stderr: '' };
  let room = Number(process.env.TROUPE_OUTPUT_KB) * 1024;
  const readings = (['stdout', 'stderr'] as const).map((name) => {
    const { reader, writer } = pipes[name];
    closeSync(writer);
    reader.setEncoding('utf8').on('data', (text: string) => {
      output[name] += text;
      room -= Buffer.byteLength(text);
      if (room >= 0) return;
      // The result is already over the limit on output, and the runtime will say so.
      reader.destroy();
      child.kill('SIGKILL');
    });
    return once(reader, 'close');
  });

  const exit_code = await new Promise<number>((resolve, reject) => {
    child.on('error', reject).on('exit', (code, signal) => {
      resolve(code ?? 128 + (signal ? constants.signals[signal] : 0));
    });
  });
  await Promise.race([
    Promise.all(readings),
    setTimeout(LAST_OUTPUT_MS).then(() => setImmediate()),
  ]);
  return { ...output, exit_code };
}

/** What Node calls a pipe is a socket, on which `echo > /dev/stderr` fails. This is a real one. */
function openPipe(): { reader: Socket; writer: number } {
  const path = join(tmpdir(), randomUUID());
  execFileSync('mkfifo', [path]);
  const fd = openSync(path, flags.O_RDONLY | flags.O_NONBLOCK);
  const writer = openSync(path, flags.O_WRONLY);
  rmSync(path);
  return { reader: new Socket({ fd, writable: false }), writer };
}
