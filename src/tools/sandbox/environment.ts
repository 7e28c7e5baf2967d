import { readFileSync } from 'node:fs';
import { basename, delimiter, dirname } from 'node:path';
import type { Warn } from '../../engine/ports.ts';
import type { SandboxContext } from './context.ts';
import { SYSTEM_PROGRAM_FOLDERS } from './system-paths.ts';

const ALWAYS_PASSED = ['LANG', 'LC_ALL', 'TZ'];
const REPLACED = ['PATH', 'HOME', 'TMPDIR', 'PWD'];

/** All the variables that a tool's process gets. */
export function toolEnvironment(
  { bot, env, interpreter, programs, scratch }: SandboxContext,
  placeholders: ReadonlySet<string>,
): Record<string, string> {
  const folders = [interpreter.program, process.execPath, ...programs].map(dirname);
  const passed = [...ALWAYS_PASSED, ...bot.allow.env].flatMap((name): [string, string][] => {
    const value = env[name];
    return typeof value === 'string' ? [[name, value]] : [];
  });
  return {
    PATH: [...new Set([...folders, ...SYSTEM_PROGRAM_FOLDERS])].join(delimiter),
    HOME: scratch ?? '/tmp',
    TMPDIR: scratch ?? '/tmp',
    TROUPE_OUTPUT_KB: String(bot.limits.outputKb),
    ...interpreter.env,
    ...Object.fromEntries([...placeholders].map((name) => [name, `withheld: see ${line([name])}`])),
    ...Object.fromEntries(passed),
  };
}

/** The API key that an error names, if the process did not have it. */
export function missingKey(error: string, given: Record<string, string>): string | undefined {
  const names = error.match(/\b[A-Z][A-Z\d_]*_(?:KEY|TOKEN|SECRET)\b/g) ?? [];
  return names.find((name) => !Object.hasOwn(given, name));
}

/** The remedy for an error that names a variable which is set, but not for tools. */
export function explainHiddenVariable(error: string, sandbox: SandboxContext): string | undefined {
  const names = hiddenAmong(error.match(/\b[A-Z][A-Z\d_]{2,}\b/g) ?? [], sandbox);
  return names.length > 0 ? remedy(names) : undefined;
}

/** Reading a missing variable raises no error, so the author is warned in advance. */
export function warnOfHiddenVariables(sandbox: SandboxContext, warn: Warn): void {
  const reading = /\b(?:env\.|(?:env|environ|environ\.get|getenv)\s*[[(]\s*['"])(\w+)/g;
  for (const file of sandbox.files) {
    const read = [...readFileSync(file, 'utf8').matchAll(reading)].map(([, name = '']) => name);
    const names = hiddenAmong(read, sandbox);
    if (names.length > 0) warn(`${basename(file)} reads the environment. ${remedy(names)}`);
  }
}

function hiddenAmong(names: string[], { bot, env }: SandboxContext): string[] {
  const given = [...ALWAYS_PASSED, ...REPLACED, ...bot.allow.env];
  return [...new Set(names)].filter(
    (name) => typeof env[name] === 'string' && !given.includes(name),
  );
}

function remedy(names: string[]): string {
  return `Tools can't see ${names.join(' or ')}. To allow it, add \`${line(names)}\` to the bot.`;
}

function line(names: string[]): string {
  return `allow: {env: [${names.join(', ')}]}`;
}
