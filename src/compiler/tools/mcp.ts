import type { Span } from '../../diagnostics/diagnostic.ts';
import { quote, type Report } from '../../diagnostics/report.ts';
import type { Allow } from '../../program/settings.ts';
import type { McpAddress, McpServer, Tool } from '../../program/tool.ts';
import { expandEnvIn } from '../settings/environment.ts';
import {
  entriesOf,
  field,
  namedItemsOf,
  stringsByKey,
  stringsOf,
  textOf,
  type MappingEntry,
  type Node,
} from '../yaml/node.ts';
import type { ToolScope } from './toolbox.ts';

/** Reads `mcp`, and adds the listed tools to the toolbox. They take any arguments for now. */
export function readServers(
  node: Node | undefined,
  allow: Allow,
  toolbox: ToolScope,
  report: Report,
): McpServer[] {
  return entriesOf(node).flatMap((entry) => {
    delete toolbox.absent;
    const tools = addTools(entry.value, toolbox, report);
    const [address] = addressOf(entry, report);
    reportUnallowed(entry, allow, report);
    return address ? [{ name: entry.key.text, span: entry.key.span, address, tools }] : [];
  });
}

function addTools(server: Node, { tools }: ToolScope, report: Report): McpServer['tools'] {
  return namedItemsOf(field(server, 'tools')).flatMap(({ name: { text: name, span }, options }) => {
    const remote = textOf(options)?.text ?? name;
    if (tools.has(name)) {
      report.error({
        code: 'duplicate-tool',
        message: `there is already a tool ${quote(name)}`,
        span,
        remedy: `give this one a name of your own: "- other_name: ${remote}"`,
      });
      return [];
    }
    const origin = { kind: 'mcp' } as const;
    const tool: Tool = { name, description: '', parameters: [], takesMore: true, origin };
    tools.set(name, tool);
    return [{ tool, remote, span }];
  });
}

/** Empty when there is an error. */
function addressOf({ key, value }: MappingEntry, report: Report): McpAddress[] {
  if (value.kind !== 'mapping') return [];
  const refuse = (fault: string, span: Span, remedy: string): [] => {
    const message = `the MCP server ${quote(key.text)} ${fault}`;
    report.error({ code: 'bad-mcp-server', message, span, remedy });
    return [];
  };
  const [command, url] = ['command', 'url'].map((name) => textOf(field(value, name)));
  const [stray] = (url ? ['command', 'args', 'env'] : ['headers']).flatMap(
    (name) => value.entries.get(name)?.key ?? [],
  );
  const either = 'write "command" with its "args" and "env", or else "url" with its "headers"';
  if (stray && (url ?? command)) {
    return refuse(
      `has both ${quote(stray.text)} and "${url ? 'url' : 'command'}"`,
      stray.span,
      either,
    );
  }
  if (command) {
    const args = stringsOf(field(value, 'args'));
    return [{ kind: 'stdio', command: command.text, args, env: stringsByKey(field(value, 'env')) }];
  }
  if (!url) return refuse('has no "command" and no "url"', key.span, either);
  if (!/^(?:https?:\/\/\S|\$\{)/i.test(url.text)) {
    return refuse('has a "url" that is not HTTP', url.span, 'begin it with https:// or http://');
  }
  return [{ kind: 'http', url: url.text, headers: stringsByKey(field(value, 'headers')) }];
}

function reportUnallowed({ key, value }: MappingEntry, allow: Allow, report: Report): void {
  const refuse = (need: string, span: Span, line: string): void =>
    report.error({
      code: 'mcp-not-allowed',
      message: `the MCP server ${quote(key.text)} needs ${need}, which the bot does not allow`,
      span,
      remedy: `add "${line}" under "allow"`,
    });
  const url = field(value, 'url');
  if (url && !allow.net) refuse('the network', url.span, 'net: true');
  for (const { name, span } of expandEnvIn(value, {}).references) {
    if (!allow.env.includes(name)) refuse(`the variable ${name}`, span, `env: [${name}]`);
  }
}
