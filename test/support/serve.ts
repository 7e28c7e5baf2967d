import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { startTroupe } from './cli.ts';
import { folderWith } from './folder.ts';

export interface ServeOptions {
  args?: string[];
  env?: Record<string, string | undefined>;
  cwd?: string;
}

/** The built `troupe serve` until the test ends: on a free port, with a store of its own unless told. */
export async function serve(bots: string | string[], options: ServeOptions = {}) {
  const scratch = folderWith();
  const { args = [], env, cwd = scratch } = options;
  const { child, output, ended } = startTroupe(['serve', ...[bots].flat(), '--port=0', ...args], {
    cwd,
    env: { TROUPE_STORE: join(scratch, 'conversations.db'), ...env },
  });
  /** Sends SIGTERM, and resolves to the exit status and the output. */
  function stop() {
    child.kill();
    return ended;
  }
  onTestFinished(async () => {
    const impatience = setTimeout(() => child.kill('SIGKILL'), 2000);
    await stop();
    clearTimeout(impatience);
  });

  /** Each line of the log so far, parsed. It grows while the server runs. */
  const logs: Record<string, unknown>[] = [];
  const url = await new Promise<string>((resolve, reject) => {
    let unfinished = '';
    child.stdout.on('data', (text) => {
      const lines = `${unfinished}${text}`.split('\n');
      unfinished = lines.pop() ?? '';
      logs.push(...lines.map((line) => JSON.parse(line)));
      const listening = logs.find(({ msg }) => msg === 'listening');
      if (listening) resolve(String(listening.url));
    });
    void ended.then(({ status, stderr }) => reject(new Error(`Exited with ${status}: ${stderr}`)));
  });
  return { url, process: child, logs, output, stop };
}
