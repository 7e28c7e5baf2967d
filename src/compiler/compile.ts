import { resolve } from 'node:path';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { redactDiagnostics } from '../diagnostics/redact.ts';
import { inOrder, reportInto, startOf, type Problem } from '../diagnostics/report.ts';
import { languageOf } from '../language/packs.ts';
import type { CompiledBot } from '../program/bot.ts';
import { hasEnvReference, type Environment } from '../program/settings.ts';
import type { Tool } from '../program/tool.ts';
import { linkAgents } from './agents/args.ts';
import { declareAll } from './agents/declare.ts';
import { compileAgent } from './agents/kind.ts';
import { escalationOf } from './agents/policies.ts';
import { findStart, reportEnsembleCycles } from './agents/start.ts';
import { openEntry, type BotSource, type EntryFile } from './files/entry.ts';
import { readIncludes } from './files/includes.ts';
import { partialsOf } from './files/partials.ts';
import { readLanguages, withLanguages } from './languages/languages.ts';
import { SentenceCollector, type Sentences } from './languages/sentences.ts';
import type { BotScope } from './scope.ts';
import { configFileOf, mergeConfigs, readConfig, unsetVariable } from './settings/config.ts';
import { misplacedEnvReference } from './settings/environment.ts';
import { modelIn } from './settings/model.ts';
import { phrasesIn } from './settings/phrases.ts';
import { sandboxOf } from './settings/sandbox.ts';
import { settingsIn } from './settings/written.ts';
import { addParameters } from './tools/agent-tools.ts';
import { settleMarks } from './tools/marks.ts';
import { readServers } from './tools/mcp.ts';
import { loadTools } from './tools/toolbox.ts';
import { markSensitive } from './trust/sensitive.ts';
import { compileTrust, readSession } from './trust/settings.ts';
import { field } from './yaml/node.ts';
import { parseYaml } from './yaml/parse.ts';

export type { BotSource };

export interface Compilation {
  /** As much of the bot as could be compiled. It must not be run if there are errors. */
  bot?: CompiledBot;
  /** Lists what there is to translate in it. */
  listSentences?: () => Sentences;
  diagnostics: Diagnostic[];
  /** The text of each file that was read, by `Span.file`. */
  texts: ReadonlyMap<string, string>;
}

export interface CompileOptions {
  hostTools?: Tool[];
  /** Gives the values for the config's `${env.NAME}`. `troupe check` passes none. */
  environmentFor?: (folder: string | undefined) => Promise<Environment>;
  /** The caller has chosen a model, so the config's is not needed. */
  hasModel?: boolean;
  /** Used in place of these files' contents, by `Span.file`. */
  texts?: ReadonlyMap<string, string>;
}

/** Errors after which it is not known which agents are called, and so where the bot starts. */
const CODES_THAT_HIDE_CALLS = [
  'duplicate-agent',
  'unknown-agent',
  'unknown-callee',
  'unknown-key',
  'unknown-type',
  'missing-key',
];

/** Top-level keys that have readers of their own. */
const NOT_SETTINGS = ['config', 'events', 'phrases', 'policies'];

/** Reads and compiles a bot, and runs none of its code. Bad input gives diagnostics, never a throw. */
export async function compileBot(
  source: BotSource,
  options: CompileOptions = {},
): Promise<Compilation> {
  const diagnostics: Diagnostic[] = [];
  const texts = new Map(options.texts);
  const entry = openEntry(source, texts, reportInto(diagnostics));
  const compiled = entry && (await compileEntry(entry, options, diagnostics));
  const shown = redactDiagnostics(inOrder(diagnostics, [...texts.keys()]), texts);
  return { ...compiled, diagnostics: shown, texts };
}

async function compileEntry(
  { project, file, name }: EntryFile,
  { hostTools = [], environmentFor, hasModel = false }: CompileOptions,
  diagnostics: readonly Diagnostic[],
): Promise<Pick<Compilation, 'bot' | 'listSentences'> | undefined> {
  const { report } = project;
  const root = parseYaml(file, report);
  const env = await environmentFor?.(project.hasFolder ? project.folder : undefined);
  const fileConfig = readConfig(configFileOf(project), env, report);
  if (root?.kind !== 'mapping') {
    if (root) report.error(noAgents(file.shown));
    return undefined;
  }

  const { parts, isComplete } = readIncludes(project, { file, root });
  const { agents: declarations, settings, moreTools } = declareAll(root, parts, report);
  // Every use of an agent in the missing file would be one more error.
  if (!isComplete) return undefined;

  const inline = field(settings, 'config');
  const config = mergeConfigs(
    readConfig(inline?.kind === 'mapping' ? inline : undefined, env, report),
    fileConfig,
  );
  if (!hasModel && !field(settings, 'model')) config.unset.map(unsetVariable).forEach(report.error);
  const written = [
    ...settingsIn(settings).filter(({ path: [key] }) => !NOT_SETTINGS.includes(key ?? '')),
    ...[...declarations.values()].flatMap(({ node }) => settingsIn(field(node, 'memory'), 'model')),
    ...[...declarations.values()].flatMap(({ node }) =>
      ['model', 'embedding', 'reranker'].flatMap((key) => settingsIn(node, key)),
    ),
  ];
  const sources = [...declarations.values()].flatMap(({ node }) => settingsIn(node, 'sources'));
  for (const { path, text, span } of [...written, ...sources])
    if (path[0] !== 'mcp' && hasEnvReference(text)) report.error(misplacedEnvReference(span));

  const toolFiles = { named: field(settings, 'tools'), more: moreTools };
  const yaml = [file, ...parts.map((part) => part.file)].map(({ text }) => text).join('\n');
  const languages = readLanguages(field(settings, 'languages'), config.locale, report);
  const locale = languages[0]?.locale ?? config.locale ?? 'en';
  const collector = new SentenceCollector();
  const scope: BotScope = {
    agents: declarations,
    variables: linkAgents(declarations, report),
    session: readSession(field(settings, 'session'), report),
    toolbox: await loadTools(project, toolFiles, yaml, hostTools),
    partials: partialsOf(project),
    project,
    language: languageOf(locale),
    translator: collector,
    report,
    unknownCallees: new Set(),
  };
  settleMarks(scope.toolbox.tools.values(), startOf(file.shown), report);
  const sandbox = sandboxOf(settings, project);
  const mcp = readServers(field(settings, 'mcp'), sandbox.allow, scope.toolbox, report);
  const agents = new Map([...declarations].map(([key, each]) => [key, compileAgent(each, scope)]));
  const [first] = agents.values();
  if (!first) {
    report.error(noAgents(file.shown));
    return undefined;
  }
  const embedding = modelIn(settings, 'embedding').model ?? config.embedding;
  for (const agent of agents.values()) {
    if (agent.type === 'kb') agent.retrieval.embedding ??= embedding;
  }
  addParameters({ agents, tools: scope.toolbox.tools, variables: scope.variables });
  reportEnsembleCycles(agents, report);
  const trust = compileTrust(settings, agents, scope);
  const interrupters = {
    events: [...declarations.values()].flatMap((each) => (each.isEvent ? each.name : [])),
    ...escalationOf(field(settings, 'escalation'), scope),
  };
  const start = findStart({ agents, tools: scope.toolbox.tools, ...trust, ...interrupters }, first);
  const isHidden = diagnostics.some(
    ({ severity, code }) => severity === 'error' && CODES_THAT_HIDE_CALLS.includes(code),
  );
  if (typeof start !== 'string' && !isHidden) report.error(start);

  const bot: CompiledBot = {
    name: config.name ?? name,
    folder: resolve(project.folder),
    files: [...project.files],
    start: typeof start === 'string' ? start : first.name,
    agents,
    variables: scope.variables,
    tools: scope.toolbox.tools,
    phrases: { ...config.phrases, ...phrasesIn(field(settings, 'phrases'), report) },
    locale,
    ...(config.timeZone !== undefined && { timeZone: config.timeZone }),
    ...(config.model && { model: config.model }),
    ...modelIn(settings),
    ...(embedding && { embedding }),
    ...sandbox,
    ...trust,
    ...interrupters,
    mcp,
    settings: [...written, ...config.settings],
  };
  markSensitive(bot, report);
  const phrasesAt = field(settings, 'phrases')?.span ?? startOf(file.shown);
  const listSentences = (): Sentences => collector.list(bot, [...project.texts.keys()], phrasesAt);
  const original = {
    bot,
    listSentences,
    declarations,
    policies: field(settings, 'policies'),
    scope,
  };
  return { bot: withLanguages(original, languages), listSentences };
}

function noAgents(file: string): Problem {
  return {
    code: 'no-agents',
    message: 'this file declares no agents',
    span: startOf(file),
    remedy: 'start with one, like this:\nmain:\n  steps:\n    - bot: Hello!',
  };
}
