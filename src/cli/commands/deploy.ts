import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { kindOf } from '../../compiler/files/project.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { UsageError } from '../../runtime/errors.ts';
import type { ListedVersion, VersionSwitch } from '../../server/deploy/versions.ts';
import { MB, ZIP_LIMITS } from '../../server/deploy/zip.ts';
import { countedWithCommas } from '../../terminal/numbers.ts';
import { printableJson, printableLine } from '../../terminal/printable.ts';
import { botPath, ServerClient, type ServerFlags } from '../deploy/client.ts';
import { pack, type Packed } from '../deploy/pack.ts';
import { printNote } from '../print.ts';

const MAX_NAMED = 12;

export interface SwitchFlags extends ServerFlags {
  restart?: boolean;
}

export interface DeployFlags extends SwitchFlags {
  include?: string[];
  dryRun?: boolean;
}

export interface VersionsFlags extends ServerFlags {
  json?: boolean;
}

export async function deploy(path: string, flags: DeployFlags, signal: AbortSignal): Promise<void> {
  const { include = [], dryRun, restart } = flags;
  const isZip = /\.zip$/i.test(path) && kindOf(path) === 'file';
  if (isZip && (dryRun ?? include.length > 0))
    throw new UsageError('--include and --dry-run are for a folder. A zip goes as it is.');
  const server = dryRun ? undefined : new ServerClient(flags, 'admin', signal);
  const packed = isZip ? undefined : await pack(path, include);
  if (packed) describe(packed, dryRun === true);
  const zip = packed?.zip ?? readFileSync(path);
  if (zip.length > ZIP_LIMITS.packedMb * MB) {
    const size = `The zip has ${Math.ceil(zip.length / MB)} MB, and the limit is ${ZIP_LIMITS.packedMb}.`;
    throw new Error(`${size} Leave out what the bot does not need.`);
  }
  if (!server) return;

  const form = new FormData();
  form.set('file', new Blob([Buffer.from(zip)]), packed ? `${packed.name}.zip` : basename(path));
  const { warnings, ...done } = await server.call<VersionSwitch & { warnings: Diagnostic[] }>(
    `/v1/deploy${restart ? '?restart=true' : ''}`,
    form,
  );
  for (const { span, message } of warnings)
    printNote(`warning: ${span.file}:${span.line}: ${message}`);
  report('Deployed', done, flags);
}

export async function rollBack(
  bot: string,
  version: string | undefined,
  flags: SwitchFlags,
  signal: AbortSignal,
): Promise<void> {
  const server = new ServerClient(flags, 'admin', signal);
  const body = { ...(version !== undefined && { version }), restart: flags.restart === true };
  report('Rolled back to', await server.call(`${botPath(bot)}/rollback`, body), flags);
}

export async function versions(
  bot: string,
  flags: VersionsFlags,
  signal: AbortSignal,
): Promise<void> {
  const server = new ServerClient(flags, 'operator', signal);
  const listed = await server.call<{ versions: ListedVersion[] }>(`${botPath(bot)}/versions`);
  for (const each of listed.versions) {
    const { version, current, previous, deployedAt = '', conversations, restarts } = each;
    const open = `${countedWithCommas(conversations, 'conversation')} with an open task`;
    const cells = [
      version.padEnd(8),
      (current ? 'current' : previous ? 'previous' : '').padEnd(8),
      deployedAt.replace(/\.\d+/, '').padEnd(20),
      conversations > 0 ? open + (restarts ? ', to start again' : '') : '',
    ];
    print(flags.json ? printableJson(each) : cells.join('  ').trimEnd());
  }
}

function describe({ files, leftOut }: Packed, isDryRun: boolean): void {
  const some = (names: string[]): string => {
    const more = isDryRun ? 0 : names.length - MAX_NAMED;
    return more > 0 ? `${names.slice(0, MAX_NAMED).join(', ')} and ${more} more` : names.join(', ');
  };
  if (isDryRun) files.forEach(print);
  else printNote(`Packed: ${some(files)}`);
  if (leftOut.length > 0) printNote(`Left out (add with --include): ${some(leftOut)}`);
}

function report(verb: string, done: VersionSwitch, { restart }: SwitchFlags): void {
  const { bot, version, previous } = done;
  const isSame = previous === version;
  const since = isSame ? ', which was current already' : previous ? `, from ${previous}` : '';
  print(`${verb} ${bot} ${version}${since}.`);
  if (restart) print('Tasks that are open on another version start again.');
  else if (previous && !isSame) print('Tasks in progress end on the version that they began with.');
}

function print(line: string): void {
  process.stdout.write(`${printableLine(line)}\n`);
}
