import type { Warn } from '../../engine/ports.ts';
import { realPath } from '../paths.ts';
import type { HostSettings } from '../protocol.ts';
import { bubblewrapCommand } from './bubblewrap.ts';
import { environmentFor } from './environment.ts';
import { permissionFlags } from './fallback.ts';
import { type Policy, policyFor } from './policy.ts';
import { seatbeltCommand } from './seatbelt.ts';
import { fingerprint } from './secrets.ts';
import type { Setting } from './setting.ts';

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
  return {
    command: commandFor(setting, policy),
    env: environmentFor(setting, placeholders),
    policy,
    inNamespace: setting.confinement.kind === 'bubblewrap',
    isCurrent: () => fingerprint(policy.searched, policy.hidden) === secrets,
  };
}

function commandFor(setting: Setting, policy: Policy): string[] {
  const { bot, kind, confinement, interpreter, cwd } = setting;
  const { memoryMb } = bot.limits;
  const host = (flags: string[], guard?: HostSettings['guard']): string[] => {
    const botFolder = kind === 'built-in' ? cwd : realPath(bot.folder);
    const settings: HostSettings = { botFolder, dataFolder: cwd, guard };
    // V8 collects garbage in earnest only as it nears a bound of its own.
    const heap = kind === 'python' ? [] : [`--max-old-space-size=${Math.ceil(memoryMb)}`];
    return [interpreter.program, ...heap, ...flags, ...interpreter.args, JSON.stringify(settings)];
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
