import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, parse, resolve } from 'node:path';
import { isError } from '../../check/check.ts';
import type { RunnableBot } from '../../runtime/compile.ts';
import type { Agent } from '../../spec/bot.ts';
import { compileBot, type Compilation } from '../../spec/compile.ts';
import type { Change } from './patch.ts';

/** The bot with its prompts as the changed files compile, or else the error that they bring. */
export async function draftOf(
  runnable: RunnableBot,
  changes: Change[],
): Promise<RunnableBot | string> {
  // A copy lacks the bot's documents, so it may have errors that are not the changes' fault.
  const known = (await compileCopy(runnable, [])).diagnostics.filter(isError);
  const { bot, diagnostics } = await compileCopy(runnable, changes);
  const error = diagnostics.find(
    (each) => isError(each) && !known.some(({ code }) => code === each.code),
  );
  if (error ?? !bot) return error?.message ?? 'the bot does not compile';
  const agents = [...runnable.bot.agents].map(([name, agent]): [string, Agent] => [
    name,
    withPromptsOf(bot.agents.get(name) ?? agent, agent),
  ]);
  return { ...runnable, bot: { ...runnable.bot, agents: new Map(agents) } };
}

async function compileCopy({ bot, texts }: RunnableBot, changes: Change[]): Promise<Compilation> {
  const scratch = await mkdtemp(join(tmpdir(), 'troupe-tune-'));
  const copyOf = (path: string): string => join(scratch, path.slice(parse(path).root.length));
  try {
    for (const [file, text] of texts) {
      const path = resolve(file);
      await mkdir(dirname(copyOf(path)), { recursive: true });
      await writeFile(copyOf(path), changes.find((each) => each.path === path)?.after ?? text);
    }
    const compilation = await compileBot(copyOf(bot.files[0] ?? ''), { hasModel: true });
    const unread = changes.find(({ path }) => !compilation.bot?.files.includes(copyOf(path)));
    if (compilation.bot && unread) {
      throw new Error(
        `${unread.path} can't be tuned from this bot. Copy it into the bot's folder, and include it by a relative path.`,
      );
    }
    return compilation;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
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
