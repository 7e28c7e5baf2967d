import { statSync } from 'node:fs';
import { isInside, isInsideAny } from '../paths.ts';
import type { SandboxBackend } from './context.ts';
import type { SandboxPolicy } from './policy.ts';

/** The prefix that runs a command in its own namespaces, with an empty root. */
export function bubblewrapCommand(
  { program, takesSize }: Extract<SandboxBackend, { kind: 'bubblewrap' }>,
  policy: SandboxPolicy,
  scratchMb: number,
): string[] {
  const mounts = [...policy.read, ...policy.write].sort((a, b) => a.length - b.length);
  const links = freeAliases(policy, mounts);
  const size = takesSize ? ['--size', String(Math.ceil(scratchMb * 1024 * 1024))] : [];
  const scratch = (path: string): string[] => [...size, '--tmpfs', path];
  const hiddenFolders = policy.hidden.filter((path) => statSync(path).isDirectory());
  // The parents of a mount under /tmp would accept writes and silently lose them.
  const mountParents = [
    ...new Set(mounts.flatMap((path) => /^\/tmp\/[^/]+(?=\/)/.exec(path)?.[0] ?? [])),
  ].filter((path) => !isInsideAny(mounts, path));
  const bind = (path: string): string[] => [
    policy.write.includes(path) ? '--bind' : '--ro-bind',
    path,
    path,
  ];
  const isRoot = (path: string): boolean => path === '/';
  const root = mounts.some(isRoot) ? [] : ['/'];
  const readOnly = [...hiddenFolders, ...mountParents, '/proc', '/dev', ...root];

  return [
    program,
    ...['--unshare-all', ...(policy.net ? ['--share-net'] : [])],
    ...['--die-with-parent', '--new-session', '--cap-drop', 'ALL'],
    ...mounts.filter(isRoot).flatMap(bind),
    ...['--proc', '/proc', '--dev', '/dev', ...scratch('/dev/shm'), ...scratch('/tmp')],
    ...mountParents.flatMap((path) => ['--tmpfs', path]),
    ...mounts.filter((path) => !isRoot(path)).flatMap(bind),
    ...policy.fixed.flatMap(bind),
    // /dev/null on a `nodev` mount can't be opened, so reading a hidden file fails.
    ...policy.hidden.flatMap((path) =>
      hiddenFolders.includes(path) ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path],
    ),
    ...links.flatMap(({ path, target }) => ['--symlink', target, path]),
    ...readOnly.flatMap((path) => ['--remount-ro', path]),
    ...['--chdir', policy.cwd, '--'],
  ];
}

/** The aliases whose paths are not already taken in the sandbox. */
function freeAliases({ aliases }: SandboxPolicy, mounts: string[]): SandboxPolicy['aliases'] {
  const taken = [...mounts, '/proc', '/dev'];
  return aliases
    .toSorted((a, b) => a.path.length - b.path.length)
    .filter(({ path }) => {
      const clashes = taken.some((other) => isInside(other, path) || isInside(path, other));
      if (clashes || path === '/tmp') return false;
      taken.push(path);
      return true;
    });
}
