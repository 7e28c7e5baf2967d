#!/usr/bin/env node
// usage/ declares each command. commands/ does its work, and is loaded only for the one that runs.
import { Command } from 'commander';
import { VERSION } from '../system/package.ts';
import { runToExit } from './exit.ts';
import { addChat } from './usage/chat.ts';
import { addCheck } from './usage/check.ts';
import { addConversations } from './usage/conversations.ts';
import { addGraph } from './usage/graph.ts';
import { addInit } from './usage/init.ts';
import { addMcp } from './usage/mcp.ts';
import { addRun } from './usage/run.ts';
import { addServe } from './usage/serve.ts';
import { addSimulate } from './usage/simulate.ts';
import { addTest } from './usage/test.ts';
import { addTune } from './usage/tune.ts';

/** In the order of `--help`. */
const COMMANDS = [
  addChat,
  addRun,
  addMcp,
  addServe,
  addConversations,
  addCheck,
  addTest,
  addSimulate,
  addTune,
  addGraph,
  addInit,
];

await runToExit(async (signal) => {
  const program = new Command('troupe')
    .description('Runs conversational agents that are declared in YAML.')
    .version(VERSION)
    .showHelpAfterError('Add --help for the usage.')
    .exitOverride();
  for (const add of COMMANDS) add(program, signal);
  await program.parseAsync();
});
