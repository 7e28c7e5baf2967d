import { accessSync, constants, existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { kindOf } from '../../compiler/files/project.ts';
import { UsageError } from '../../index.ts';
import { printable } from '../../terminal/printable.ts';
import { loadSuite } from '../../testing/suite.ts';
import { describeAttempt, describeTuning } from '../../testing/tune/report.ts';
import type { TuneTarget } from '../../testing/tune/target.ts';
import { tuneBot } from '../../testing/tune/tune.ts';
import { optionsOf, type BotFlags } from '../load.ts';

export interface TuneFlags extends Pick<BotFlags, 'model' | 'sandbox'> {
  agent?: string;
  tool?: string;
  teacher?: string;
  budget: number;
  seed: number;
  output?: string;
}

export async function tune(path: string, flags: TuneFlags, signal: AbortSignal): Promise<void> {
  const target = targetOf(flags);
  const output = flags.output ?? `${target.name.replace(/[^\p{L}\p{N}_]+/gu, '-')}.tune.patch`;
  checkOutput(output);
  const tuning = await tuneBot(await loadSuite(path, optionsOf(flags)), {
    ...flags,
    target,
    signal,
    onSplit: ({ training, heldOut }) =>
      print(`Tuning ${target.name} on ${training.length} tests, with ${heldOut.length} held out.`),
    onAttempt: (attempt) => print(describeAttempt(attempt)),
  });
  print(`\n${describeTuning(tuning)}\nModel calls: ${tuning.calls} of ${flags.budget}.`);

  if (tuning.kind !== 'scored') return;
  if (!tuning.patch) {
    print('The held-out score is no better, so nothing is written.');
    return;
  }
  const { text, root } = tuning.patch;
  await writeFileAtomic(output, text);
  const command =
    root === resolve()
      ? `git apply ${shellWord(output)}`
      : `git -C ${shellWord(root)} apply ${shellWord(resolve(output))}`;
  print(`Wrote ${output}. Review it, and then: ${command}`);
}

function targetOf({ agent, tool }: TuneFlags): TuneTarget {
  if (agent !== undefined) return { kind: 'agent', name: agent };
  if (tool !== undefined) return { kind: 'tool', name: tool };
  throw new UsageError('Say what to tune, with --agent NAME or --tool NAME.');
}

/** Before any call is paid for. */
function checkOutput(file: string): void {
  if (existsSync(resolve(file)))
    throw new UsageError(`${file} is there already. Remove it, or give --output another name.`);
  const folder = dirname(file);
  if (kindOf(folder) !== 'folder')
    throw new UsageError(`There is no folder ${folder}. Make it first.`);
  try {
    accessSync(folder, constants.W_OK);
  } catch {
    throw new UsageError(`${file} can't be written. Give --output a file in another folder.`);
  }
}

function shellWord(text: string): string {
  return /^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}
