#!/usr/bin/env node
import { Command, InvalidArgumentError, Option } from 'commander';
import type { ChatFlags } from './commands/chat.ts';
import type { CheckFlags } from './commands/check.ts';
import type { GraphFlags } from './commands/graph.ts';
import type { InitFlags } from './commands/init.ts';
import type { SimulateFlags } from './commands/simulate.ts';
import type { TuneFlags } from './commands/tune.ts';
import type { ServeFlags } from './commands/serve.ts';
import { withConversationCommands } from './conversations-flags.ts';
import { runToExit } from './exit.ts';
import type { RunFlags } from './run-flags.ts';
import type { BotFlags } from './load.ts';
import { withCaps } from './serve-caps.ts';
import { STORE, withServeFlags } from './serve-flags.ts';
import type { TestFlags } from './test/flags.ts';
import { version } from './version.ts';

const program = new Command('troupe')
  .description('Runs conversational agents that are declared in YAML.')
  .version(version())
  .showHelpAfterError('Add --help for the usage.')
  .exitOverride();

function sandboxOption(): Option {
  return new Option('--sandbox <mode>', '"required" runs no tool that the system can\'t confine')
    .choices(['auto', 'required'])
    .default('auto');
}

/** A command that loads one bot and talks to it. */
function botCommand(name: string, description: string): Command {
  return program
    .command(name)
    .description(description)
    .argument('<bot>', 'a YAML file, or a folder that holds one')
    .option('--model <provider/name>', "use this model in place of the bot's default")
    .addOption(sandboxOption())
    .option('--data <folder>', 'the folder that tools work in');
}

/** One that prints the conversation. */
function talkCommand(name: string, description: string): Command {
  return botCommand(name, description).option('--json', 'print the events, one a line');
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function collectArg(pair: string, earlier: Record<string, string> = {}): Record<string, string> {
  const equals = pair.indexOf('=');
  if (equals < 1) throw new InvalidArgumentError('Write it as name=value.');
  return { ...earlier, [pair.slice(0, equals)]: pair.slice(equals + 1) };
}

function count(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text))
    throw new InvalidArgumentError('Give a whole number, 1 or more.');
  return Number(text);
}

function percent(text: string): number {
  const [, digits, sign] = /^(\d+(?:\.\d+)?)(%?)$/.exec(text) ?? [];
  const value = Number(digits);
  // A share such as 0.8 would be a threshold that nearly everything passes.
  const isShare = value > 0 && value <= 1 && sign === '';
  if (value <= 100 && !isShare) return value;
  throw new InvalidArgumentError('Give a percentage up to 100, such as 80.');
}

function conversationId(text: string): string {
  if (!/^\P{Cc}{1,200}$/u.test(text)) throw new InvalidArgumentError('Give 1 to 200 characters.');
  return text;
}

await runToExit(async (signal) => {
  talkCommand('chat', 'chat with a bot; piped input is one message a line')
    .option(
      '--conversation <id>',
      'keep the conversation under this name, or resume it',
      conversationId,
    )
    .option('--store <path|url>', STORE)
    .action(async (bot: string, flags: ChatFlags) => {
      await (await import('./commands/chat.ts')).chat(bot, flags, signal);
    });

  talkCommand('run', 'send a bot one message, or a file of them, and print its reply')
    .argument('[message]', 'what the user says')
    .option('--agent <name>', 'run this agent alone')
    .option('--arg <name=value>', 'set an arg; may be repeated', collectArg)
    .option('--system <text>', "add this to the llm agents' prompts")
    .option('--image <file|url>', 'attach an image; may be repeated', collect)
    .option('--max-steps <n>', "use this in place of the llm agents' max_steps", count)
    .addOption(
      new Option('--batch <file>', 'run each row of JSON Lines or CSV').conflicts([
        'image',
        'json',
      ]),
    )
    .option('--output <file>', 'write the batch to this file, or resume it')
    .option('--concurrency <n>', 'rows of the batch to run at once (default: 1)', count)
    .action(async (bot: string, message: string | undefined, flags: RunFlags) => {
      await (await import('./commands/run.ts')).run(bot, message, flags, signal);
    });

  botCommand('mcp', "offer a bot's agents to an MCP client, over stdio").action(
    async (bot: string, flags: BotFlags) => {
      await (await import('./commands/mcp.ts')).mcp(bot, flags, signal);
    },
  );

  withCaps(withServeFlags(program.command('serve')))
    .description('serve bots over HTTP, and keep their conversations')
    .argument('[bots...]', 'YAML files, or folders that hold one')
    .option('--store <path|url>', STORE)
    .option('--model <provider/name>', "use this model in place of the bots' default")
    .addOption(sandboxOption())
    .option('--data <folder>', 'the folder that tools work in')
    .action(async (bots: string[], flags: ServeFlags) => {
      await (await import('./commands/serve.ts')).serve(bots, flags, signal);
    });

  withConversationCommands(
    program
      .command('conversations')
      .description('list, export, delete or expire stored conversations'),
  );

  program
    .command('check')
    .description('find the faults in bots, without running them')
    .argument('[bots...]', 'files, folders or globs (default: the current folder)')
    .addOption(
      new Option('--format <format>', 'how to print the findings')
        .choices(['text', 'json', 'github', 'sarif'])
        .default('text'),
    )
    .option('--strict', 'fail on warnings too')
    .option('--fix', 'mend the faults that have one sure remedy')
    .option('--only-bots', 'pass over files that belong to no bot, as a commit hook must')
    .action(async (bots: string[], flags: CheckFlags) => {
      await (await import('./commands/check.ts')).check(bots, flags);
    });

  program
    .command('test')
    .description("run bots' conversation tests")
    .argument('[paths...]', 'bots, folders, globs, test files or file:line (default: ".")')
    .option('--filter <text>', 'run the tests with this in their name')
    .option('--agent <name>', 'run the tests of this agent')
    .option('--watch', 'run again whenever a bot or a test changes')
    .option('--concurrency <n>', 'tests to run at once (default: one for each core)', count)
    .addOption(
      new Option('--format <format>', 'how to print the results')
        .choices(['text', 'json', 'github'])
        .default('text'),
    )
    .option('--junit <file>', 'write the results as JUnit XML too')
    .addOption(
      new Option('--record', 'call the model, and keep its answers for replay').conflicts([
        'live',
        'repeat',
        'watch',
      ]),
    )
    .option('--live', 'call the model, in place of scripts and recordings')
    .option('--repeat <n>', 'run each test this often, and show its pass rate', count)
    .option('--min-pass-rate <percent>', 'what passes under --repeat (default: 100)', percent)
    .option('--coverage', 'show the agents, routes, steps and branches that the tests reach')
    .option('--lcov <file>', 'write the coverage as lcov')
    .option('--min-coverage <percent>', 'fail below this coverage', percent)
    .addOption(
      new Option('--generate', "write tests that cover the flows' branches").conflicts(
        'filter agent watch junit record live repeat coverage lcov minCoverage'.split(' '),
      ),
    )
    .option('--output <file>', 'where --generate writes')
    .option('--model <provider/name>', "use this model in place of the bot's default")
    .addOption(sandboxOption())
    .action(async (paths: string[], flags: TestFlags) => {
      await (await import('./commands/test.ts')).test(paths, flags, signal);
    });

  program
    .command('simulate')
    .description('let simulated users look for dead ends, loops and broken invariants')
    .argument('<bot>', 'a YAML file, or a folder that holds one')
    .option('--seed <n>', 'the same seed gives the same walks', count, 1)
    .option('--runs <n>', 'conversations to hold (default: 50, or one a goal with a model)', count)
    .option('--max-turns <n>', 'end a conversation after so many turns', count, 20)
    .option('--user-model <provider/name>', 'this model plays the users, in place of the walker')
    .option('--goal <text>', 'what a user wants; may be repeated', collect)
    .option('--manner <manner>', 'terse, changes-mind, wanders, or a description')
    .option('--live', 'give the bot its model')
    .option('--model <provider/name>', "with --live, use this in place of the bot's default")
    .option('--max-calls <n>', 'the most model calls, for the bot and users together', count, 200)
    .option('--price <in,out>', 'the price of a million tokens, to report money')
    .option('--user-price <in,out>', "the same for the users' model, where it differs")
    .option('--real-tools', 'run the tools themselves, in place of stand-ins')
    .addOption(sandboxOption())
    .option('--output <file>', "where the findings' tests go (default: simulated.test.yml)")
    .option('--json', 'print the report as JSON')
    .action(async (bot: string, flags: SimulateFlags) => {
      await (await import('./commands/simulate.ts')).simulate(bot, flags, signal);
    });

  program
    .command('tune')
    .description("improve a prompt against the bot's tests, and write a patch for review")
    .argument('<bot>', 'a YAML file, or a folder that holds one')
    .addOption(new Option('--agent <name>', "tune this llm agent's prompt").conflicts('tool'))
    .option('--tool <name>', 'tune the "infer" of the steps that call this tool')
    .option('--budget <n>', 'the most model calls to make', count, 200)
    .option('--seed <n>', 'chooses the held-out tests', count, 1)
    .option('--teacher <provider/name>', "the model that rewrites (default: the bot's)")
    .option('--output <file>', 'where to write the patch (default: NAME.tune.patch)')
    .option('--model <provider/name>', "use this model in place of the bot's default")
    .addOption(sandboxOption())
    .action(async (bot: string, flags: TuneFlags) => {
      await (await import('./commands/tune.ts')).tune(bot, flags, signal);
    });

  program
    .command('graph')
    .description("draw a bot, or one agent's steps")
    .argument('<bot>', 'a YAML file, or a folder that holds one')
    .option('--agent <name>', "draw this agent's steps")
    .addOption(new Option('--format <format>', 'how to draw').choices(['tree', 'mermaid', 'svg']))
    .option('--output <file>', 'write to this file; .svg and .mmd choose the format')
    .action(async (bot: string, flags: GraphFlags) => {
      await (await import('./commands/graph.ts')).graph(bot, flags);
    });

  program
    .command('init')
    .description('write a small working bot, with a tool, a test and a CI workflow')
    .argument('[folder]', 'where to write it', '.')
    .option('--python', 'write the tool in Python')
    .action(async (folder: string, flags: InitFlags) => {
      (await import('./commands/init.ts')).init(folder, flags);
    });

  await program.parseAsync();
});
