import { existsSync, readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import type { CompiledBot } from '../../program/bot.ts';

const LONGEST_TAIL = 4;

/**
 * Code that was written to run from the root of a repository reaches its own folder by a longer
 * path, such as `examples/bank`. These are the paths of that sort which the bot's tools spell
 * out: the end of the bot's own path, or else `examples/NAME`, since a bot may have been moved.
 */
export function waysBack({ folder, tools }: CompiledBot): string[] {
  const files = [...tools.values()].flatMap(({ origin }) =>
    origin.kind === 'file' ? [origin.path] : [],
  );
  // `"a" / "b"` and `join("a", "b")` both read as `a/b`.
  const code = [...new Set(files)]
    .map((file) => readFileSync(file, 'utf8').replace(/['"]\s*[/,]\s*['"]/g, '/'))
    .join('\n');

  const segments = folder.split(sep).filter(Boolean);
  const tails = Array.from({ length: LONGEST_TAIL - 1 }, (_, i) => segments.slice(-2 - i))
    .map((tail) => tail.join('/'))
    .filter((tail) => tail.includes('/') && code.includes(tail));
  const examples = (code.match(/(?<=['"/])examples\/[\w-]+(?=['"/])/g) ?? []).filter(
    (path) => !tails.some((tail) => tail.startsWith(`${path}/`)),
  );
  return [...new Set([...tails, ...examples])].filter((path) => !existsSync(join(folder, path)));
}
