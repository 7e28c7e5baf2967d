import { absolutePath } from '../../compiler/files/paths.ts';
import type { Diagnostic, Span } from '../../diagnostics/diagnostic.ts';
import { quote, startOf } from '../../diagnostics/report.ts';
import type { CompiledBot } from '../../program/bot.ts';
import { isInsideAny, realPath } from '../../tools/paths.ts';
import { isWebTool } from '../../tools/sandbox/web-tools.ts';
import { SERVER_SECRETS } from '../../tools/sandbox/withheld.ts';
import { LIMIT_KEYS, type Grants } from './grants.ts';

export function notGranted(what: string, span: Span, grant?: string): Diagnostic {
  return {
    severity: 'error',
    code: 'not-granted',
    message: `this server does not allow ${what}`,
    span,
    remedy: grant ? `do without it, or start the server with --grant ${grant}` : 'do without it',
  };
}

/** All that a bot asks for its tools beyond the grants. It may read the variables that are its `own`. */
export function excessOf(bot: CompiledBot, grants: Grants, own: string[] = []): Diagnostic[] {
  const { allow, limits } = bot;
  const found: Diagnostic[] = [];
  const refuse = (what: string, key: string, grant?: string, text?: string): void =>
    void found.push(notGranted(what, spanOf(bot, key, text), grant));

  if (allow.net && !grants.powers.includes('net')) refuse('the network', 'allow.net', 'net');
  const open = { read: [bot.folder, ...grants.read, ...grants.write], write: grants.write };
  for (const [key, verb] of [
    ['read', 'reading'],
    ['write', 'writing'],
  ] as const) {
    for (const path of allow[key]) {
      if (isInsideAny(open[key].map(realPath), realPath(path))) continue;
      const text = asWritten(bot, `allow.${key}`, path);
      refuse(`${verb} ${quote(text)}`, `allow.${key}`, `${key}=PATH`, text);
    }
  }
  for (const name of allow.env.filter((each) => ![...grants.env, ...own].includes(each))) {
    const grant = SERVER_SECRETS.includes(name) ? undefined : `env=${name}`;
    refuse(`the variable ${quote(name)}`, 'allow.env', grant, name);
  }
  for (const program of allow.run.filter((each) => !grants.run.includes(each))) {
    const text = asWritten(bot, 'allow.run', program);
    refuse(`running ${quote(text)}`, 'allow.run', 'run=PROGRAM', text);
  }
  for (const [key, limit] of LIMIT_KEYS) {
    const isAsked = bot.settings.some(({ path }) => path.join('.') === `limits.${key}`);
    if (!isAsked || limits[limit] <= grants.limits[limit]) continue;
    const grant = `${key}=${Math.ceil(limits[limit])}`;
    refuse(`"${key}" above ${grants.limits[limit]}`, `limits.${key}`, grant);
  }
  for (const { name, origin } of bot.tools.values()) {
    const power = isWebTool(name) ? 'web' : 'run_command';
    if (origin.kind !== 'built-in' || grants.powers.includes(power)) continue;
    found.push(notGranted(`the built-in tool ${quote(name)}`, useOf(bot, name), power));
  }
  for (const { name, span } of grants.powers.includes('mcp') ? [] : bot.mcp) {
    found.push(notGranted(`the MCP server ${quote(name)}`, span, 'mcp'));
  }
  return found;
}

/** A grant may be lower than the default of a limit that the bot doesn't mention. */
export function withinLimits(bot: CompiledBot, grants: Grants): CompiledBot {
  const limits = { ...bot.limits };
  for (const [, key] of LIMIT_KEYS) limits[key] = Math.min(limits[key], grants.limits[key]);
  return { ...bot, limits };
}

export function spanOf(bot: CompiledBot, key: string, text?: string): Span {
  const setting = bot.settings.find(
    (each) => each.path.join('.') === key && (text === undefined || each.text === text),
  );
  return setting?.span ?? bot.agents.get(bot.start)?.span ?? startOf(bot.name);
}

/** The absolute path would tell where the server keeps things. */
export function asWritten(bot: CompiledBot, key: string, path: string): string {
  const setting = bot.settings.find(
    (each) => each.path.join('.') === key && absolutePath(bot, each.text) === path,
  );
  return setting?.text ?? path;
}

function useOf(bot: CompiledBot, tool: string): Span {
  const uses = [...bot.agents.values()].flatMap((agent) => [
    ...(agent.type === 'llm' ? agent.uses : []),
    ...agent.program.flatMap((step) => ('tool' in step ? [step] : [])),
  ]);
  return uses.find((use) => use.tool === tool)?.span ?? spanOf(bot, 'tools');
}
