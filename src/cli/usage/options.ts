// What several commands take alike.
import { Option, type Command } from 'commander';

export const BOT = 'a YAML file, or a folder that holds one';

export function modelOption(): Option {
  return new Option('--model <provider/name>', "use this model in place of the bot's default");
}

export function sandboxOption(): Option {
  return new Option('--sandbox <mode>', '"required" runs no tool that the system can\'t confine')
    .choices(['auto', 'required'])
    .default('auto');
}

export function dataOption(): Option {
  return new Option('--data <folder>', 'the folder that tools work in');
}

export function storeOption(): Option {
  return new Option(
    '--store <path|url>',
    'a SQLite file or a postgres:// URL (default: TROUPE_STORE, or a file in TROUPE_HOME)',
  );
}

/** A command that loads one bot and talks to it. */
export function botCommand(program: Command, name: string): Command {
  return program
    .command(name)
    .argument('<bot>', BOT)
    .addOption(modelOption())
    .addOption(sandboxOption())
    .addOption(dataOption());
}

/** One that prints the conversation. */
export function talkCommand(program: Command, name: string): Command {
  return botCommand(program, name).option('--json', 'print the events, one a line');
}
