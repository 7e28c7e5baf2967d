import { execFile, type ExecFileOptions } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { inEarlierWording } from '../../src/testing/released-wording.ts';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const FIXTURES = join(ROOT, 'test/release/fixtures');

/** The bots that the fixtures were written with. A bot here never changes: add another. */
export const BOTS = join(ROOT, 'test/release/bots');

export const RELEASES = readdirSync(FIXTURES).map((version) => ({
  version,
  folder: join(FIXTURES, version),
}));

export function readJson(...path: string[]) {
  return JSON.parse(readFileSync(join(...path), 'utf8'));
}

/** The command of a build, as its package.json names it. */
export function commandOf(build: string) {
  return join(build, readJson(build, 'package.json').bin.troupe);
}

/** Gives stdout. If the program fails, it rejects with all its output. */
export function runNode(args: string[], options: Pick<ExecFileOptions, 'cwd' | 'env'> = {}) {
  const env = { ...process.env, ...options.env };
  return new Promise<string>((resolve, reject) => {
    execFile(process.execPath, args, { cwd: options.cwd, env }, (error, stdout) =>
      error ? reject(new Error(`${error.message}\n${stdout}`)) : resolve(stdout),
    );
  });
}

export function runTroupe(build: string, args: string[], options?: Parameters<typeof runNode>[1]) {
  return runNode([commandOf(build), ...args], options);
}

/** Runs the tests of a release's example bots, and gives the status and name of each. */
export async function testExamples(build: string, folder: string) {
  const printed = await runTroupe(build, ['test', 'examples', '--format=json'], { cwd: folder });
  const tests: { name: string; status: string }[] = JSON.parse(printed).tests;
  return tests.map(({ name, status }) => `${status}: ${name}`).sort();
}

const COMPARED_TYPES =
  'user message confirmation route arg tool_call tool_result finish warning error end'.split(' ');
const COMPARED_FIELDS = `type agent text buttons sources tool args from to arg value id printed
  error isUnknown status message result fault`.split(/\s+/);
const ADDED_HINT = 'Please answer yes or no.';

/** Events without what may differ between builds: times, costs, streaming, and later additions. */
export function comparable(events: { type: string; text?: string }[]) {
  return events
    .filter(({ type, text }) => COMPARED_TYPES.includes(type) && text !== ADDED_HINT)
    .map((event) =>
      Object.fromEntries(
        Object.entries(event)
          .filter(
            ([field, value]) =>
              COMPARED_FIELDS.includes(field) && value !== undefined && !isAddition(event, field),
          )
          .map(([field, value]) => [field, field === 'text' ? inEarlierWording(value) : value]),
      ),
    );
}

const isAddition = ({ type }: { type: string }, field: string) =>
  type === 'confirmation' && field === 'buttons';
