import { setMaxListeners } from 'node:events';
import { resolve } from 'node:path';
import { checkBot } from '../check/check.ts';
import type { Ports } from '../engine/ports.ts';
import { createFactFile } from '../knowledge/fact-file.ts';
import { createLibrary } from '../knowledge/library.ts';
import { createEncoders } from '../models/encoders.ts';
import { createModels, describeModel, faultInModelName } from '../models/models.ts';
import { isLocal } from '../models/providers.ts';
import type { BotSource } from '../spec/compile.ts';
import type { Diagnostic } from '../spec/diagnostic.ts';
import { keptPath } from '../tools/data/folder.ts';
import { Toolbox } from '../tools/toolbox.ts';
import { runValidated } from '../tools/validate.ts';
import { Conversation } from './conversation.ts';
import { describeHostTool } from './define-tool.ts';
import { environmentFor } from './environment.ts';
import { BotError, formatAll, UsageError } from './errors.ts';
import { langChainModels } from './langchain-models.ts';
import { withLangChainTools } from './langchain-tools.ts';
import { withServers } from './mcp.ts';
import { openingState } from './opening-state.ts';
import type { BotOptions, ConversationOptions, HostTool } from './options.ts';

/** A loaded bot. It serves any number of conversations. */
export interface Bot {
  readonly name: string;
  readonly folder: string;
  /** Every file that went into it. */
  readonly files: string[];
  /** `provider/name` of its default model, or undefined when it has none. */
  readonly model: string | undefined;
  readonly warnings: Diagnostic[];
  formatWarnings(options?: { color?: boolean }): string;
  conversation(options?: ConversationOptions): Conversation;
  /** Stops its tools' processes, and its conversations' turns and timers. */
  close(): Promise<void>;
}

/** Rejects with a `BotError` that holds every error of the bot. */
export async function loadBot(source: BotSource, options: BotOptions = {}): Promise<Bot> {
  const fault = options.model === undefined ? undefined : faultInModelName(options.model);
  if (fault) throw new UsageError(fault);

  const passed = await withLangChainTools(options.tools ?? {});
  const hostTools = passed.map(([name, tool]): [string, HostTool] => [
    typeof tool === 'function' ? name : (tool.name ?? name),
    typeof tool === 'function' ? { run: tool } : tool,
  ]);
  const {
    bot: compiled,
    diagnostics,
    texts,
  } = await checkBot(source, {
    hostTools: hostTools.map(([name, tool]) => describeHostTool(name, tool)),
    environmentFor: (folder) => environmentFor(folder, options.env ?? process.env),
    hasModel: options.model !== undefined,
  });
  if (!compiled || diagnostics.some(({ severity }) => severity === 'error')) {
    const files = compiled?.files ?? [...texts.keys()].map((file) => resolve(file));
    throw new BotError(diagnostics, texts, files);
  }

  const bot =
    options.model === undefined ? compiled : { ...compiled, model: { name: options.model } };
  const hasFolder = typeof source === 'string' || source.folder !== undefined;
  const env = await environmentFor(hasFolder ? bot.folder : undefined, options.env ?? process.env);
  const sandbox = {
    env,
    sandbox: options.sandbox ?? 'auto',
    dataFolder: options.dataFolder,
    workingFolder: options.workingFolder ?? process.cwd(),
  };
  const callable = new Map(bot.tools);
  const toolbox = new Toolbox(
    { ...bot, tools: callable },
    {
      ...sandbox,
      hostFunctions: new Map(
        hostTools.map(([name, tool]) => [name, (args, call) => runValidated(tool, args, call)]),
      ),
    },
  );
  const { tools, warnings } = await withServers(toolbox, bot, sandbox);
  diagnostics.push(...warnings);
  const encoders = createEncoders(env);
  const ports: Ports = {
    model: createModels(
      env,
      langChainModels({ bot, given: options.models ?? {}, toolbox, callable }),
    ),
    ...(bot.embedding &&
      isLocal(bot.embedding.name) && { embedder: encoders.embedder(bot.embedding) }),
    tools,
    knowledge: createLibrary({
      botFolder: bot.folder,
      indexFolder: keptPath(bot, env, 'index'),
      findDocuments: async (...args) =>
        (await import('../knowledge/sources/find.ts')).findDocuments(...args),
      encoders,
    }),
    facts: createFactFile(() => `${keptPath(bot, env, 'facts')}.jsonl`),
    now: () => Date.now(),
  };
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);

  return {
    name: bot.name,
    folder: bot.folder,
    files: bot.files,
    model: describeModel(bot.model, env),
    warnings: diagnostics,
    formatWarnings: ({ color = false } = {}) => formatAll(diagnostics, texts, color),
    conversation: (given = {}) =>
      new Conversation(
        { bot, ports, trace: given.trace },
        openingState(bot, given),
        closing.signal,
      ),
    close: () => {
      closing.abort();
      return tools.close();
    },
  };
}
