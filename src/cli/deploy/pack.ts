import { readFileSync, statSync } from 'node:fs';
import { basename, relative, sep } from 'node:path';
import { checkBot, isError } from '../../check/check.ts';
import { loadFflate, loadTinyglobby } from '../../lazy.cjs';
import type { CompiledBot } from '../../program/bot.ts';
import { BotError, UsageError } from '../../runtime/errors.ts';
import { filesBeside } from '../../runtime/version.ts';
import { MB, ZIP_LIMITS } from '../../server/deploy/zip.ts';
import { packagePath } from '../../system/package.ts';
import { isForTesting } from '../../system/test-files.ts';
import { isInside, realPath } from '../../tools/paths.ts';
import { isSecret } from '../../tools/sandbox/secrets.ts';
import { walk, type FolderEntry } from '../../tools/walk.ts';

const CODE = /\.(?:py|[cm]?[jt]s)$/;
const QUOTED = /(['"`])([^'"`\n]+)\1/g;
/** Like `.env`, these go to a server only when asked for, even if a tool reads them. */
const KEY_FILE =
  /\.(?:pem|key|p12|pfx|jks)$|^id_(?:rsa|ecdsa|ed25519)$|(?:^|[._-])(?:credentials?|secrets?|token|api_?keys?|service[_-]?account)(?:[._-]|$)/i;
/** A fixed time, so that the same files give the same zip. */
const PACKED_AT = new Date(2000, 0);

export interface Packed {
  name: string;
  zip: Uint8Array;
  /** By their paths in the zip. */
  files: string[];
  /** What else lies in the folder, apart from tests and hidden files. It has `.env`. */
  leftOut: string[];
}

/** Zips what the bot is made of, the data that its tools name, and the files that match `include`. */
export async function pack(path: string, include: string[]): Promise<Packed> {
  const { bot, diagnostics, texts } = await checkBot(path);
  if (!bot || diagnostics.some(isError))
    throw new BotError(diagnostics, texts, bot?.files ?? [...texts.keys()]);
  const { folder } = bot;
  const nameOf = (file: string): string => relative(folder, file).split(sep).join('/');

  const isReadyMade = (file: string): boolean => isInside(packagePath('agents'), file);
  const own = [...bot.files, ...(await filesBeside(bot))].filter((file) => !isReadyMade(file));
  const isHidden = (entry: FolderEntry): boolean =>
    entry.dirent.name.startsWith('.') || isSecret(entry) || isForTesting(entry.path);
  const { entries } = walk(folder, isHidden);
  const others = entries.filter((entry) => !entry.dirent.isDirectory() && !isHidden(entry));
  const isNamed = namedByTools(own.filter((file) => CODE.test(file)));
  const data = others.filter(
    ({ path, dirent }) => dirent.isFile() && isNamed(nameOf(path)) && !KEY_FILE.test(dirent.name),
  );

  const chosen = new Set([
    ...own,
    ...data.map((entry) => entry.path),
    ...include.flatMap((pattern) => matchesOf(pattern, bot)),
  ]);
  const outside = [...chosen].find((file) => !isInside(realPath(folder), realPath(file)));
  if (outside !== undefined) {
    const cause = `${nameOf(outside)} lies outside the bot's folder, or is a link that leads out of it`;
    throw new Error(`${cause}, and a deployed bot has only its own files. Copy it into ${folder}.`);
  }
  checkSize([...chosen], nameOf);
  const contents = [...chosen].sort().map((file) => [nameOf(file), readFileSync(file)] as const);
  const dotEnv = entries.filter((entry) => nameOf(entry.path) === '.env');
  return {
    name: bot.name,
    zip: loadFflate().zipSync(Object.fromEntries(contents), { mtime: PACKED_AT }),
    files: contents.map(([name]) => name),
    leftOut: [...dotEnv, ...others].flatMap(({ path }) => (chosen.has(path) ? [] : nameOf(path))),
  };
}

/** Before any is read, since a file may be larger than memory. */
function checkSize(files: string[], nameOf: (file: string) => string): void {
  const sized = files.map((file) => ({ file, mb: statSync(file).size / MB }));
  const total = sized.reduce((sum, { mb }) => sum + mb, 0);
  const [largest] = sized.sort((one, other) => other.mb - one.mb);
  if (!largest || total <= ZIP_LIMITS.unpackedMb) return;
  const cause = `The bot's files have ${Math.ceil(total)} MB, and the limit is ${ZIP_LIMITS.unpackedMb}.`;
  const remedy = `The largest is ${nameOf(largest.file)}, with ${Math.ceil(largest.mb)} MB. Move it out of the folder, or make it smaller.`;
  throw new Error(`${cause} ${remedy}`);
}

/**
 * Whether a text in the code ends in the file's name, or is a path that ends in its folder's, as in
 * `data/${id}.json`. A URL names no file. Node reads package.json by itself.
 */
function namedByTools(code: string[]): (name: string) => boolean {
  const paths = code
    .flatMap((file) => [...readFileSync(file, 'utf8').matchAll(QUOTED)])
    .map(([, , text = '']) => text)
    .filter((text) => !text.includes('://'))
    .map((text) => text.replace(/\$?\{.*/, '').split('/'));
  const names = new Set(paths.map((parts) => parts.at(-1)));
  const folders = new Set(
    paths.filter((parts) => parts.at(-1) === '').map((parts) => parts.at(-2)),
  );
  if (code.some((file) => !file.endsWith('.py'))) names.add('package.json');
  return (name) => names.has(basename(name)) || folders.has(name.split('/').at(-2) ?? '/');
}

function matchesOf(pattern: string, { folder }: CompiledBot): string[] {
  const found = loadTinyglobby().globSync(pattern, { cwd: folder, absolute: true });
  if (found.length > 0) return found;
  throw new UsageError(`--include ${pattern} matches no file in ${folder}.`);
}
