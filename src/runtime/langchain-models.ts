import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { relative } from 'node:path';
import type { Model, Tools } from '../engine/ports.ts';
import { own } from '../json/json.ts';
import { langChainModel, type Invoke } from '../models/langchain/model.ts';
import type { CompiledBot } from '../program/bot.ts';
import type { Tool } from '../program/tool.ts';
import { askRunnable, MODEL_PREFIX, type Runnable } from '../tools/hosts/langchain.ts';

interface ModelSources {
  bot: CompiledBot;
  /** The host program's models, by name. */
  given: Record<string, Runnable>;
  toolbox: Tools;
  /** What the toolbox can call. A model from a tools file is added on its first call. */
  callable: Map<string, Tool>;
}

/** The model for `langchain/NAME`: the host's of that name, or else an export of a tools file. */
export function langChainModels(sources: ModelSources): (label: string) => Model | undefined {
  return (label) => {
    if (!label.startsWith(MODEL_PREFIX)) return undefined;
    const given = own(sources.given, label.slice(MODEL_PREFIX.length));
    if (!given) return langChainModel(label, inSandbox(label, sources));
    return langChainModel(label, (input, call) => askRunnable(given, input, call));
  };
}

function inSandbox(label: string, { bot, toolbox, callable }: ModelSources): Invoke {
  return async (input, { signal, warn }) => {
    if (!callable.has(label)) callable.set(label, await findExport(bot, label));
    const outcome = await toolbox.call(label, input, {
      idempotencyKey: randomUUID(),
      signal,
      warn,
    });
    if (!outcome.ok) throw new Error(outcome.error);
    return outcome.value;
  };
}

async function findExport({ files, folder }: CompiledBot, label: string): Promise<Tool> {
  const name = label.slice(MODEL_PREFIX.length);
  const { placeOfExport } = await import('../signatures/javascript/langchain.ts');
  for (const path of files.filter((file) => /\.[cm]?[jt]s$/.test(file))) {
    const text = await readFile(path, 'utf8');
    const span = placeOfExport({ path, shown: relative(folder, path), text }, name);
    if (!span) continue;
    const origin = { kind: 'file', language: 'javascript', path, span, takes: 'object' } as const;
    return { name: label, description: '', parameters: [], takesMore: true, origin };
  }
  throw new Error(
    `no tools file exports "${name}". Export a chat model of that name, or pass one in "models".`,
  );
}
