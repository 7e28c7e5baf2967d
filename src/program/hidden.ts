import { memo } from '../collections.ts';
import { agentBehind, type CompiledBot, type LlmAgent, type Use, type Variable } from './bot.ts';
import type { Argument } from './instruction.ts';
import { sessionParametersOf } from './trust.ts';

/* What a bot keeps from its models and its store. */

/** Stands for a message that the bot has not read, and so could not mask. */
export const UNREAD = '…';

/** The arguments that an llm agent's model can't give: those of `args`, and its own sensitive args. */
export function fixedArgumentsOf(bot: CompiledBot, agent: LlmAgent, use: Use): Argument[] {
  const { args: written = [], span } = use;
  const implied = agent.args.flatMap(({ name, variable }): Argument[] => {
    const isTaken = bot.tools.get(use.tool)?.parameters.some((each) => each.name === name);
    const isWritten = written.some((each) => each.name === name);
    if (!isTaken || isWritten || !isSensitive(bot, variable)) return [];
    return [{ name, value: { kind: 'arg', variable, span }, span, implied: true }];
  });
  return [...written, ...implied];
}

export const sensitiveVariablesOf = memo(({ variables }: CompiledBot): Variable[] =>
  [...variables.values()].filter((variable) => variable.isSensitive),
);

/** Whether a user's message may hold what must not be stored as it is. */
export function hidesInput(bot: CompiledBot): boolean {
  const reasons =
    bot.redact.length + bot.guardrails.input.length + sensitiveVariablesOf(bot).length;
  return reasons > 0 || bot.hadSecrets === true;
}

/** The parameters of a tool that an llm agent's model is not shown, and can't give. */
export function hiddenParametersOf(bot: CompiledBot, agent: LlmAgent, use: Use): string[] {
  const tool = bot.tools.get(use.tool);
  if (!tool) return [];
  const calleeArgs = agentBehind(bot, tool)?.args ?? [];
  return [
    ...sessionParametersOf(bot, tool),
    ...fixedArgumentsOf(bot, agent, use).map(({ name }) => name),
    ...calleeArgs.flatMap(({ name, variable }) => (isSensitive(bot, variable) ? name : [])),
  ];
}

export function isSensitive({ variables }: CompiledBot, variable: string): boolean {
  return variables.get(variable)?.isSensitive === true;
}
