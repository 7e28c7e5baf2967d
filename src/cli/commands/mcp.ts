import { Console } from 'node:console';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import {
  CallToolRequestSchema,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
} from '@modelcontextprotocol/sdk/types.js';
import { compileBot } from '../../compiler/compile.ts';
import { UsageError, type Bot } from '../../index.ts';
import { isJsonObject, parseJson } from '../../json/json.ts';
import { escapeInvisible } from '../../terminal/printable.ts';
import { loaderOf, printWarnings, type BotFlags } from '../load.ts';
import { Desk } from '../mcp/desk.ts';
import type { AskUser } from '../mcp/exchange.ts';
import { offersOf, type Offer } from '../mcp/offers.ts';
import { version } from '../version.ts';

const LONGEST_WAIT_FOR_USER_MS = 10 * 60 * 1000;

type Server = McpServer['server'];

/** Serves a bot over stdio until the client leaves. */
export async function mcp(path: string, flags: BotFlags, signal: AbortSignal): Promise<void> {
  // A library's logging would corrupt the protocol.
  globalThis.console = new Console(process.stderr);
  const bot = await loaderOf(path, flags)();
  try {
    printWarnings(bot);
    const { bot: compiled } = await compileBot(path);
    const server = serverOf(bot, compiled ? offersOf(compiled) : []);
    const left = new Promise<void>((resolve) => {
      server.onclose = resolve;
      process.stdin.once('end', resolve);
      signal.addEventListener('abort', () => resolve());
    });
    await server.connect(new StdioServerTransport());
    if (!signal.aborted) await left;
    await server.close();
  } finally {
    await bot.close();
  }
}

function serverOf(bot: Bot, offers: Offer[]): Server {
  const desk = new Desk(bot);
  const identity = { name: bot.name, version: version() };
  const { server } = new McpServer(identity, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: offers.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })),
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal }) => {
    const offer = offers.find(({ name }) => name === params.name);
    if (!offer) throw new McpError(ErrorCode.InvalidParams, `There is no tool "${params.name}".`);
    const given = parseJson(JSON.stringify(params.arguments ?? {}));
    try {
      const askUser = elicitation(server, signal);
      return await desk.answer(offer, isJsonObject(given) ? given : {}, { askUser, signal });
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      return { content: [{ type: 'text', text: error.message }], isError: true };
    }
  });
  return server;
}

function elicitation(server: Server, signal: AbortSignal): AskUser {
  return async (question) => {
    const confirm = { type: 'boolean', title: 'Yes, go ahead', default: false } as const;
    try {
      const { action, content } = await server.elicitInput(
        {
          message: escapeInvisible(question),
          requestedSchema: { type: 'object', properties: { confirm }, required: ['confirm'] },
        },
        { signal, timeout: LONGEST_WAIT_FOR_USER_MS },
      );
      return action === 'accept' && content?.confirm === true ? 'yes' : 'no';
    } catch {
      // The client has no elicitation, or no answer came.
      return 'unreachable';
    }
  };
}
