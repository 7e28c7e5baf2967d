import { execFile } from 'node:child_process';
import { findProgram } from '../paths.ts';
import { bubblewrapCommand } from './bubblewrap.ts';
import { barePolicy } from './policy.ts';
import { seatbeltCommand } from './seatbelt.ts';
import type { Confinement } from './setting.ts';

const probed = new Map<string, Confinement>();

/** The best sandbox that works here. Being installed is not enough: containers often forbid it. */
export async function findConfinement(searchPath: string | undefined): Promise<Confinement> {
  const program = process.platform === 'darwin' ? 'seatbelt' : findProgram('bwrap', searchPath);
  if (!program) return { kind: 'none', reason: 'the bubblewrap package is not installed' };
  const confinement =
    probed.get(program) ??
    (await (program === 'seatbelt' ? trySeatbelt() : tryBubblewrap(program)));
  probed.set(program, confinement);
  return confinement;
}

async function tryBubblewrap(program: string): Promise<Confinement> {
  let complaint: string | undefined;
  for (const takesSize of [true, false]) {
    const bubblewrap = { kind: 'bubblewrap', program, takesSize } as const;
    complaint = await complaintOf([...bubblewrapCommand(bubblewrap, barePolicy(), 1), 'true']);
    if (complaint === undefined) return bubblewrap;
  }
  return { kind: 'none', reason: `bubblewrap can't make its namespaces here (${complaint ?? ''})` };
}

async function trySeatbelt(): Promise<Confinement> {
  const complaint = await complaintOf([...seatbeltCommand(barePolicy()), '/usr/bin/true']);
  return complaint === undefined
    ? { kind: 'seatbelt' }
    : { kind: 'none', reason: `sandbox-exec does not work here (${complaint})` };
}

function complaintOf([program = '', ...args]: string[]): Promise<string | undefined> {
  const options = { cwd: '/', env: { PATH: '/usr/bin:/bin' }, timeout: 10_000 };
  return new Promise((resolve) => {
    execFile(program, args, options, (error, _, stderr) => {
      resolve(error ? stderr.trim().split('\n')[0] || 'it gave no reason' : undefined);
    });
  });
}
