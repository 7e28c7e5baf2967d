import type { Tools } from '../engine/ports.ts';
import type { CompiledBot } from '../spec/bot.ts';
import type { Diagnostic } from '../spec/diagnostic.ts';
import type { SandboxOptions } from '../tools/sandbox/setting.ts';

interface ClosableTools extends Tools {
  close(): Promise<void>;
}

/** Connects to a bot's MCP servers, and joins their tools to its others. */
export async function withServers(
  others: ClosableTools,
  bot: CompiledBot,
  options: SandboxOptions,
): Promise<{ tools: ClosableTools; warnings: Diagnostic[] }> {
  if (bot.mcp.length === 0) return { tools: others, warnings: [] };
  const { Server } = await import('../tools/mcp/server.ts');
  const servers = bot.mcp.map((each) => ({ ...each, server: new Server(each, bot, options) }));
  const served = new Map(
    servers.flatMap(({ server, tools }) =>
      tools.map((listed) => [listed.tool.name, { server, listed }] as const),
    ),
  );
  const warnings = await Promise.all(servers.map(({ server }) => server.open()));
  return {
    warnings: warnings.flat(),
    tools: {
      call(name, args, call) {
        const found = served.get(name);
        return found ? found.server.call(found.listed, args, call) : others.call(name, args, call);
      },
      isTrusted: (name, args) => others.isTrusted(name, args),
      async close() {
        await Promise.all([others.close(), ...servers.map(({ server }) => server.close())]);
      },
    },
  };
}
