import type { SandboxPolicy } from './policy.ts';

// Of the system's settings, not `kern.proc*`: it gives away other processes' environments.
const BASE = `(version 1)
(deny default)
(allow process-fork process-exec)
(allow signal process-info* (target same-sandbox))
(allow file-read-metadata ipc-posix-sem ipc-posix-shm)
(allow sysctl-read
  (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os")
  (sysctl-name-prefix "kern.max") (sysctl-name-prefix "vm.") (sysctl-name-prefix "sysctl.")
  (sysctl-name "kern.argmax" "kern.boottime" "kern.hostname" "kern.ngroups" "kern.version"
    "kern.secure_kernel" "kern.usrstack64"))
(allow mach-lookup
  (global-name "com.apple.system.opendirectoryd.libinfo" "com.apple.system.logger"
    "com.apple.system.notification_center" "com.apple.bsd.dirhelper"))
(allow file-read* (literal "/" "/dev/random" "/dev/urandom" "/dev/zero"))
(allow file-read* file-write-data file-ioctl
  (literal "/dev/null" "/dev/stdout" "/dev/stderr" "/dev/dtracehelper") (subpath "/dev/fd"))`;

const NET = `(allow system-socket)
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip))
(allow sysctl-read (sysctl-name-prefix "net."))
(allow mach-lookup
  (global-name "com.apple.SecurityServer" "com.apple.trustd" "com.apple.trustd.agent"
    "com.apple.networkd" "com.apple.dnssd.service" "com.apple.SystemConfiguration.configd"
    "com.apple.SystemConfiguration.DNSConfiguration"))`;

/** The prefix that runs a command in macOS's sandbox. */
export function seatbeltCommand(policy: SandboxPolicy): string[] {
  // Paths go in as parameters, so that none is ever read as part of the profile.
  const paths: string[] = [];
  const rule = (action: string, targets: string[]): string[] =>
    targets.map((path) => `(${action} (subpath (param "P${paths.push(path) - 1}")))`);
  // Of two rules that match, the later one holds.
  const profile = [
    BASE,
    ...(policy.net ? [NET] : []),
    ...rule('allow file-read* file-map-executable', [...policy.read, ...policy.write]),
    ...rule('allow file-write*', policy.write),
    ...rule('deny file-write*', policy.fixed),
    ...rule('deny file-read* file-write*', policy.hidden),
  ].join('\n');
  const parameters = paths.flatMap((path, i) => ['-D', `P${i}=${path}`]);
  return ['/usr/bin/sandbox-exec', '-p', profile, ...parameters, '--'];
}
