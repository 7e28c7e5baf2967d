import { relative, resolve } from 'node:path';
import { graphOfAgent } from '../../check/graph/of-agent.ts';
import type { Compilation } from '../../compiler/compile.ts';
import type { Span } from '../../diagnostics/diagnostic.ts';
import { redactSource, type Redact } from '../../diagnostics/redact.ts';
import type { Agent, CompiledBot } from '../../program/bot.ts';
import { sourceTextOf, type SourceText } from '../../program/source-text.ts';
import type { RunnableBot } from '../../runtime/compile.ts';
import { highlightYaml } from './highlight.ts';
import { maskFiles, maskQuotations } from './mask.ts';
import type { AgentView, BotView, FileLine } from './view.ts';

/** What was last read from disk, which may be more recent than the bot that runs. */
export type SavedFiles = Pick<Compilation, 'texts' | 'diagnostics'>;

/** `redact` is needed here, before a text is cut into tokens or shortened. */
export function describeBot(
  running: RunnableBot,
  redact: Redact,
  saved: SavedFiles = { texts: running.texts, diagnostics: running.warnings },
): Pick<BotView, 'files' | 'diagnostics' | 'agents'> {
  const { bot } = running;
  const ran = new Map([...running.texts].map(([file, text]) => [resolve(file), text]));
  const masked = maskFiles(saved.texts, redact);
  const wording = wordingOf(running, redact);
  return {
    files: [...masked].map(([file, { written, shown }]) => ({
      name: relative(bot.folder, file),
      lines: highlightYaml(shown),
      isNewerThanBot: ran.get(resolve(file)) !== written,
    })),
    diagnostics: saved.diagnostics.map(({ severity, code, message, remedy, span }) => {
      const words = maskQuotations({ message, remedy, span }, masked.get(span.file));
      return { severity, code, ...words, span: { ...span, ...lineOf(bot, span) } };
    }),
    agents: [...bot.agents.values()].map((agent) => agentOf(bot, agent, wording)),
  };
}

/** The author's words as the source pane has them. */
export function wordingOf({ texts }: RunnableBot, redact: Redact): SourceText {
  const masked = maskFiles(texts, redact);
  return sourceTextOf(new Map([...masked].map(([file, { shown }]) => [file, shown])));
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
