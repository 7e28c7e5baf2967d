import type { Warn } from '../../engine/ports.ts';
import { isInside, isInsideAny, outermost, realPath } from '../paths.ts';
import type { HostSettings } from '../protocol.ts';
import { entriesOf } from '../walk.ts';
import { bubblewrapCommand } from './bubblewrap.ts';
import type { SandboxContext } from './context.ts';
import { toolEnvironment } from './environment.ts';
import { isUserCode } from './kind.ts';
import { policyFor, type SandboxPolicy } from './policy.ts';
import { seatbeltCommand } from './seatbelt.ts';
import { fingerprint } from './secrets.ts';

/** Variables that would steer the shell and the sandbox's own program, which start unconfined. */
export const LOADER_VARIABLES = /^(LD_|DYLD_|GCONV_|GLIBC_|BASH|(LOCPATH|ENV|SHELLOPTS|PS4)$)/;

/** How to start one host process. */
export interface Launch {
  command: string[];
  env: Record<string, string>;
  policy: SandboxPolicy;
  inNamespace: boolean;
  /** False once there is a secret that this process's policy does not hide. */
  isCurrent(): boolean;
}

export const NOT_ENFORCED =
  'Limits on time, memory and output hold, and the environment is scrubbed. But the network is ' +
  "open to JavaScript tools, a program that a tool starts (run_command's too) can reach all that " +
  'you can, and the checks on files stop only mistakes. Run only tools that you trust.';

export function hostLaunch(
  sandbox: SandboxContext,
  placeholders: ReadonlySet<string>,
  warn: Warn,
): Launch {
  const policy = policyFor(sandbox, warn);
  const secrets = fingerprint(policy.searched, policy.hidden);
  const variables = Object.entries(toolEnvironment(sandbox, placeholders));
  const late = variables
    .filter(([name]) => LOADER_VARIABLES.test(name))
    .map((pair) => pair.join('='));
  return {
    command: commandFor(sandbox, policy, late.length > 0 ? ['/usr/bin/env', ...late] : []),
    env: Object.fromEntries(variables.filter(([name]) => !LOADER_VARIABLES.test(name))),
    policy,
    inNamespace: sandbox.backend.kind === 'bubblewrap',
    isCurrent: () => fingerprint(policy.searched, policy.hidden) === secrets,
  };
}

function commandFor(sandbox: SandboxContext, policy: SandboxPolicy, prefix: string[]): string[] {
  const { bot, kind, backend, interpreter, cwd } = sandbox;
  const { memoryMb } = bot.limits;
  const host = (flags: string[], guard?: HostSettings['guard']): string[] => {
    const botFolder = isUserCode(kind) ? realPath(bot.folder) : cwd;
    const settings: HostSettings = { botFolder, dataFolder: cwd, guard };
    // V8 collects garbage in earnest only as it nears a bound of its own.
    const heap = kind === 'python' ? [] : [`--max-old-space-size=${Math.ceil(memoryMb)}`];
    const { program, args } = interpreter;
    return [...prefix, program, ...heap, ...flags, ...args, JSON.stringify(settings)];
  };
  switch (backend.kind) {
    case 'bubblewrap':
      return [...bubblewrapCommand(backend, policy, memoryMb), ...host([])];
    case 'seatbelt':
      return [...seatbeltCommand(policy), ...host([])];
    case 'none':
      return kind === 'python' ? host([], policy) : host(permissionFlags(policy));
  }
}

/** Flags that turn on Node's permission model, which checks the paths given to `node:fs`. */
function permissionFlags({ read, write, hidden, aliases }: SandboxPolicy): string[] {
  const known = process.allowedNodeEnvironmentFlags;
  const linked = aliases.flatMap(({ path, target }) =>
    hidden.some((secret) => isInside(target, secret)) ? [] : [path],
  );
  const readable = [...read.flatMap((path) => pathsExcept(path, hidden)), ...write, ...linked];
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
function pathsExcept(path: string, hidden: string[]): string[] {
  if (isInsideAny(hidden, path)) return [];
  if (!hidden.some((secret) => isInside(path, secret))) return [path];
  return entriesOf(path).flatMap((entry) => pathsExcept(entry.path, hidden));
}
