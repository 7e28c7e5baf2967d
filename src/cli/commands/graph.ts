import { writeFile } from 'node:fs/promises';
import { dirname, extname, resolve } from 'node:path';
import { checkBot } from '../../check/check.ts';
import type { Graph } from '../../check/graph/graph.ts';
import { toMermaid } from '../../check/graph/mermaid.ts';
import { graphOfAgent } from '../../check/graph/of-agent.ts';
import { graphOfBot } from '../../check/graph/of-bot.ts';
import { toTree } from '../../check/graph/tree.ts';
import { codeOfError } from '../../diagnostics/thrown.ts';
import { BotError, UsageError } from '../../index.ts';
import { sourceTextOf } from '../../program/source-text.ts';
import { named } from '../../runtime/errors.ts';
import { hasColor } from '../../terminal/color.ts';

type GraphFormat = 'tree' | 'mermaid' | 'svg';

export interface GraphFlags {
  agent?: string;
  format?: GraphFormat;
  output?: string;
}

const FORMATS: Partial<Record<string, GraphFormat>> = { '.svg': 'svg', '.mmd': 'mermaid' };

/** Nodes and arrows together. The time to lay them out grows much faster than their number. */
const MAX_PARTS_IN_SVG = 1000;

export async function graph(path: string, flags: GraphFlags): Promise<void> {
  const { agent, output } = flags;
  const { bot, diagnostics, texts } = await checkBot(path);
  if (!bot || diagnostics.some(({ severity }) => severity === 'error')) {
    throw new BotError(diagnostics, texts, bot?.files ?? []);
  }
  if (output !== undefined && bot.files.includes(resolve(output))) {
    throw new UsageError(`${output} is one of the bot's own files. Give --output another name.`);
  }

  const wording = sourceTextOf(texts);
  const drawing = await draw(
    agent === undefined
      ? graphOfBot(bot, wording)
      : graphOfAgent(bot, named(bot.agents, agent, 'an agent'), wording),
    flags.format ?? FORMATS[extname(output ?? '').toLowerCase()] ?? 'tree',
    output === undefined && hasColor(process.stdout),
  );
  if (output === undefined) process.stdout.write(drawing);
  else await save(output, drawing);
}

async function draw(drawn: Graph, format: GraphFormat, color: boolean): Promise<string> {
  switch (format) {
    case 'tree':
      return toTree(drawn, { color });
    case 'mermaid':
      return toMermaid(drawn);
    case 'svg': {
      const parts = drawn.nodes.length + drawn.edges.length;
      if (parts <= MAX_PARTS_IN_SVG) return (await import('../../check/graph/svg.ts')).toSvg(drawn);
      throw new UsageError(
        `This graph has ${parts} boxes and arrows, and an SVG may have ${MAX_PARTS_IN_SVG}. Draw less with --agent, or use --format tree.`,
      );
    }
  }
}

async function save(file: string, drawing: string): Promise<void> {
  try {
    await writeFile(file, drawing);
  } catch (error) {
    const code = codeOfError(error);
    if (code === 'EISDIR')
      throw new UsageError(`${file} is a folder. Give --output a file's name.`);
    if (code === 'ENOENT')
      throw new UsageError(`There is no folder ${dirname(file)}. Make it first.`);
    throw error;
  }
}
