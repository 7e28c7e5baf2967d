import { isDeepStrictEqual } from 'node:util';
import { compileToRun } from '../../runtime/compile.ts';
import { BotError } from '../../runtime/errors.ts';
import { isPostgres } from '../../store/open.ts';
import { hideDatabaseFromTools } from '../../tools/sandbox/secrets.ts';
import { openServed } from '../bots.ts';
import type { ServerContext } from '../context.ts';
import type { ServeOptions } from '../options.ts';
import { checkToolGrants, parseGrants, withGrantedLimits } from './grants.ts';

type ConfineOptions = Pick<ServeOptions, 'paths' | 'store' | 'botOptions' | 'grant' | 'cap'>;

/** Hides the store from tools. With `--cap`, rejects for a bot that asks for more than is granted. */
export async function confine({
  paths,
  store,
  botOptions,
  grant,
  cap,
}: ConfineOptions): Promise<void> {
  const grants = parseGrants(grant);
  if (!isPostgres(store)) hideDatabaseFromTools(store);
  for (const path of cap ? paths : []) {
    const { bot, texts } = await compileToRun(path, botOptions);
    const ungranted = checkToolGrants(bot, grants);
    if (ungranted.length > 0) throw new BotError(ungranted, texts, bot.files);
  }
}

/** With `--cap`, a limit that is granted below its default applies to the command line's bots too. */
export async function lowerLimits(context: ServerContext): Promise<void> {
  const { cap, grant } = context.options;
  for (const [name, { runnable }] of cap ? [...context.bots] : []) {
    const bot = withGrantedLimits(runnable.bot, parseGrants(grant));
    if (isDeepStrictEqual(bot.limits, runnable.bot.limits)) continue;
    context.replaceBot(name, await openServed({ ...runnable, bot }));
  }
}
