import type { Warn } from '../../engine/ports.ts';
import { realPath } from '../paths.ts';
import type { HostSettings } from '../protocol.ts';
import { bubblewrapCommand } from './bubblewrap.ts';
import { environmentFor } from './environment.ts';
import { permissionFlags } from './fallback.ts';
import { isOwn } from './kind.ts';
import { type Policy, policyFor } from './policy.ts';
import { seatbeltCommand } from './seatbelt.ts';
import { fingerprint } from './secrets.ts';
import type { Setting } from './setting.ts';

/** Variables that would steer the shell and the sandbox's own program, which start unconfined. */
export const STEERING = /^(LD_|DYLD_|GCONV_|GLIBC_|BASH|(LOCPATH|ENV|SHELLOPTS|PS4)$)/;

/** How to start one host process. */
export interface Launch {
  command: string[];
  env: Record<string, string>;
  policy: Policy;
  inNamespace: boolean;
  /** False once there is a secret that this process's policy does not hide. */
  isCurrent(): boolean;
}

export function launchFor(setting: Setting, placeholders: ReadonlySet<string>, warn: Warn): Launch {
  const policy = policyFor(setting, warn);
  const secrets = fingerprint(policy.searched, policy.hidden);
  const variables = Object.entries(environmentFor(setting, placeholders));
  const late = variables.filter(([name]) => STEERING.test(name)).map((pair) => pair.join('='));
  return {
    command: commandFor(setting, policy, late.length > 0 ? ['/usr/bin/env', ...late] : []),
    env: Object.fromEntries(variables.filter(([name]) => !STEERING.test(name))),
    policy,
    inNamespace: setting.confinement.kind === 'bubblewrap',
    isCurrent: () => fingerprint(policy.searched, policy.hidden) === secrets,
  };
}

function commandFor(setting: Setting, policy: Policy, prefix: string[]): string[] {
  const { bot, kind, confinement, interpreter, cwd } = setting;
  const { memoryMb } = bot.limits;
  const host = (flags: string[], guard?: HostSettings['guard']): string[] => {
    const botFolder = isOwn(kind) ? realPath(bot.folder) : cwd;
    const settings: HostSettings = { botFolder, dataFolder: cwd, guard };
    // V8 collects garbage in earnest only as it nears a bound of its own.
    const heap = kind === 'python' ? [] : [`--max-old-space-size=${Math.ceil(memoryMb)}`];
    const { program, args } = interpreter;
    return [...prefix, program, ...heap, ...flags, ...args, JSON.stringify(settings)];
  };
  switch (confinement.kind) {
    case 'bubblewrap':
      return [...bubblewrapCommand(confinement, policy, memoryMb), ...host([])];
    case 'seatbelt':
      return [...seatbeltCommand(policy), ...host([])];
    case 'none':
      return kind === 'python' ? host([], policy) : host(permissionFlags(policy));
  }
}
