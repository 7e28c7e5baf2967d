#!/usr/bin/env node
// Built as dist/cli/main.js. It runs the bundle of main.ts, and keeps what V8 compiled for next time.
import { accessSync, constants, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Script } from 'node:vm';

const bundle = join(__dirname, 'bundle.js');
const source = readFileSync(bundle, 'latin1');
/** The bundle's hash. V8 checks its own version and flags, but only the length of the source. */
const stamp = Buffer.from(source.slice(0, source.indexOf('\n')));
/** Beside the bundle, so that only someone who could change the code can change its cache. */
const cache = join(__dirname, `${kindOfRun()}.cache`);
// Code that is compiled to count coverage is not the usual code.
const mayCache = !process.env.NODE_V8_COVERAGE;

const cachedData = mayCache ? readCache() : undefined;
const script = new Script(source, { filename: bundle, cachedData });
if (mayCache && (!cachedData || script.cachedDataRejected)) {
  process.once('exit', (status) => {
    if (status === 0) writeCache();
  });
}

const main: unknown = script.runInThisContext();
if (typeof main !== 'function') throw new Error(`${bundle} is damaged. Install Troupe again.`);
const importModule = (name: string): Promise<unknown> => import(name);
Reflect.apply(main, undefined, [
  createRequire(bundle),
  importModule,
  pathToFileURL(bundle).href,
  bundle,
]);

/** A cache holds only the functions that ran, so each command has its own. */
function kindOfRun(): string {
  const words = process.argv.slice(2);
  const [command = ''] = words;
  if (!/^[a-z]+$/.test(command) || words.includes('--help') || words.includes('-h')) return 'help';
  return command === 'chat' && process.stdin.isTTY ? 'chat-on-terminal' : command;
}

function readCache(): Buffer | undefined {
  try {
    const bytes = readFileSync(cache);
    return stamp.equals(bytes.subarray(0, stamp.length)) ? bytes.subarray(stamp.length) : undefined;
  } catch {
    return undefined;
  }
}

function writeCache(): void {
  const draft = `${cache}.${process.pid}.cache`;
  try {
    accessSync(__dirname, constants.W_OK);
    try {
      writeFileSync(draft, Buffer.concat([stamp, script.createCachedData()]), { flush: true });
      renameSync(draft, cache);
    } finally {
      rmSync(draft, { force: true });
    }
  } catch {
    // Without a cache the next start is slower, and no more.
  }
}
