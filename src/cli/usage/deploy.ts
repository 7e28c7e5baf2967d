// The commands for a bot's versions on a running server.
import { Option, type Command } from 'commander';
import type * as commands from '../commands/deploy.ts';
import type { ReplayFlags } from '../commands/replay.ts';
import { BOT_HELP, count, modelOption, repeatable, storeOption } from './options.ts';

const load = (): Promise<typeof commands> => import('../commands/deploy.ts');

function serverOption(): Option {
  return new Option('--server <url>', 'default: TROUPE_SERVER, or http://127.0.0.1:5001');
}

function restartOption(): Option {
  return new Option('--restart', 'start tasks in progress again, on this version');
}

export function addDeploy(program: Command, signal: AbortSignal): void {
  program
    .command('deploy')
    .description('put a bot on a running server; needs TROUPE_ADMIN_TOKEN')
    .argument('<bot>', 'a YAML file, a folder that holds one, or a zip')
    .addOption(serverOption())
    .addOption(restartOption())
    .option(
      '--include <glob>',
      "pack these of the folder's files too; may be repeated",
      repeatable(),
    )
    .option('--dry-run', 'list the files that would be packed, and send nothing')
    .action(async (bot: string, flags: commands.DeployFlags) => {
      await (await load()).deploy(bot, flags, signal);
    });
}

export function addVersions(program: Command, signal: AbortSignal): void {
  program
    .command('versions')
    .description('list the versions of a bot that a running server keeps')
    .argument('<name>', "the bot's name")
    .addOption(serverOption())
    .option('--json', 'print one JSON object a line')
    .action(async (name: string, flags: commands.VersionsFlags) => {
      await (await load()).versions(name, flags, signal);
    });
}

export function addRollback(program: Command, signal: AbortSignal): void {
  program
    .command('rollback')
    .description('take a deployed bot back to an earlier version; needs TROUPE_ADMIN_TOKEN')
    .argument('<name>', "the bot's name")
    .argument('[version]', 'default: the one that the current version replaced')
    .addOption(serverOption())
    .addOption(restartOption())
    .action(async (name: string, version: string | undefined, flags: commands.SwitchFlags) => {
      await (await load()).rollBack(name, version, flags, signal);
    });
}

export function addReplay(program: Command, signal: AbortSignal): void {
  program
    .command('replay')
    .description('play stored conversations to a bot, and show those that would now go differently')
    .argument('<bot>', BOT_HELP)
    .argument('[ids...]', 'only these conversations')
    .option('--server <url>', 'read them from this server (default: TROUPE_SERVER, or the store)')
    .addOption(storeOption().conflicts('server'))
    .option('--name <name>', 'the name that the bot is served under (default: its own)')
    .option('--limit <n>', 'the most recent so many', count, 200)
    .option('--since <time>', 'a date, or how long ago, as 7d')
    .option('--until <time>', 'the same')
    .option('--agent <name>', 'those with a task of this agent')
    .option('--outcome <outcome>', 'those with a task that ended so, such as completed')
    .option('--bot-version <version>', 'those that this version answered')
    .option('--live', "call the bot's models, at your cost; tools still don't run")
    .addOption(modelOption())
    .option('--ignore-wording', "pass conversations in which only the bot's words differ")
    .option('--json', 'print one JSON object for each conversation')
    .action(async (bot: string, ids: string[], flags: ReplayFlags) => {
      await (await import('../commands/replay.ts')).replay(bot, ids, flags, signal);
    });
}
