import { join, relative } from 'node:path';
import { listed } from '../../diagnostics/report.ts';
import { UsageError } from '../../index.ts';
import { isTestFile } from '../../system/test-files.ts';
import { printableJson } from '../../terminal/printable.ts';
import { isSimulated, saveFindings } from '../../testing/simulate/save.ts';
import { simulate as run } from '../../testing/simulate/simulate.ts';
import { MANNERS, stockManner } from '../../testing/simulate/user.ts';
import { loadSuite } from '../../testing/suite.ts';
import { EXIT } from '../exit.ts';
import { optionsOf, type BotFlags } from '../load.ts';
import { showProgress } from '../print.ts';
import { reportOf, textOf, type Price } from '../simulate/report.ts';

export interface SimulateFlags extends BotFlags {
  seed: number;
  runs?: number;
  maxTurns: number;
  maxCalls: number;
  userModel?: string;
  live?: boolean;
  hostile?: boolean;
  realTools?: boolean;
  goal?: string[];
  manner?: string;
  price?: string;
  userPrice?: string;
  output?: string;
}

export async function simulate(
  path: string,
  flags: SimulateFlags,
  signal: AbortSignal,
): Promise<void> {
  checkUsage(flags);
  const prices = { bot: priceOf(flags.price), user: priceOf(flags.userPrice ?? flags.price) };
  const { runnable, files, texts } = await loadSuite(path, optionsOf(flags));
  const guides = files.filter(({ file }) => !isSimulated(texts.get(file) ?? ''));
  const { live = false, realTools = false, goal: goals = [] } = flags;
  const onProgress = (done: number, total: number): void =>
    showProgress({ type: 'progress', task: 'Simulating', done, total });
  const options = { ...flags, live, realTools, goals, onProgress };
  const simulation = await run(runnable, guides, options, signal);

  const { findings } = simulation;
  const output = flags.output ?? relative('.', join(runnable.bot.folder, 'simulated.test.yml'));
  const file = findings.length > 0 ? await saveFindings(findings, runnable.bot, output) : undefined;
  const report = reportOf(simulation, prices, file);
  process.stdout.write(flags.json ? `${printableJson(report)}\n` : textOf(report));
  if (findings.length > 0) process.exitCode = EXIT.fault;
}

function checkUsage({ userModel, goal, manner, model, live, output }: SimulateFlags): void {
  if (model !== undefined && !live)
    throw new UsageError('--model needs --live. Without it the bot has no model.');
  if (output !== undefined && !isTestFile(output))
    throw new UsageError('--output must end in .test.yml.');
  if (goal?.some((text) => text.trim() === ''))
    throw new UsageError('--goal is empty. Say what the user wants.');
  if (userModel !== undefined) return;
  if (goal) throw new UsageError("--goal needs --user-model. The walker can't read a goal.");
  if (manner !== undefined && !stockManner(manner)) {
    throw new UsageError(
      `The walker's --manner is ${listed(MANNERS, 'or')}. A description needs --user-model.`,
    );
  }
}

function priceOf(text: string | undefined): Price | undefined {
  if (text === undefined) return undefined;
  const [, input, output] = /^(\d*\.?\d+), ?(\d*\.?\d+)$/.exec(text) ?? [];
  if (input === undefined || output === undefined) {
    throw new UsageError(
      `"${text}" is no price. Give that of a million tokens in and out, as in 0.4,1.6.`,
    );
  }
  return { input: Number(input), output: Number(output) };
}
