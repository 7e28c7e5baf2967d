import type { Agent, CompiledBot } from '../../program/bot.ts';
import type { Tool } from '../../program/tool.ts';

/**
 * The variables that a tool's directives are likely to set: those whose `agent.arg` is a string in
 * its file. No code is run, so a name that the tool builds is missed. Never base a proof on this.
 */
export function variablesSetByToolsIn(
  bot: CompiledBot,
  texts: ReadonlyMap<string, string>,
): (tool: Tool, caller?: Agent) => string[] {
  const labels = new Map<string, string>(
    [...bot.variables.values()].flatMap(({ key, args }) =>
      args.map(({ agent, name }) => [`${agent}.${name}`, key] as const),
    ),
  );
  const byFile = new Map<string, string[]>();
  return ({ origin, data }, caller) => {
    if (origin.kind !== 'file' || data) return [];
    const { file } = origin.span;
    const source = texts.get(file) ?? '';
    const labelled =
      byFile.get(file) ?? stringsIn(source).flatMap((text) => labels.get(text) ?? []);
    byFile.set(file, labelled);
    // An llm agent's own arg goes by its bare name, which any file may hold by chance.
    if (caller?.type !== 'llm' || !/\b(?:arg|slot_name)\b/.test(source)) return labelled;
    const strings = stringsIn(source);
    const own = caller.args.filter(({ name }) => strings.includes(name));
    return [...labelled, ...own.map(({ variable }) => variable)];
  };
}

/** Tried at every quote, so an apostrophe in a comment can't hide the strings after it. */
function stringsIn(source: string): string[] {
  return Array.from(source.matchAll(/(["'`])(?=([^"'`\n]+)\1)/g), ([, , text = '']) => text);
}
