import { resolve } from 'node:path';
import { DEFAULT_LIMITS, type Allow, type Limits } from '../../program/settings.ts';
import { UsageError } from '../../runtime/errors.ts';
import { realPath } from '../../tools/paths.ts';
import { SERVER_SECRETS } from '../../tools/sandbox/withheld.ts';

declare module '../options.ts' {
  interface ServeSettings {
    grant?: string[];
    /** Holds the bots of the command line to the grants too. */
    cap?: boolean;
  }
}

const POWERS = ['net', 'web', 'run_command', 'mcp', 'local_models'] as const;
export const LIMIT_KEYS = [
  ['seconds', 'seconds'],
  ['memory_mb', 'memoryMb'],
  ['output_kb', 'outputKb'],
] as const;

export type Power = (typeof POWERS)[number];

/** The most that the operator lets a bot ask for. Paths are real. */
export interface Grants extends Omit<Allow, 'net'> {
  powers: Power[];
  limits: Limits;
}

/** Reads the values of `--grant`. Throws a `UsageError`. */
export function grantsOf(flags: string[] = []): Grants {
  const limits = { ...DEFAULT_LIMITS };
  const grants: Grants = { powers: [], read: [], write: [], env: [], run: [], limits };
  for (const flag of flags) {
    const [, key, value = ''] = /^(\w+)=(.+)$/s.exec(flag) ?? [];
    const power = POWERS.find((each) => each === flag);
    const limit = LIMIT_KEYS.find(([written]) => written === key)?.[1];
    if (power) grants.powers.push(power);
    else if (key === 'read' || key === 'write') grants[key].push(realPath(resolve(value)));
    else if (key === 'run') grants.run.push(value.includes('/') ? resolve(value) : value);
    else if (key === 'env' && !SERVER_SECRETS.includes(value)) grants.env.push(value);
    else if (limit && /^[1-9]\d{0,8}$/.test(value)) limits[limit] = Number(value);
    else throw new UsageError(`"--grant ${flag}" can't be granted. ${adviceOn(key)}`);
  }
  return grants;
}

function adviceOn(key: string | undefined): string {
  if (key === 'env') return "That variable is the server's own.";
  const valued = ['read=PATH', 'write=PATH', 'env=NAME', 'run=PROGRAM'];
  const limits = LIMIT_KEYS.map(([written]) => `${written}=N`);
  return `Write one of ${[...POWERS, ...valued, ...limits].join(', ')}.`;
}
