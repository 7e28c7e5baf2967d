import { posix } from 'node:path';
import { append } from '../../collections.ts';
import { otherwiseAgentOf, type CompiledBot } from '../../program/bot.ts';
import type { Expression } from '../../program/expression.ts';
import type { McpServer, Tool } from '../../program/tool.ts';
import { confirmationFor, sessionParametersOf } from '../../program/trust.ts';
import { constantOf } from '../analysis/values.ts';
import { toolCallsOf, type ToolCall } from '../trust/calls.ts';
import { all, type Condition } from '../trust/conditions.ts';
import { inflowsOfCall, isUntrusted } from '../trust/inflow.ts';
import { originsIn, sessionWritesOf, type Origins } from '../trust/origins.ts';
import { declaredSecretsOf, secretUsesOf } from '../trust/secrets.ts';
import { conditionFor, requirementsOf } from '../trust/worlds.ts';
import { fingerprintOf, valueAsWritten } from './fixed-values.ts';
import { AUDIT_VERSION, type Audit, type AuditedTool, type Caller } from './format.ts';
import { fixedValueOf, reliedOnIn } from './relied-on.ts';
import { triggersIn } from './triggers.ts';
import { waysIn, type Ways } from './ways.ts';

const NOT_PROVED = [
  "What tools do. Their code is not run or judged. One may repeat its input, set any arg, or keep or send a sensitive value, and one that is meant to verify may not. Their marks are their author's word.",
  'Choices that are made by a branch. A user who decides which fixed value is set, or which step runs, is not counted as its source.',
  'What a model says or puts in an arg, which a template or a confirmation may then show. A yes does not prove that the user read the question.',
  'That an "if" still holds. Unlike "requires", it is tested once, and not at all for an agent that the host or an MCP client starts by itself. Such an agent is under its own guard, its ensembles\', and that of any agent which every way to it leads through. Other guards that are listed for it do not apply.',
  'The args of an agent that an MCP client starts. The client may give them, whatever source is listed. If the bot has no "session" or "policies", that includes those that a "set" computes.',
  'That a comparison sees every edit. It misses changes to the order of steps, to a test that only some ways to a step pass, to a call that merely comes before another, to an arg\'s "enum" or "pattern", to a key that is written out, and to what replies and documents give away.',
  'That the host is right about session values and args, or that the tools which it passes in match these. They and remote MCP servers run outside the sandbox.',
  'That "redact" and guardrails catch everything, or that the machine has a sandbox (see --sandbox required).',
];

/** What a bot without errors can do. Its lists are sorted, so the order of its files is not in it. */
export function auditOf(bot: CompiledBot, texts: ReadonlyMap<string, string>): Audit {
  const origins = originsIn(bot, texts);
  const ways = waysIn(bot, origins);
  const triggers = triggersIn(bot, origins, ways);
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
        triggers: triggers.has(agent) ? sorted(triggers.get(agent) ?? []) : undefined,
      })),
    ),
    tools: toolsOf(bot, origins, ways),
    reliesOn: sorted(
      reliedOnIn(bot, origins, ways).map((each) => ({ ...each, sources: sorted(each.sources) })),
    ),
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
      value: valueAsWritten(name, value),
      fixed: fixedValueOf(name, value),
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
    const from = origins.partiesOf(inflowsOfCall(call, name, bot));
    const isFixed = value && !from.some((party) => isUntrusted({ from: party }));
    return {
      name,
      from,
      session,
      value: isFixed ? valueAsWritten(name, value) : undefined,
      within:
        value && !open.includes(name)
          ? rangeOf(value, `${call.tool.name}.${name}`, bot)
          : undefined,
    };
  });
}

const BOUNDS = [
  ['minimum', '>='],
  ['exclusiveMinimum', '>'],
  ['maximum', '<='],
  ['exclusiveMaximum', '<'],
] as const;

/** In a policy's terms, so that a limit can move from an arg's type to a policy. */
function rangeOf(given: Expression, subject: string, bot: CompiledBot): Condition | undefined {
  const value = constantOf(given);
  if (typeof value === 'number') return { subject, operator: '==', value };
  const schema = given.kind === 'arg' ? bot.variables.get(given.variable)?.schema : undefined;
  const tests = BOUNDS.flatMap(([key, operator]) =>
    schema?.[key] === undefined ? [] : { subject, operator, value: schema[key] },
  );
  return tests.length > 0 ? all(tests) : undefined;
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
  const fingerprint = fingerprintOf(address);
  if (address.kind === 'stdio') return { name, address: address.command, fingerprint };
  const { url } = address;
  const host = URL.canParse(url) ? new URL(url).origin : url.replace(/(?<=\}).*/s, '');
  return { name, address: host, fingerprint };
}
