import { createHash } from 'node:crypto';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { inOrder } from '../../diagnostics/report.ts';
import { compileToRun, type RunnableBot } from '../../runtime/compile.ts';
import { BotError, formatAll } from '../../runtime/errors.ts';
import type { BotOptions } from '../../runtime/options.ts';
import { openPorts } from '../../runtime/ports.ts';
import { versionOf } from '../../runtime/version.ts';
import { UNNAMED } from '../../store/deployments.ts';
import { troupeHome } from '../../system/home.ts';
import { realPath } from '../../tools/paths.ts';
import type { ServedBot } from '../context.ts';
import type { ServeOptions } from '../options.ts';
import { Refusal } from '../refusals.ts';
import { deployedEnvironment } from './environment.ts';
import { checkToolGrants, parseGrants, withGrantedLimits, type Grants } from './grants.ts';
import { findOutsidePaths } from './outside-paths.ts';
import { checkServerAccess, variableNotGranted } from './server-access.ts';
import { readZip, type ZipFiles } from './zip.ts';

/** Checks a zip, and opens its bot. `nameFor` is given the name in its config. Throws a `Refusal`. */
export async function openZip(
  zip: Uint8Array,
  { grant, botOptions, env }: ServeOptions,
  nameFor: (configured: string | undefined) => string,
  { isEarlier = false, known = UNNAMED }: { isEarlier?: boolean; known?: string } = {},
): Promise<ServedBot> {
  const files = await readZip(zip);
  const home = realPath(join(troupeHome(env), 'deployed/v1'));
  await mkdir(join(home, 'unpacked'), { recursive: true, mode: 0o700 });
  const scratch = await mkdtemp(join(home, 'unpacked', `${process.pid}-`));
  const remove = (): Promise<void> => rm(scratch, { recursive: true, force: true });
  try {
    const checked = await unpackAndCheck(
      files,
      join(scratch, 'bot'),
      parseGrants(grant),
      botOptions,
    );
    const isNamed = checked.bot.settings.some(({ path }) => path.join('.') === 'bot_name');
    const name = nameFor(isNamed ? checked.bot.name : undefined);
    const kept = join(home, 'kept', folderNameOf(name));
    const version = known === UNNAMED ? await versionOf(checked) : known;
    const runnable = withDataFolder(kept, name, { ...checked, isEarlier });
    const world = await openPorts(runnable, join(kept, 'facts.jsonl'));
    await world.connect();
    const close = (): Promise<void> => world.close().finally(remove);
    return { bot: runnable.bot, ports: world.ports, version, runnable, close };
  } catch (error) {
    await remove();
    throw error;
  }
}

/** A bot's data folder is named after the bot, so that the data survives a new deployment. */
function withDataFolder(kept: string, name: string, runnable: RunnableBot): RunnableBot {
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

/** The bot in a zip has errors, or asks for more than is granted. */
export class InvalidBot extends Refusal {
  readonly diagnostics: Diagnostic[];

  constructor(folder: string, found: Diagnostic[], texts: ReadonlyMap<string, string>) {
    const diagnostics = inOrder(found, [...texts.keys()]);
    super(400, 'bad_bot', relativeToZip(folder, formatAll(diagnostics, texts, false)));
    this.diagnostics = diagnosticsRelativeToZip(folder, diagnostics);
  }
}

/** Unpacks a bot into a new folder and checks it, without running its code. Throws an `InvalidBot`. */
async function unpackAndCheck(
  files: ZipFiles,
  folder: string,
  grants: Grants,
  { model, env = process.env }: BotOptions,
): Promise<RunnableBot> {
  await mkdir(folder);
  for (const [name, bytes] of files) {
    if (name.toLowerCase() === '.env') continue;
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), bytes, { flag: 'wx' });
  }

  const {
    own,
    visible,
    running,
    diagnostics: envErrors,
  } = deployedEnvironment(files.get('.env') ?? Buffer.of(), env, grants);
  const texts = new Map<string, string>();
  const beforeCompiling = [...envErrors, ...findOutsidePaths(folder, files, texts)];
  if (beforeCompiling.length > 0) throw new InvalidBot(folder, beforeCompiling, texts);

  const options: BotOptions = { model, env: visible, sandbox: 'required' };
  const runnable = await compileToRun(folder, options).catch((error: unknown) => {
    throw error instanceof BotError
      ? new InvalidBot(folder, error.diagnostics.map(withGrantRemedy), texts)
      : error;
  });
  const ungranted = [
    ...checkToolGrants(runnable.bot, grants, Object.keys(own)),
    ...checkServerAccess(runnable, grants, running),
  ];
  if (ungranted.length > 0) throw new InvalidBot(folder, ungranted, runnable.texts);
  return {
    ...runnable,
    bot: withGrantedLimits(runnable.bot, grants),
    warnings: diagnosticsRelativeToZip(folder, runnable.warnings),
    env: running,
  };
}

/** The usual remedy is to set the variable, which would not help a deployed bot. */
function withGrantRemedy(diagnostic: Diagnostic): Diagnostic {
  const name = diagnostic.code === 'unset-env' && /variable (\w+)/.exec(diagnostic.message)?.[1];
  return name ? variableNotGranted(name, diagnostic.span) : diagnostic;
}

function diagnosticsRelativeToZip(folder: string, diagnostics: Diagnostic[]): Diagnostic[] {
  return diagnostics.map(({ severity, code, message, span, remedy }) => ({
    severity,
    code,
    message: relativeToZip(folder, message),
    span: { ...span, file: relativeToZip(folder, span.file) },
    remedy: relativeToZip(folder, remedy),
  }));
}

function relativeToZip(folder: string, text: string): string {
  return text.replaceAll(`${folder}/`, '').replaceAll(folder, 'the zip');
}
