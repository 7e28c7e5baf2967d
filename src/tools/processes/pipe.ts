import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { constants, openSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export interface Pipe {
  reader: Socket;
  /** A descriptor to hand to a child, and then close. */
  writer: number;
}

/**
 * What Node calls a pipe is a socket, and Linux can't open one as `/dev/stdout` or `/dev/stderr`.
 * This makes a real pipe. Undefined where none is needed, or none can be made.
 */
export function openPipe(): Pipe | undefined {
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
