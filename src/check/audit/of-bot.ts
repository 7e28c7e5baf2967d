import { posix } from 'node:path';
import { append, shortHash } from '../../collections.ts';
import { otherwiseAgentOf, type CompiledBot } from '../../program/bot.ts';
import type { McpServer, Tool } from '../../program/tool.ts';
import { confirmationFor, sessionParametersOf } from '../../program/trust.ts';
import { toolCallsOf, type ToolCall } from '../trust/calls.ts';
import { all, subjectOf } from '../trust/conditions.ts';
import { inflowsOfCall } from '../trust/inflow.ts';
import { originsIn, sessionWritesOf, type Origins } from '../trust/origins.ts';
import { declaredSecretsOf, secretUsesOf } from '../trust/secrets.ts';
import { conditionFor, requirementsOf } from '../trust/worlds.ts';
import { AUDIT_VERSION, type Audit, type AuditedTool, type Caller } from './format.ts';
import { waysIn, type Ways } from './ways.ts';

const NOT_PROVED = [
  "What tools do. Their code is not run or judged. One may repeat its input, set any arg, or keep or send a sensitive value, and one that is meant to verify may not. Their marks are their author's word.",
  'Choices that are made by a branch. A user who decides which fixed value is set, or which step runs, is not counted as its source.',
  'What a model says or puts in an arg, which a template or a confirmation may then show. A yes does not prove that the user read the question.',
  'That an "if" still holds. Unlike "requires", it is tested once, and not at all for an agent that the host or an MCP client starts by itself. For such an agent, only its own guard and its ensembles\' are counted.',
  'That the host is right about session values and args, or that the tools which it passes in match these. They and remote MCP servers run outside the sandbox.',
  'That "redact" and guardrails catch everything, or that the machine has a sandbox (see --sandbox required).',
];

/** What a bot without errors can do. Its lists are sorted, so the order of its files is not in it. */
export function auditOf(bot: CompiledBot, texts: ReadonlyMap<string, string>): Audit {
  const origins = originsIn(bot, texts);
  const ways = waysIn(bot, origins);
  const { input, output } = bot.guardrails;
  return {
    version: AUDIT_VERSION,
    bot: bot.name,
    session: sessionOf(bot, origins, ways),
    agents: sorted(
      [...bot.agents.values()].map((agent) => ({
        name: agent.name,
        args: sorted(agent.args.map(({ name }) => name)),
        requires: agent.guard && conditionFor(agent.guard.requires),
        otherwise: otherwiseAgentOf(agent),
        when: ways.toAgent(agent),
      })),
    ),
    tools: toolsOf(bot, origins, ways),
    sensitive: sensitiveOf(bot, origins),
    redact: bot.redact,
    guardrails: { input: input.map(({ name }) => name), output: output.map(({ name }) => name) },
    sandbox: sandboxOf(bot),
    notProved: NOT_PROVED,
  };
}

/** Once each, in an order that no locale changes. */
function sorted<Item>(items: Item[]): Item[] {
  const entries = [...new Map(items.map((item) => [JSON.stringify(item), item]))];
  return entries.sort(([a], [b]) => (a < b ? -1 : 1)).map(([, item]) => item);
}

function sessionOf(bot: CompiledBot, origins: Origins, ways: Ways): Audit['session'] {
  const values = [...bot.session.values()].map(({ name, schema, isIdentity }) => {
    const writes = sessionWritesOf(bot).filter((write) => write.name === name);
    const writers = writes.map(({ agent, step, value, inflows }) => ({
      agent: agent.name,
      value: subjectOf(value),
      from: origins.partiesOf(inflows),
      when: ways.toWrite(agent, step),
    }));
    const type = Object.entries(schema).filter(([key]) => key !== 'description' && key !== 'title');
    return {
      name,
      type: Object.fromEntries(sorted(type)),
      identity: isIdentity,
      writers: sorted(writers),
    };
  });
  return sorted(values);
}

function toolsOf(bot: CompiledBot, origins: Origins, ways: Ways): AuditedTool[] {
  const callers = new Map<Tool, Caller[]>();
  for (const call of toolCallsOf(bot)) {
    append(callers, call.tool, {
      agent: call.agent.name,
      by: call.by,
      when: ways.toCall(call.agent, call.step),
      confirmed: confirmationOf(call, bot),
      arguments: argumentsOf(call, bot, origins),
    });
  }
  for (const side of ['input', 'output'] as const) {
    for (const { kind, name } of bot.guardrails[side]) {
      const tool = kind === 'tool' && bot.tools.get(name);
      if (tool) append(callers, tool, guardrailCaller(tool, side, bot, origins));
    }
  }
  const remotes = new Map(
    bot.mcp.flatMap(({ name, tools }) =>
      tools.map(({ tool, remote }) => [tool, `${name}/${remote}`]),
    ),
  );
  const tools = [...callers].map(([tool, list]): AuditedTool => ({
    name: tool.name,
    kind: tool.origin.kind,
    remote: remotes.get(tool),
    mark: tool.once ? 'once' : tool.readonly && 'readonly',
    requires: requirementsOf({ tool }, bot),
    callers: sorted(list),
  }));
  return sorted(tools);
}

function confirmationOf(call: ToolCall, bot: CompiledBot): Caller['confirmed'] {
  const { confirm, hidesArgs } = confirmationFor(bot, call.tool, call);
  if (!confirm && call.tool.confirm === undefined) return 'no';
  return hidesArgs ? 'without arguments' : 'yes';
}

function argumentsOf(call: ToolCall, bot: CompiledBot, origins: Origins): Caller['arguments'] {
  const { args, open, hasMoreOpen } = call;
  const names = [...args.map(({ name }) => name), ...open, ...(hasMoreOpen ? ['*'] : [])];
  return sorted(names).map((name) => {
    const { value } = args.find((each) => each.name === name) ?? {};
    const session = value?.kind === 'session' && !open.includes(name) ? value.name : undefined;
    return { name, from: origins.partiesOf(inflowsOfCall(call, name, bot)), session };
  });
}

function guardrailCaller(
  tool: Tool,
  side: 'input' | 'output',
  bot: CompiledBot,
  origins: Origins,
): Caller {
  const bound = sessionParametersOf(bot, tool);
  const text = tool.parameters.find(({ name }) => !bound.includes(name))?.name ?? 'text';
  const given = bound.map((name) => {
    const from = origins.partiesOf(origins.of({ kind: 'session', name }));
    return { name, from, session: name };
  });
  return {
    agent: side,
    by: 'guardrail',
    when: all([]),
    confirmed: 'no',
    arguments: [...given, { name: text, from: [side === 'input' ? 'user' : 'model'] }],
  };
}

function sensitiveOf(bot: CompiledBot, origins: Origins): Audit['sensitive'] {
  const uses = secretUsesOf(bot, origins);
  const values = [...declaredSecretsOf(bot)].map(([key, arg]) => ({
    args: sorted(bot.variables.get(key)?.args.map(({ agent, name }) => `${agent}.${name}`) ?? []),
    from: origins.partiesOf([{ from: { kind: 'variable', key }, span: arg.span, note: '' }]),
    goesTo: sorted(
      uses.flatMap(({ kind, place, ...use }) => (use.arg === arg ? { kind, place } : [])),
    ),
  }));
  return sorted(values);
}

function sandboxOf({
  allow,
  limits,
  trustedCommands,
  mcp,
  settings,
}: CompiledBot): Audit['sandbox'] {
  // As written, since an absolute path would differ from one checkout to the next.
  const paths = (key: string): string[] =>
    sorted(
      settings
        .filter(({ path }) => path[0] === 'allow' && path[1] === key)
        .map(({ text }) => (key === 'run' ? text : posix.normalize(text).replace(/(?<=.)\/$/, ''))),
    );
  return {
    net: allow.net,
    read: paths('read'),
    write: paths('write'),
    env: sorted(allow.env),
    run: paths('run'),
    trustedCommands: sorted(trustedCommands.map((each) => each.trim().replace(/\s+/g, ' '))),
    limits,
    mcp: sorted(mcp.map(serverOf)),
  };
}

/** Only the program or the host is shown. A URL's path and query, or a command's arguments, may be a key. */
function serverOf({ name, address }: McpServer): Audit['sandbox']['mcp'][number] {
  if (address.kind === 'stdio') {
    const { command, args } = address;
    return { name, address: command, fingerprint: shortHash(JSON.stringify([command, args])) };
  }
  const { url } = address;
  const host = URL.canParse(url) ? new URL(url).origin : url.replace(/(?<=\}).*/s, '');
  return { name, address: host, fingerprint: shortHash(url) };
}
