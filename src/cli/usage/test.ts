import { Option, type Command } from 'commander';
import type { TestFlags } from '../test/flags.ts';
import { modelOption, sandboxOption } from './options.ts';
import { count, percent } from './parsers.ts';

export function addTest(program: Command, signal: AbortSignal): void {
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
    .addOption(modelOption())
    .addOption(sandboxOption())
    .action(async (paths: string[], flags: TestFlags) => {
      await (await import('../commands/test.ts')).test(paths, flags, signal);
    });
}
