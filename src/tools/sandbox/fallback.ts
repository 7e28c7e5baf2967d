import { isInside, isInsideAny, outermost } from '../paths.ts';
import { entriesOf } from '../walk.ts';
import type { Policy } from './policy.ts';

export const NOT_ENFORCED =
  'Limits on time, memory and output hold, and the environment is scrubbed. But the network is ' +
  "open to JavaScript tools, a program that a tool starts (run_command's too) can reach all that " +
  'you can, and the checks on files stop only mistakes. Run only tools that you trust.';

/** Flags that turn on Node's permission model, which checks the paths given to `node:fs`. */
export function permissionFlags({ read, write, hidden, aliases }: Policy): string[] {
  const known = process.allowedNodeEnvironmentFlags;
  const linked = aliases.flatMap(({ path, target }) =>
    hidden.some((secret) => isInside(target, secret)) ? [] : [path],
  );
  const readable = [...read.flatMap((path) => around(path, hidden)), ...write, ...linked];
  return [
    known.has('--permission') ? '--permission' : '--experimental-permission',
    // Import hooks run in a worker, and tools may start programs, as they may in the sandbox.
    ...['--allow-worker', '--allow-child-process'],
    ...['--allow-addons', '--allow-net'].filter((flag) => known.has(flag)),
    ...outermost(readable).map((path) => `--allow-fs-read=${path}`),
    ...write.map((path) => `--allow-fs-write=${path}`),
  ];
}

/** The model has no way to deny a path, so this lists all that lies around the hidden ones. */
function around(path: string, hidden: string[]): string[] {
  if (isInsideAny(hidden, path)) return [];
  if (!hidden.some((secret) => isInside(path, secret))) return [path];
  return entriesOf(path).flatMap((entry) => around(entry.path, hidden));
}
