import { resolve } from 'node:path';
import { checkBot } from '../check/check.ts';
import type { BotSource } from '../compiler/compile.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { modelNameError } from '../models/models.ts';
import type { CompiledBot } from '../program/bot.ts';
import type { Environment } from '../program/settings.ts';
import { describeHostTool } from './define-tool.ts';
import { environmentFor } from './environment.ts';
import { BotError, UsageError } from './errors.ts';
import { withLangChainTools } from './langchain.ts';
import type { BotOptions, HostTool } from './options.ts';

/** A bot without errors, and what is needed to open its ports. None of its code has run. */
export interface RunnableBot {
  bot: CompiledBot;
  warnings: Diagnostic[];
  /** The text of each file that was read, by `Span.file`. */
  texts: ReadonlyMap<string, string>;
  env: Environment;
  hostTools: [name: string, tool: HostTool][];
  options: BotOptions;
  /** A newer version of it has the same data folder. */
  isEarlier?: boolean;
}

/** Rejects with a `BotError` that holds every error of the bot. */
export async function compileToRun(source: BotSource, options: BotOptions): Promise<RunnableBot> {
  const fault = options.model === undefined ? undefined : modelNameError(options.model);
  if (fault) throw new UsageError(fault);
  const { toolProcesses = 1 } = options;
  if (!Number.isInteger(toolProcesses) || toolProcesses < 1) {
    throw new UsageError('`toolProcesses` must be a whole number, 1 or more.');
  }

  const passed = await withLangChainTools(options.tools ?? {});
  const hostTools = passed.map(([name, tool]): [string, HostTool] => [
    typeof tool === 'function' ? name : (tool.name ?? name),
    typeof tool === 'function' ? { run: tool } : tool,
  ]);
  let env: Environment = {};
  const { bot, diagnostics, texts } = await checkBot(source, {
    hostTools: hostTools.map(([name, tool]) => describeHostTool(name, tool)),
    environmentFor: async (folder) =>
      (env = await environmentFor(folder, options.env ?? process.env)),
    hasModel: options.model !== undefined,
  });
  if (!bot || diagnostics.some(({ severity }) => severity === 'error')) {
    const files = bot?.files ?? [...texts.keys()].map((file) => resolve(file));
    throw new BotError(diagnostics, texts, files);
  }
  return {
    bot: options.model === undefined ? bot : { ...bot, model: { name: options.model } },
    warnings: diagnostics,
    texts,
    env,
    hostTools,
    options,
  };
}
