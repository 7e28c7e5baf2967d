import { isNode, isScalar, visit, type Scalar, type YAMLMap } from 'yaml';
import type { Edit } from '../../check/fixing/edit.ts';
import { readDocuments } from '../../compiler/yaml/documents.ts';
import type { Span } from '../../diagnostics/diagnostic.ts';
import { locatorOf, spanOfAll } from '../../diagnostics/positions.ts';
import { quote } from '../../diagnostics/report.ts';
import type { Agent, CompiledBot } from '../../program/bot.ts';
import type { InstructionOf } from '../../program/instruction.ts';
import type { RunnableBot } from '../../runtime/compile.ts';
import { named, UsageError } from '../../runtime/errors.ts';
import { isReadyMade } from '../coverage/coverage.ts';

/** An llm agent's prompt, or the inference of a tool's inputs. */
export interface TuneTarget {
  kind: 'agent' | 'tool';
  name: string;
}

/** One text that may be rewritten: an agent's `prompt`, or the `infer` of one of its steps. */
export interface PromptSite {
  agent: Agent;
  step?: InstructionOf<'callTool'>;
  value: WrittenValue;
}

type PromptKey = 'prompt' | 'infer';

export function sitesOf({ bot, texts }: RunnableBot, { kind, name }: TuneTarget): PromptSite[] {
  const read = (key: PromptKey, span: Span): WrittenValue => {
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

function missing(key: PromptKey, { file, line }: Span): UsageError {
  const example = key === 'infer' ? '"infer: true"' : 'a "prompt"';
  return new UsageError(
    `${file}:${line}: there is no ${quote(key)} of its own to tune. Write ${example} here, with no YAML anchor or alias.`,
  );
}

function inferringSteps(bot: CompiledBot, tool: string): Required<Omit<PromptSite, 'value'>>[] {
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

/** A YAML value that can be replaced while all around it stays as it is. */
export interface WrittenValue {
  file: string;
  line: number;
  /** Empty for `true`. */
  text: string;
  editFor(text: string): Edit;
}

/** The value of a key in the mapping around a place. Undefined if an anchor lets others share it. */
function valueAt(place: Span, source: string, key: string): WrittenValue | undefined {
  const found = entryAt(source, offsetOf(place, source), key);
  if (!found) return undefined;
  const { scalar, keyStart } = found;
  const [start = 0, rangeEnd = 0] = scalar.range ?? [];
  const written = source.slice(start, rangeEnd).trimEnd();
  const valueEnd = start + written.length;
  const locate = locatorOf(place.file, source);

  const header = /^([|>]\S*)(.*)/.exec(written);
  const after = /^[ \t]+#.*/.exec(source.slice(valueEnd))?.[0] ?? '';
  const comment = header?.[2] ?? after;
  const end = valueEnd + after.length;
  const keyIndent = locate(keyStart, keyStart).column - 1;
  const indent = (header && /\n( +)\S/.exec(written)?.[1]) ?? ' '.repeat(keyIndent + 2);

  return {
    file: place.file,
    line: locate(start, start).line,
    text: typeof scalar.value === 'string' ? scalar.value.trim() : '',
    editFor(text) {
      const lines = text.split('\n').map((line) => line && indent + line);
      const block = [`${header?.[1] === '|' ? '|' : '|-'}${comment}`, ...lines].join('\n');
      // A block scalar is invalid inside braces, and would absorb a deeply indented comment after it.
      const read = entryAt(source.slice(0, start) + block + source.slice(end), keyStart, key);
      const fits = !found.isFlow && String(read?.scalar.value).trimEnd() === text;
      return { span: locate(start, end), text: fits ? block : JSON.stringify(text) + comment };
    },
  };
}

function entryAt(
  source: string,
  offset: number,
  key: string,
): { scalar: Scalar; keyStart: number; isFlow: boolean } | undefined {
  const around: YAMLMap[] = [];
  for (const document of readDocuments(source)) {
    visit(document, {
      Map(_, map) {
        if (map.range && map.range[0] <= offset && offset < map.range[1]) around.push(map);
      },
    });
  }
  const map = around.at(-1);
  const pair = map?.items.find((each) => isScalar(each.key) && each.key.value === key);
  if (!pair || !isNode(pair.key) || !isScalar(pair.value)) return undefined;
  if (pair.value.anchor ?? around.some(({ anchor }) => anchor)) return undefined;
  return { scalar: pair.value, keyStart: pair.key.range?.[0] ?? 0, isFlow: map?.flow === true };
}

function offsetOf({ line, column }: Span, source: string): number {
  return source.split('\n', line - 1).reduce((sum, each) => sum + each.length + 1, column - 1);
}
