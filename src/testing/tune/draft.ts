import { resolve } from 'node:path';
import { isError } from '../../check/check.ts';
import { compileBot } from '../../compiler/compile.ts';
import type { Agent } from '../../program/bot.ts';
import type { RunnableBot } from '../../runtime/compile.ts';
import { tidy } from '../../system/decode.ts';
import type { Change } from './patch.ts';

/** The bot with its prompts as the changed files compile, or else the error that they bring. */
export async function draftOf(
  runnable: RunnableBot,
  changes: Change[],
): Promise<RunnableBot | string> {
  const texts = new Map(runnable.texts);
  for (const file of texts.keys()) {
    const change = changes.find(({ path }) => path === resolve(file));
    if (change) texts.set(file, tidy(change.after));
  }
  const [entry = ''] = texts.keys();
  const { bot, diagnostics } = await compileBot(entry, { texts, hasModel: true });
  const error = diagnostics.find(isError);
  if (error ?? !bot) return error?.message ?? 'the bot does not compile';
  const agents = [...runnable.bot.agents].map(([name, agent]): [string, Agent] => [
    name,
    withPromptsOf(bot.agents.get(name) ?? agent, agent),
  ]);
  return { ...runnable, bot: { ...runnable.bot, agents: new Map(agents) } };
}

function withPromptsOf(draft: Agent, agent: Agent): Agent {
  const program = agent.program.map((step) => {
    const drafted = draft.program.find(({ id }) => id === step.id);
    const purpose = drafted?.op === 'callTool' ? drafted.infer?.purpose : undefined;
    return step.op === 'callTool' && purpose
      ? { ...step, infer: { ...step.infer, purpose } }
      : step;
  });
  return agent.type === 'llm' && draft.type === 'llm'
    ? { ...agent, program, prompt: draft.prompt }
    : { ...agent, program };
}
