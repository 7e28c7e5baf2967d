import { resolve } from 'node:path';
import { isInsideAny, realPath } from '../paths.ts';
import type { SandboxPolicy } from './policy.ts';

// The operating system doesn't say that it was the sandbox which refused, so this reads the
// errors that a refusal leads to, and checks them against the policy.

const NO_NETWORK =
  /ECONNREFUSED|ENETUNREACH|EAI_AGAIN|ENOTFOUND|connect EPERM|Connection refused|Network is unreachable|name resolution|(?:service|or) not known|Could not resolve|(?:Failed to|Couldn't) connect/;
const NO_PROGRAM =
  /\bspawn(?:Sync)? (\S+) E[A-Z]+|sh: (?:(?:line )?\d+: )?([^\s:]+): (?:command )?not found/;
const NO_FILE =
  /ENOENT|EACCES|EPERM|EROFS|ERR_ACCESS_DENIED|No such file|Permission denied|not permitted|Read-only file|Cannot find module/i;
const NO_WRITING = /EROFS|Read-only file|FileSystemWrite/i;
const PATHS = /'([^'\n]+)'|‘([^’\n]+)’|"([^"\n]+)"|(?<=: )([^\s:'"]+)(?=: )/g;
const MAX_TEXT_LENGTH = 8192;

/**
 * If the sandbox may have caused this error, says so, with the YAML that would allow the action.
 */
export function explainDenial(error: string, policy: SandboxPolicy): string | undefined {
  const text = error.slice(0, MAX_TEXT_LENGTH);
  if (!policy.net && NO_NETWORK.test(text)) return `Tools have no network. ${allow('net: true')}`;
  const [, spawned, typed] = NO_PROGRAM.exec(text) ?? [];
  const program = spawned ?? typed;
  if (program) {
    return `Tools can start only the system's programs. ${allow(`run: [${quote(program)}]`)}`;
  }
  for (const line of text.split('\n').filter((line) => NO_FILE.test(line))) {
    for (const match of line.matchAll(PATHS)) {
      const path = realPath(resolve(policy.cwd, match.slice(1).join('')));
      const denial = explainPath(path, NO_WRITING.test(line), policy);
      if (denial) return denial;
    }
  }
  return undefined;
}

function explainPath(path: string, isWrite: boolean, policy: SandboxPolicy): string | undefined {
  if (isInsideAny(policy.hidden, path)) {
    return `That may hold secrets, and is hidden from tools. Pass a value with \`allow: {env: [NAME]}\`.`;
  }
  if (isInsideAny(policy.fixed, path)) return "Tools can't change the bot's own files.";
  if (isInsideAny(policy.write, path)) return undefined;
  const list = `[${quote(path)}]`;
  if (isWrite) return `Tools can't write there. ${allow(`write: ${list}`)}`;
  if (isInsideAny(policy.read, path)) return undefined;
  return `That is outside the sandbox. ${allow(`read: ${list}`, `, or \`write\` to change it`)}`;
}

function allow(entry: string, more = ''): string {
  return `To allow it, add \`allow: {${entry}}\` to the bot${more}.`;
}

function quote(word: string): string {
  return /^[\w./-]+$/.test(word) ? word : JSON.stringify(word);
}
