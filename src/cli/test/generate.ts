import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { entriesIn } from '../../compiler/files/entry.ts';
import { UsageError } from '../../index.ts';
import type { RunnableBot } from '../../runtime/compile.ts';
import { decode } from '../../system/decode.ts';
import { isTestFile } from '../../system/test-files.ts';
import { printableLine } from '../../terminal/printable.ts';
import { writeTests } from '../../testing/format/write.ts';
import { kindOf } from '../../testing/coverage/coverage.ts';
import { generate, type Generated } from '../../testing/generate/generate.ts';

const HEADING = 'Written by "troupe test --generate", which replaces it only while it is unedited.';
const SEAL = /^# generated 1 ([\da-f]{16})\n/m;

/** Writes tests that cover a bot's routes and branches, and says which it couldn't reach. */
export async function generateFor(
  runnable: RunnableBot,
  { output }: { output?: string },
  signal: AbortSignal,
): Promise<void> {
  const { folder, files } = runnable.bot;
  const entry = basename(files[0] ?? '');
  const isShared = entriesIn(folder).length > 1;
  const usual = `${isShared ? entry.replace(/ya?ml$/, '') : ''}generated.test.yml`;
  const path = output ?? relative('', join(folder, usual));
  if (!isTestFile(path)) {
    throw new UsageError(`${path} would not be read as tests. End its name with ".test.yml".`);
  }
  refuseToLose(path);

  const generated = await generate(runnable, signal);
  const { length } = generated.tests;
  if (length > 0) {
    const bot = relative(dirname(resolve(path)), join(folder, entry));
    const tests = writeTests(generated.tests, HEADING);
    refuseToLose(path);
    await save(path, isShared ? `${tests}bot: ${JSON.stringify(bot)}\n` : tests);
  }
  const outcome =
    length > 0
      ? `Wrote ${length} ${length === 1 ? 'test' : 'tests'} to ${path}.`
      : `Wrote nothing for ${runnable.bot.name}: it has no flow or route that runs without a model.`;
  process.stdout.write(`${[outcome, ...reportOf(generated)].map(printableLine).join('\n')}\n`);
}

function reportOf({ points, reached, missed }: Generated): string[] {
  const plurals = { branch: 'branches', route: 'routes', step: 'steps of flows' };
  const tallies = Object.entries(plurals).flatMap(([kind, plural]) => {
    const all = points.filter((point) => kindOf(point) === kind);
    const count = all.filter(({ key }) => reached.has(key)).length;
    return all.length > 0 ? [`${count} of ${all.length} ${plural}`] : [];
  });
  return [
    ...(tallies.length > 0 ? [`Reached: ${tallies.join(', ')}.`] : []),
    ...(missed.length > 0 ? ['', 'Not reached:'] : []),
    ...missed.map(({ point: { span }, what, why }) => `${span.file}:${span.line}: ${what}: ${why}`),
  ];
}

function refuseToLose(path: string): void {
  if (!existsSync(path)) return;
  const { text } = decode(attempt(path, () => readFileSync(path)));
  const seal = SEAL.exec(text)?.[1];
  if (seal === digestOf(text.replace(SEAL, ''))) return;
  const cause = seal ? 'has been edited since it was generated' : 'was not written by --generate';
  throw new Error(
    `${path} ${cause}. Rename it to keep it, delete it, or give --output another file.`,
  );
}

async function save(path: string, text: string): Promise<void> {
  attempt(path, () => mkdirSync(dirname(path), { recursive: true }));
  await writeFileAtomic(path, `${text}# generated 1 ${digestOf(text)}\n`).catch(
    (cause: unknown) => {
      throw unwritable(path, cause);
    },
  );
}

function attempt<Result>(path: string, act: () => Result): Result {
  try {
    return act();
  } catch (cause) {
    throw unwritable(path, cause);
  }
}

function unwritable(path: string, cause: unknown): Error {
  const code = cause instanceof Error && 'code' in cause ? ` (${String(cause.code)})` : '';
  return new Error(`can't write ${path}${code}. Give --output a file that can be written.`, {
    cause,
  });
}

function digestOf(text: string): string {
  return createHash('sha256').update(text.trim()).digest('hex').slice(0, 16);
}
