import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Tools } from '../engine/ports.ts';
import type { CompiledBot } from '../program/bot.ts';
import type { SandboxOptions } from '../tools/sandbox/setting.ts';

interface ClosableTools extends Tools {
  close(): Promise<void>;
}

/** Joins the tools of a bot's MCP servers to its others. */
export async function withServers(
  others: ClosableTools,
  bot: CompiledBot,
  options: SandboxOptions,
): Promise<{ tools: ClosableTools; connect: () => Promise<Diagnostic[]> }> {
  if (bot.mcp.length === 0) return { tools: others, connect: () => Promise.resolve([]) };
  const { Server } = await import('../tools/mcp/server.ts');
  const servers = bot.mcp.map((each) => ({ ...each, server: new Server(each, bot, options) }));
  const served = new Map(
    servers.flatMap(({ server, tools }) =>
      tools.map((listed) => [listed.tool.name, { server, listed }] as const),
    ),
  );
  return {
    connect: async () => (await Promise.all(servers.map(({ server }) => server.open()))).flat(),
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
