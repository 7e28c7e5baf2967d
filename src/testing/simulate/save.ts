import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { stringify } from 'yaml';
import type { CompiledBot } from '../../program/bot.ts';
import { botsTestedBy } from '../format/find.ts';
import { writeTests } from '../format/write.ts';
import type { Finding } from './finding.ts';

const HEADING = 'Found by troupe simulate. Each test fails until the bot is mended.';

/** Whether a test file's text is a simulation's own, and so no guide for the next. */
export function isSimulated(text: string): boolean {
  return text.includes(`# ${HEADING}`);
}

/**
 * Writes the findings' tests to `NAME.test.yml`, or else to the first of `NAME-2.test.yml` and so
 * on that is free or holds the same. Returns the path.
 */
export async function saveFindings(
  findings: Finding[],
  bot: CompiledBot,
  path: string,
): Promise<string> {
  const names = findings.map(({ test }) => test.name);
  const tests = findings.map(({ test }, at) =>
    names.indexOf(test.name) === at ? test : { ...test, name: `${test.name} (${at + 1})` },
  );
  const text = `# ${HEADING}\n\n${botLine(bot, path)}${writeTests(tests)}`;
  for (let count = 1; ; count += 1) {
    const file = count === 1 ? path : path.replace(/(?=\.test\.ya?ml$)/i, `-${count}`);
    if (existsSync(file)) {
      if (readFileSync(file, 'utf8') === text) return file;
      continue;
    }
    mkdirSync(dirname(file), { recursive: true });
    await writeFileAtomic(file, text);
    return file;
  }
}

/** Needed where the file's place alone would not tell whose tests these are. */
function botLine({ files: [entry = ''] }: CompiledBot, path: string): string {
  // A file that is there already may name a bot, and the new one won't take its place.
  const [only, ...others] = botsTestedBy(resolve(dirname(path), '.test.yml'));
  if (only === entry && others.length === 0) return '';
  return stringify({ bot: relative(dirname(path), entry) });
}
