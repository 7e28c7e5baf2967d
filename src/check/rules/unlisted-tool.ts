import { quote } from '../../diagnostics/report.ts';
import type { LlmAgent } from '../../program/bot.ts';
import { calleesOf } from '../../program/effects.ts';
import type { Rule } from '../rule.ts';

/** A slot, whose names are the compiler's to check, or else a word. */
const WORD = /\$\{[^{}]*\}|\{\{[^{}]*\}\}|[\p{L}\p{N}_]+/gu;
const LOOKS_LIKE_CODE = /_|\p{Ll}\p{Lu}/u;
const FORBIDS =
  /\b(?:never|(?:do|must|should|can) ?not|don['’]t|can['’]t|without) (?:ever )?(?:call|use|using|run|invok|have)\w*(?: [\w-]+){0,3} ["“'`]?$/i;
/** How much of the text on each side of a word is read for its sense. */
const CONTEXT = 60;

/** A prompt that tells the model of a tool which the agent is not given. */
export const unlistedTool: Rule = {
  // A misspelt entry is left out of `uses`, and has its own error.
  needsWholeBot: true,
  check({ agents, tools }, report) {
    for (const agent of agents.values()) {
      if (agent.type !== 'llm' || !agent.writtenPrompt) continue;
      const { text, spanOf } = agent.writtenPrompt;
      const settled = expectedNames(agent);
      for (const { 0: name, index } of text.matchAll(WORD)) {
        if (!tools.has(name) || settled.has(name)) continue;
        const end = index + name.length;
        const before = text.slice(Math.max(0, index - CONTEXT), index).replace(/\s+/g, ' ');
        const isTelling = LOOKS_LIKE_CODE.test(name) && !agents.has(name);
        if (!isTelling && !isMarkedAsTool(before, text.slice(end, end + CONTEXT))) continue;
        if (FORBIDS.test(before)) continue;
        settled.add(name);
        report.warning({
          code: 'unlisted-tool',
          message: `the prompt names the tool ${quote(name)}, which ${quote(agent.name)} can't call`,
          span: spanOf(index, end),
          remedy: `add ${quote(name)} to its "uses"`,
        });
      }
    }
  },
};

/** What a prompt has good reason to name: its tools, its args, and what its steps have called. */
function expectedNames({ uses, args, program }: LlmAgent): Set<string> {
  return new Set([
    ...uses.map(({ tool }) => tool),
    ...args.map(({ name }) => name),
    ...calleesOf(program, 'tool'),
  ]);
}

/** Tells "the search tool", `search` and search() from "search the shelves". */
function isMarkedAsTool(before: string, after: string): boolean {
  return (
    /(?:`|\b(?:the|call|use) (?:tool|function) ["“']?|\b(?:call|invoke|use|run) ["“'])$/i.test(
      before,
    ) || /^(?:\((?!e?s\))|["”']? (?:tool|function)\b)/i.test(after)
  );
}
