// What every tool may read: programs, libraries, and the settings that they can't do without.
// Not all of /usr or /etc, where applications and passwords live too.

const INSTALLED = ['bin', 'sbin', 'lib', 'lib32', 'lib64', 'libexec', 'share', 'include'];

const LINUX = [
  ...['/bin', '/sbin', '/lib', '/lib32', '/lib64', '/nix/store'],
  ...INSTALLED.flatMap((name) => [`/usr/${name}`, `/usr/local/${name}`]),
  ...[
    ...['alternatives', 'ld.so.cache', 'ld.so.conf', 'ld.so.conf.d', 'os-release', 'fonts'],
    ...['localtime', 'timezone', 'mime.types', 'magic', 'protocols', 'services'],
    ...['hosts', 'resolv.conf', 'nsswitch.conf', 'gai.conf', 'crypto-policies'],
    ...['ssl/certs', 'ssl/cert.pem', 'ssl/openssl.cnf', 'ca-certificates'],
    ...['pki/ca-trust', 'pki/tls/certs', 'pki/tls/cert.pem', 'pki/tls/openssl.cnf'],
  ].map((name) => `/etc/${name}`),
];

const MACOS = [
  ...['/bin', '/sbin', '/Library/Apple', '/Library/Frameworks', '/Library/Developer'],
  // Not /System itself: /System/Volumes/Data leads to every user's files.
  ...['/System/Library', '/System/Cryptexes', '/System/Volumes/Preboot/Cryptexes'],
  '/Applications/Xcode.app',
  ...INSTALLED.map((name) => `/usr/${name}`),
  ...[...INSTALLED, 'opt', 'Cellar', 'Frameworks', 'etc/openssl@3', 'etc/ca-certificates'].flatMap(
    (name) => [`/usr/local/${name}`, `/opt/homebrew/${name}`],
  ),
  ...['db/dyld', 'db/timezone', 'select', 'run/resolv.conf'].map((name) => `/private/var/${name}`),
  ...['ssl', 'hosts', 'localtime', 'protocols', 'services', 'apache2/mime.types'].map(
    (name) => `/private/etc/${name}`,
  ),
];

export const SYSTEM_PATHS = process.platform === 'darwin' ? MACOS : LINUX;

/** For `whoami` and `ls -l`, which only a user's own commands need. */
export const ACCOUNT_FILES = ['/etc/passwd', '/etc/group'];

export const SYSTEM_PROGRAM_FOLDERS = [
  ...(process.platform === 'darwin' ? ['/opt/homebrew/bin'] : []),
  ...['/usr/local/bin', '/usr/bin', '/bin', '/usr/sbin', '/sbin'],
];
