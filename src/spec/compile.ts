import { resolve } from 'node:path';
import { compileAgent } from './agents/compile.ts';
import { declare } from './agents/declare.ts';
import { findStart, reportCircles } from './agents/start.ts';
import { linkAgents } from './agents/variables.ts';
import type { CompiledBot } from './bot.ts';
import type { Diagnostic } from './diagnostic.ts';
import { openEntry, type BotSource, type Entry } from './files/entry.ts';
import { partialsOf } from './files/partials.ts';
import { openToolbox } from './files/toolbox.ts';
import { inOrder, reportInto, startOf, type Problem } from './report.ts';
import type { BotScope } from './scope.ts';
import { withoutSecrets } from './secrets.ts';
import { readConfig } from './setup/config.ts';
import { modelIn } from './setup/model.ts';
import { sandboxOf } from './setup/sandbox.ts';
import { settingsIn } from './setup/written.ts';
import type { Tool } from './tool.ts';
import { field } from './yaml/node.ts';
import { parseYaml } from './yaml/parse.ts';

export type { BotSource };

export interface Compilation {
  /** As much of the bot as could be compiled. It must not be run if there are errors. */
  bot?: CompiledBot;
  diagnostics: Diagnostic[];
  /** The text of each file that was read, by `Span.file`. */
  texts: ReadonlyMap<string, string>;
}

/** Faults after which it is not known which agents are called, and so where the bot starts. */
const HIDES_CALLS = [
  'unknown-agent',
  'unknown-callee',
  'unknown-key',
  'unknown-type',
  'missing-key',
];

/** Reads and compiles a bot, and runs none of its code. Bad input gives diagnostics, never a throw. */
export async function compileBot(
  source: BotSource,
  { hostTools = [] }: { hostTools?: Tool[] } = {},
): Promise<Compilation> {
  const diagnostics: Diagnostic[] = [];
  const texts = new Map<string, string>();
  const entry = openEntry(source, texts, reportInto(diagnostics));
  const bot = entry && (await compileEntry(entry, hostTools, diagnostics));
  const shown = withoutSecrets(inOrder(diagnostics, [...texts.keys()]), texts);
  return { ...(bot && { bot }), diagnostics: shown, texts };
}

async function compileEntry(
  { project, file, name }: Entry,
  hostTools: Tool[],
  diagnostics: readonly Diagnostic[],
): Promise<CompiledBot | undefined> {
  const { report } = project;
  const root = parseYaml(file, report);
  const config = readConfig(project);
  if (root?.kind !== 'mapping') {
    if (root) report.error(noAgents(file.shown));
    return undefined;
  }

  const { agents: declarations, settings } = declare(root, report);
  const scope: BotScope = {
    agents: declarations,
    variables: linkAgents(declarations, report),
    toolbox: await openToolbox(project, field(settings, 'tools'), file.text, hostTools),
    partials: partialsOf(project),
    project,
    report,
    unknownCallees: new Set(),
  };
  const agents = new Map([...declarations].map(([key, each]) => [key, compileAgent(each, scope)]));
  const [first] = agents.values();
  if (!first) {
    report.error(noAgents(file.shown));
    return undefined;
  }
  reportCircles(agents, report);
  const start = findStart(agents, first);
  const isHidden = diagnostics.some(
    ({ severity, code }) => severity === 'error' && HIDES_CALLS.includes(code),
  );
  if (typeof start !== 'string' && !isHidden) report.error(start);

  return {
    name: config.name ?? name,
    folder: resolve(project.folder),
    files: [...project.files],
    start: typeof start === 'string' ? start : first.name,
    agents,
    variables: scope.variables,
    tools: scope.toolbox.tools,
    phrases: {},
    locale: 'en',
    ...(config.model && { model: config.model }),
    ...modelIn(settings),
    ...sandboxOf(settings, project),
    settings: [
      ...[settings, config.node].flatMap((node) => settingsIn(node)),
      ...[...declarations.values()].flatMap(({ node }) => settingsIn(node, 'model')),
    ],
  };
}

function noAgents(file: string): Problem {
  return {
    code: 'no-agents',
    message: 'this file declares no agents',
    span: startOf(file),
    remedy: 'start with one, like this:\nmain:\n  steps:\n    - bot: Hello!',
  };
}
