import { existsSync } from 'node:fs';
import { delimiter, join, resolve, sep } from 'node:path';
import type { Warn } from '../../engine/ports.ts';
import type { McpAddress } from '../../program/tool.ts';
import { findProgram, isInsideAny, realPath } from '../paths.ts';
import { bubblewrapCommand } from '../sandbox/bubblewrap.ts';
import { environmentFor } from '../sandbox/environment.ts';
import { STEERING, type Launch } from '../sandbox/launch.ts';
import { policyFor, type Policy } from '../sandbox/policy.ts';
import { seatbeltCommand } from '../sandbox/seatbelt.ts';
import { fingerprint } from '../sandbox/secrets.ts';
import type { Setting, ToolKind } from '../sandbox/setting.ts';

const PYTHON = /^python3?$/;
const SCRIPT = /\.(?:[cm]?[jt]s|py|sh|rb|jar)$/;

/** A server sees what the bot's own tools of this kind see. */
export function kindOfServer(command: string): ToolKind {
  return PYTHON.test(command) ? 'python' : 'javascript';
}

/** How to start a server in the bot's sandbox. Throws, with the remedy, if it can't be. */
export function launchOfServer(
  { command, args, env }: Extract<McpAddress, { kind: 'stdio' }>,
  setting: Setting,
  warn: Warn,
): Launch {
  const policy = policyFor(setting, warn);
  const secrets = fingerprint(policy.searched, policy.hidden);
  const usual = environmentFor(setting, new Set());
  const variables = Object.entries({ ...usual, ...env });
  const late = variables.filter(([name]) => STEERING.test(name)).map((pair) => pair.join('='));
  // A server works in the data folder, and its code stays in the bot's.
  const located = (arg: string): string => {
    const path = resolve(setting.bot.folder, arg);
    return SCRIPT.test(arg) && existsSync(path) ? path : arg;
  };
  return {
    command: [
      ...confining(setting, policy),
      ...(late.length > 0 ? ['/usr/bin/env', ...late] : []),
      ...programFor(command, setting, policy, usual.PATH ?? ''),
      ...args.map(located),
    ],
    env: Object.fromEntries(variables.filter(([name]) => !STEERING.test(name))),
    policy,
    inNamespace: setting.confinement.kind === 'bubblewrap',
    isCurrent: () => fingerprint(policy.searched, policy.hidden) === secrets,
  };
}

function confining({ bot, confinement }: Setting, policy: Policy): string[] {
  switch (confinement.kind) {
    case 'bubblewrap':
      return bubblewrapCommand(confinement, policy, bot.limits.memoryMb);
    case 'seatbelt':
      return seatbeltCommand(policy);
    case 'none':
      return [];
  }
}

function programFor(
  command: string,
  { bot, interpreter }: Setting,
  { read, write }: Policy,
  searchPath: string,
): string[] {
  if (PYTHON.test(command)) return [interpreter.program];
  if (command === 'node') {
    return [interpreter.program, `--max-old-space-size=${Math.ceil(bot.limits.memoryMb)}`];
  }
  const folders = [...interpreter.packages.map((path) => join(path, '.bin')), searchPath];
  const name = command.includes(sep) ? resolve(bot.folder, command) : command;
  const program = findProgram(name, folders.join(delimiter));
  if (program && isInsideAny([...read, ...write], realPath(program))) return [program];
  throw new Error(
    `there is no program "${command}" in the sandbox. Put its arguments under "args". ` +
      `If it is installed, add \`allow: {run: [${command}]}\` to the bot.`,
  );
}
