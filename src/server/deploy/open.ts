import { createHash } from 'node:crypto';
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { RunnableBot } from '../../runtime/compile.ts';
import { openPorts } from '../../runtime/ports.ts';
import { troupeHome } from '../../system/home.ts';
import { realPath } from '../../tools/paths.ts';
import type { ServedBot } from '../context.ts';
import type { ServeOptions } from '../options.ts';
import { checkUnpacked } from './check.ts';
import { grantsOf } from './grants.ts';
import { readZip } from './zip.ts';

/** Checks a zip, and opens its bot. `nameFor` is given the name in its config. Throws a `Refusal`. */
export async function openZip(
  zip: Uint8Array,
  { grant, botOptions, env }: ServeOptions,
  nameFor: (configured: string | undefined) => string,
): Promise<ServedBot> {
  const files = await readZip(zip);
  const home = realPath(join(troupeHome(env), 'deployed/v1'));
  await mkdir(join(home, 'unpacked'), { recursive: true, mode: 0o700 });
  const scratch = await mkdtemp(join(home, 'unpacked', `${process.pid}-`));
  const remove = (): Promise<void> => rm(scratch, { recursive: true, force: true });
  try {
    const checked = await checkUnpacked(files, join(scratch, 'bot'), grantsOf(grant), botOptions);
    const isNamed = checked.bot.settings.some(({ path }) => path.join('.') === 'bot_name');
    const name = nameFor(isNamed ? checked.bot.name : undefined);
    const kept = join(home, 'kept', folderNameOf(name));
    const runnable = settledIn(kept, name, checked);
    const world = await openPorts(runnable, join(kept, 'facts.jsonl'));
    await world.connect();
    const close = (): Promise<void> => world.close().finally(remove);
    return { bot: runnable.bot, ports: world.ports, runnable, close };
  } catch (error) {
    await remove();
    throw error;
  }
}

/** What a bot keeps goes by its name, so that it lasts from one zip to the next. */
function settledIn(kept: string, name: string, runnable: RunnableBot): RunnableBot {
  for (const agent of runnable.bot.agents.values()) {
    if (agent.type === 'kb') agent.retrieval.index ??= join(kept, 'index');
  }
  const folders = { dataFolder: join(kept, 'data'), workingFolder: join(kept, 'commands') };
  return {
    ...runnable,
    bot: { ...runnable.bot, name },
    options: { ...runnable.options, ...folders },
  };
}

function folderNameOf(name: string): string {
  const hash = createHash('sha256').update(name).digest('hex').slice(0, 16);
  return `${name.replace(/[^\w-]+/g, '-').slice(0, 40)}-${hash}`;
}
