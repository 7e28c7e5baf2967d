import type { Ports } from '../../engine/ports.ts';
import { isLocal } from '../../models/providers.ts';
import type { CompiledBot, KbAgent } from '../../program/bot.ts';
import type { RunnableBot } from '../../runtime/compile.ts';
import { webToolsOf } from '../../tools/sandbox/kind.ts';
import type { TestEnvironment } from '../conversation.ts';
import { TestFault } from '../fault.ts';

/** The same environment, but whatever would reach the network fails the test instead. */
export function withoutNetwork(environment: TestEnvironment): TestEnvironment {
  return {
    ...environment,
    portsFor: async (real, bot) => blockNetwork(await environment.portsFor(real, bot), bot),
  };
}

/** Without the network, and a call that has no stand-in fails the test instead of running. */
export function sealed(environment: TestEnvironment): TestEnvironment {
  const call = (tool: string): never => {
    throw new TestFault(`${tool} has no stand-in.`);
  };
  return {
    ...environment,
    async portsFor(real, bot) {
      const ports = await withoutNetwork(environment).portsFor(real, bot);
      return { ...ports, tools: { ...ports.tools, call } };
    },
  };
}

/** Connecting to an MCP server fills in its tools' signatures, so each test gets its own copies. */
export function withCopiedMcpTools(runnable: RunnableBot): RunnableBot {
  const mcp = runnable.bot.mcp.map((server) => ({
    ...server,
    tools: server.tools.map((listed) => ({ ...listed, tool: { ...listed.tool } })),
  }));
  const tools = new Map(runnable.bot.tools);
  for (const { tool } of mcp.flatMap((server) => server.tools)) tools.set(tool.name, tool);
  return { ...runnable, bot: { ...runnable.bot, mcp, tools } };
}

/** A keyword search of local files is not recorded, so that an edited document shows in the prompt. */
export function isSearchRecorded(agent: KbAgent): boolean {
  const { embedding, reranker } = agent.retrieval;
  return (remotePartOf(agent) ?? embedding ?? reranker) !== undefined;
}

export function remotePartOf({ sources, retrieval: { embedding } }: KbAgent): string | undefined {
  if (sources.some(({ kind }) => kind === 'url')) return 'a source at a URL';
  return embedding && !isLocal(embedding.name) ? embedding.name : undefined;
}

function blockNetwork(ports: Ports, bot: CompiledBot): Ports {
  const served = bot.mcp.flatMap(({ address, tools }) => (address.kind === 'http' ? tools : []));
  const remote = new Set([...webToolsOf(bot), ...served.map(({ tool }) => tool.name)]);
  return {
    ...ports,
    tools: {
      isTrusted: (tool, args) => ports.tools.isTrusted(tool, args),
      call(tool, args, call) {
        if (!remote.has(tool)) return ports.tools.call(tool, args, call);
        throw new TestFault(
          `${tool} needs the network, which this test may not use. Give it a stand-in under "tools", or write "${tool}: real" there.`,
        );
      },
    },
    knowledge: {
      search(agent, query, work) {
        const part = remotePartOf(agent);
        if (part === undefined) return ports.knowledge.search(agent, query, work);
        throw new TestFault(
          `"${agent.name}" searches with ${part}, and this test may not use the network. Give the agent a stand-in under "agents", or record the test with "troupe test --record".`,
        );
      },
    },
  };
}
