import { basename, relative, resolve } from 'node:path';
import { isError } from '../../check/check.ts';
import { graphOfAgent } from '../../check/graph/of-agent.ts';
import { wordingIn, type Wording } from '../../check/graph/wording.ts';
import type { Compilation } from '../../compiler/compile.ts';
import { CONFIG_FILE, realPathOf } from '../../compiler/files/includes.ts';
import type { Span } from '../../diagnostics/diagnostic.ts';
import { redactSource } from '../../diagnostics/redact.ts';
import type { Agent, CompiledBot } from '../../program/bot.ts';
import type { RunnableBot } from '../../runtime/compile.ts';
import { colouredLines } from './colours.ts';
import { masked } from './mask.ts';
import type { AgentView, BotView, FileView, Line } from './view.ts';

/** What was last read from disk, which may be more recent than the bot that runs. */
export type Saved = Pick<Compilation, 'texts' | 'diagnostics'>;

export function describe(
  running: RunnableBot,
  saved: Saved = { texts: running.texts, diagnostics: running.warnings },
): Pick<BotView, 'files' | 'diagnostics' | 'agents'> {
  const { bot } = running;
  const wording = wordingIn(running.texts);
  return {
    files: filesOf(running, saved),
    diagnostics: saved.diagnostics.map(({ severity, code, message, remedy, span }) => {
      return { severity, code, message, remedy, span: { ...span, ...lineOf(bot, span) } };
    }),
    agents: [...bot.agents.values()].map((agent) => agentOf(bot, agent, wording)),
  };
}

function filesOf({ bot, texts }: RunnableBot, saved: Saved): FileView[] {
  const ran = new Map([...texts].map(([file, text]) => [resolve(file), text]));
  return [...saved.texts].flatMap(([file, text]) => {
    const isConfig = CONFIG_FILE.test(basename(file));
    const faults = saved.diagnostics.filter(({ span }) => span.file === file);
    const unknownKeys = faults.flatMap(({ code, span }) =>
      code === 'unknown-key' ? span.line : [],
    );
    // In a config that has an error, there is no telling which of the values is a key.
    if (!/\.ya?ml$/i.test(realPathOf(file)) || (isConfig && faults.some(isError))) return [];
    const lines = colouredLines(masked(text, { isConfig, unknownKeys }));
    return { name: relative(bot.folder, file), lines, isAhead: ran.get(resolve(file)) !== text };
  });
}

function agentOf(bot: CompiledBot, agent: Agent, wording: Wording): AgentView {
  const { nodes } = graphOfAgent(bot, agent, wording);
  const boxes = new Map(nodes.map((node) => [node.instruction, node]));
  const steps = agent.program.flatMap(({ id, span }) => {
    const box = boxes.get(id);
    return box
      ? { id, caption: box.caption, text: redactSource(box.text), ...lineOf(bot, span) }
      : [];
  });
  return { name: agent.name, steps, ...lineOf(bot, agent.span) };
}

function lineOf({ folder }: CompiledBot, { file, line }: Span): Line {
  return { file: relative(folder, file), line };
}
