import type { Span } from '../../diagnostics/diagnostic.ts';
import { spanOfAll } from '../../diagnostics/positions.ts';
import { quote } from '../../diagnostics/report.ts';
import type { Agent, CompiledBot } from '../../program/bot.ts';
import type { InstructionOf } from '../../program/instruction.ts';
import type { RunnableBot } from '../../runtime/compile.ts';
import { UsageError } from '../../runtime/errors.ts';
import { named } from '../../runtime/named.ts';
import { isReadyMade } from '../coverage/points.ts';
import { valueAt, type WrittenValue } from './value.ts';

/** An llm agent's prompt, or the inference of a tool's inputs. */
export interface Target {
  kind: 'agent' | 'tool';
  name: string;
}

/** One text that may be rewritten: an agent's `prompt`, or the `infer` of one of its steps. */
export interface Site {
  agent: Agent;
  step?: InstructionOf<'callTool'>;
  value: WrittenValue;
}

type Key = 'prompt' | 'infer';

export function sitesOf({ bot, texts }: RunnableBot, { kind, name }: Target): Site[] {
  const read = (key: Key, span: Span): WrittenValue => {
    if (isReadyMade(span)) {
      throw new UsageError(
        `${span.file} is Troupe's own. Copy it into the bot's folder, and include it by a relative path.`,
      );
    }
    const value = valueAt(span, texts.get(span.file) ?? '', key);
    if (!value) throw missing(key, span);
    return value;
  };
  if (kind === 'tool') {
    return inferringSteps(bot, name).map((each) => ({
      ...each,
      value: read('infer', each.step.span),
    }));
  }
  const agent = named(bot.agents, name, 'an agent');
  if (agent.type !== 'llm') {
    throw new UsageError(
      `${quote(name)} has no prompt, since it is not an llm agent. Name one that is, or a tool with --tool.`,
    );
  }
  if (!agent.writtenPrompt) throw missing('prompt', agent.span);
  return [{ agent, value: read('prompt', spanOfAll(agent.writtenPrompt)) }];
}

function missing(key: Key, { file, line }: Span): UsageError {
  const example = key === 'infer' ? '"infer: true"' : 'a "prompt"';
  return new UsageError(
    `${file}:${line}: there is no ${quote(key)} of its own to tune. Write ${example} here, with no YAML anchor or alias.`,
  );
}

function inferringSteps(bot: CompiledBot, tool: string): Required<Omit<Site, 'value'>>[] {
  named(bot.tools, tool, 'a tool');
  const steps = [...bot.agents.values()].flatMap((agent) =>
    agent.program.flatMap((step) =>
      step.op === 'callTool' && step.tool === tool && step.infer ? [{ agent, step }] : [],
    ),
  );
  if (steps.length > 0) return steps;
  throw new UsageError(
    `No step infers the arguments of ${quote(tool)}. Add "infer: true" to a call of it, or tune the llm agent that uses it with --agent.`,
  );
}
