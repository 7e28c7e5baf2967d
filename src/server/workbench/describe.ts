import { basename, relative, resolve } from 'node:path';
import { isError } from '../../check/check.ts';
import { graphOfAgent } from '../../check/graph/of-agent.ts';
import type { Compilation } from '../../compiler/compile.ts';
import { CONFIG_FILE, realPathOf } from '../../compiler/files/includes.ts';
import type { Span } from '../../diagnostics/diagnostic.ts';
import { redactSource } from '../../diagnostics/redact.ts';
import type { Agent, CompiledBot } from '../../program/bot.ts';
import { sourceTextOf, type SourceText } from '../../program/source-text.ts';
import type { RunnableBot } from '../../runtime/compile.ts';
import { highlightYaml } from './highlight.ts';
import { maskSecrets } from './mask.ts';
import type { AgentView, BotView, FileLine, FileView } from './view.ts';

/** What was last read from disk, which may be more recent than the bot that runs. */
export type SavedFiles = Pick<Compilation, 'texts' | 'diagnostics'>;

export function describeBot(
  running: RunnableBot,
  saved: SavedFiles = { texts: running.texts, diagnostics: running.warnings },
): Pick<BotView, 'files' | 'diagnostics' | 'agents'> {
  const { bot } = running;
  const wording = sourceTextOf(running.texts);
  return {
    files: filesOf(running, saved),
    diagnostics: saved.diagnostics.map(({ severity, code, message, remedy, span }) => {
      return { severity, code, message, remedy, span: { ...span, ...lineOf(bot, span) } };
    }),
    agents: [...bot.agents.values()].map((agent) => agentOf(bot, agent, wording)),
  };
}

function filesOf({ bot, texts }: RunnableBot, saved: SavedFiles): FileView[] {
  const ran = new Map([...texts].map(([file, text]) => [resolve(file), text]));
  return [...saved.texts].flatMap(([file, text]) => {
    const isConfig = CONFIG_FILE.test(basename(file));
    const problems = saved.diagnostics.filter(({ span }) => span.file === file);
    const unknownKeys = problems.flatMap(({ code, span }) =>
      code === 'unknown-key' ? span.line : [],
    );
    // A config with an error is not shown, since its secrets can't be found reliably.
    if (!/\.ya?ml$/i.test(realPathOf(file)) || (isConfig && problems.some(isError))) return [];
    const lines = highlightYaml(maskSecrets(text, { isConfig, unknownKeys }));
    return {
      name: relative(bot.folder, file),
      lines,
      isNewerThanBot: ran.get(resolve(file)) !== text,
    };
  });
}

function agentOf(bot: CompiledBot, agent: Agent, wording: SourceText): AgentView {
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

function lineOf({ folder }: CompiledBot, { file, line }: Span): FileLine {
  return { file: relative(folder, file), line };
}
