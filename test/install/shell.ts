import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

// No key of the developer's pays for a turn, and no setting of `npm run` reaches an install.
export const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) =>
      !/^(OPENAI_|ANTHROPIC_|OPENROUTER_|TROUPE_|NODE_PATH$|npm_(?!config_(registry|cache)))/.test(
        name,
      ),
  ),
);

/** What a program prints. Rejects, with all of its output, unless it succeeds. */
export async function run(cwd: string, program: string, ...args: string[]): Promise<string> {
  const running = promisify(execFile)(program, args, { cwd, env, timeout: 900_000 });
  running.child.stdin?.end();
  const { stdout } = await running.catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout.trim();
}
