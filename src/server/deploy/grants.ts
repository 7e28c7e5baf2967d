import { resolve } from 'node:path';
import { absolutePath } from '../../compiler/files/paths.ts';
import type { Diagnostic, Span } from '../../diagnostics/diagnostic.ts';
import { quote, startOf } from '../../diagnostics/report.ts';
import type { CompiledBot } from '../../program/bot.ts';
import { DEFAULT_LIMITS, type Allow, type Limits } from '../../program/settings.ts';
import { UsageError } from '../../runtime/errors.ts';
import { isInsideAny, realPath } from '../../tools/paths.ts';
import { isWebTool } from '../../tools/sandbox/kind.ts';
import { SERVER_SECRETS } from '../../tools/sandbox/secrets.ts';

const CAPABILITIES = ['net', 'web', 'run_command', 'mcp', 'local_models'] as const;
const LIMIT_KEYS = [
  ['seconds', 'seconds'],
  ['memory_mb', 'memoryMb'],
  ['output_kb', 'outputKb'],
] as const;

declare module '../options.ts' {
  interface ServeSettings {
    grant?: string[];
    /** Applies the grants to the bots on the command line too. */
    cap?: boolean;
  }
}

type Capability = (typeof CAPABILITIES)[number];

/** The most that the operator lets a bot ask for. Paths have their links resolved. */
export interface Grants extends Omit<Allow, 'net'> {
  capabilities: Capability[];
  limits: Limits;
}

/** Reads the values of `--grant`. Throws a `UsageError`. */
export function parseGrants(flags: string[] = []): Grants {
  const limits = { ...DEFAULT_LIMITS };
  const grants: Grants = { capabilities: [], read: [], write: [], env: [], run: [], limits };
  for (const flag of flags) {
    const [, key, value = ''] = /^(\w+)=(.+)$/s.exec(flag) ?? [];
    const capability = CAPABILITIES.find((each) => each === flag);
    const limit = LIMIT_KEYS.find(([written]) => written === key)?.[1];
    if (capability) grants.capabilities.push(capability);
    else if (key === 'read' || key === 'write') grants[key].push(realPath(resolve(value)));
    else if (key === 'run') grants.run.push(value.includes('/') ? resolve(value) : value);
    else if (key === 'env' && !SERVER_SECRETS.includes(value)) grants.env.push(value);
    else if (limit && /^[1-9]\d{0,8}$/.test(value)) limits[limit] = Number(value);
    else throw new UsageError(`"--grant ${flag}" can't be granted. ${remedyFor(key)}`);
  }
  return grants;
}

function remedyFor(key: string | undefined): string {
  if (key === 'env') return "That variable is the server's own.";
  const valued = ['read=PATH', 'write=PATH', 'env=NAME', 'run=PROGRAM'];
  const limits = LIMIT_KEYS.map(([written]) => `${written}=N`);
  return `Write one of ${[...CAPABILITIES, ...valued, ...limits].join(', ')}.`;
}

export function notGranted(what: string, span: Span, grant?: string): Diagnostic {
  return {
    severity: 'error',
    code: 'not-granted',
    message: `this server does not allow ${what}`,
    span,
    remedy: grant ? `do without it, or start the server with --grant ${grant}` : 'do without it',
  };
}

/** An error for each thing that a bot's tools ask for beyond the grants. `own` names its own variables. */
export function checkToolGrants(
  bot: CompiledBot,
  grants: Grants,
  own: string[] = [],
): Diagnostic[] {
  const { allow, limits } = bot;
  const found: Diagnostic[] = [];
  const refuse = (what: string, key: string, grant?: string, text?: string): void =>
    void found.push(notGranted(what, spanOfSetting(bot, key, text), grant));

  if (allow.net && !grants.capabilities.includes('net')) refuse('the network', 'allow.net', 'net');
  const open = { read: [bot.folder, ...grants.read, ...grants.write], write: grants.write };
  for (const [key, verb] of [
    ['read', 'reading'],
    ['write', 'writing'],
  ] as const) {
    for (const path of allow[key]) {
      if (isInsideAny(open[key].map(realPath), realPath(path))) continue;
      const text = pathAsWritten(bot, `allow.${key}`, path);
      refuse(`${verb} ${quote(text)}`, `allow.${key}`, `${key}=PATH`, text);
    }
  }
  for (const name of allow.env.filter((each) => ![...grants.env, ...own].includes(each))) {
    const grant = SERVER_SECRETS.includes(name) ? undefined : `env=${name}`;
    refuse(`the variable ${quote(name)}`, 'allow.env', grant, name);
  }
  for (const program of allow.run.filter((each) => !grants.run.includes(each))) {
    const text = pathAsWritten(bot, 'allow.run', program);
    refuse(`running ${quote(text)}`, 'allow.run', 'run=PROGRAM', text);
  }
  for (const [key, limit] of LIMIT_KEYS) {
    const isAsked = bot.settings.some(({ path }) => path.join('.') === `limits.${key}`);
    if (!isAsked || limits[limit] <= grants.limits[limit]) continue;
    const grant = `${key}=${Math.ceil(limits[limit])}`;
    refuse(`"${key}" above ${grants.limits[limit]}`, `limits.${key}`, grant);
  }
  for (const { name, origin } of bot.tools.values()) {
    const capability = isWebTool(name) ? 'web' : 'run_command';
    if (origin.kind !== 'built-in' || grants.capabilities.includes(capability)) continue;
    found.push(
      notGranted(`the built-in tool ${quote(name)}`, spanOfFirstUse(bot, name), capability),
    );
  }
  for (const { name, span } of grants.capabilities.includes('mcp') ? [] : bot.mcp) {
    found.push(notGranted(`the MCP server ${quote(name)}`, span, 'mcp'));
  }
  return found;
}

/** A grant may be lower than the default of a limit that the bot doesn't mention. */
export function withGrantedLimits(bot: CompiledBot, grants: Grants): CompiledBot {
  const limits = { ...bot.limits };
  for (const [, key] of LIMIT_KEYS) limits[key] = Math.min(limits[key], grants.limits[key]);
  return { ...bot, limits };
}

export function spanOfSetting(bot: CompiledBot, key: string, text?: string): Span {
  const setting = bot.settings.find(
    (each) => each.path.join('.') === key && (text === undefined || each.text === text),
  );
  return setting?.span ?? bot.agents.get(bot.start)?.span ?? startOf(bot.name);
}

/** The absolute path would reveal the server's folders. */
export function pathAsWritten(bot: CompiledBot, key: string, path: string): string {
  const setting = bot.settings.find(
    (each) => each.path.join('.') === key && absolutePath(bot, each.text) === path,
  );
  return setting?.text ?? path;
}

function spanOfFirstUse(bot: CompiledBot, tool: string): Span {
  const uses = [...bot.agents.values()].flatMap((agent) => [
    ...(agent.type === 'llm' ? agent.uses : []),
    ...agent.program.flatMap((step) => ('tool' in step ? [step] : [])),
  ]);
  return uses.find((use) => use.tool === tool)?.span ?? spanOfSetting(bot, 'tools');
}
