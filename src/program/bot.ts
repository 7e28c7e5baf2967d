import { memo } from '../collections.ts';
import type { Span } from '../diagnostics/diagnostic.ts';
import type { Located } from '../diagnostics/positions.ts';
import type { JsonSchema } from '../json/json.ts';
import type { ExitStep } from '../language/language.ts';
import type { PhraseName } from '../language/phrases.ts';
import type { Expression } from './expression.ts';
import type { Reasoning } from './facts.ts';
import type { Argument, Instruction } from './instruction.ts';
import type { React } from './react.ts';
import type { Allow, Limits, ModelChoice, WrittenSetting } from './settings.ts';
import type { McpServer, Tool } from './tool.ts';
import type { Guard, Trust } from './trust.ts';

/** A bot, compiled: every name is resolved, and nothing is left to parse. */
export interface CompiledBot extends Trust {
  name: string;
  /** Absolute. */
  folder: string;
  /** Every file that went into it, absolute, the entry first. */
  files: string[];
  /** The agent that a conversation starts at. */
  start: string;
  agents: ReadonlyMap<string, Agent>;
  variables: ReadonlyMap<string, Variable>;
  tools: ReadonlyMap<string, Tool>;
  /** The events that it takes. Each has a flow of its name among the agents, which handles it. */
  events: string[];
  /** The agent for users who ask for a person, or are misunderstood this often in a row. */
  escalation?: { agent: string; afterMisses: number; span: Span };
  model?: ModelChoice;
  /** For kb agents that name none, and for understanding offline. */
  embedding?: ModelChoice;
  mcp: McpServer[];
  allow: Allow;
  limits: Limits;
  /** Commands that `run_command` runs without asking. */
  trustedCommands: string[];
  /** The author's own wording for the runtime's sentences. */
  phrases: Partial<Record<PhraseName, string>>;
  /** How users write dates and numbers: a BCP 47 tag. */
  locale: string;
  /** An IANA name. Without one, the machine's. */
  timeZone?: string;
  /** What the top level, the config and the agents' models say, as it was written. */
  settings: WrittenSetting[];
  /** Another version of it hides input, and a task may still be running on that. */
  hadSecrets?: boolean;
  /** With `languages`: the bot in each of them, its own first. See `languages.ts`. */
  languages?: BotLanguage[];
  /** The one of those that its agents, phrases and locale are in. */
  language?: BotLanguage;
}

/** What differs between a bot's languages. Names, step ids, claim ids and values don't. */
export interface BotLanguage extends Pick<
  CompiledBot,
  'agents' | 'policies' | 'phrases' | 'locale'
> {
  /** As `languages` lists it. */
  tag: string;
  /** Each of the author's texts that is translated, and its translation. */
  texts: ReadonlyMap<string, string>;
}

export type Agent = LlmAgent | FlowAgent | EnsembleAgent | KbAgent | ScriptAgent;

interface AgentBase {
  name: string;
  span: Span;
  /** A few words for a button. Empty when there is none. */
  title: string;
  /** Empty when there is none. */
  description: string;
  examples: string[];
  args: Arg[];
  model?: ModelChoice;
  guard?: Guard;
  /** Starts at 0, never runs off its end, and holds the subflows after the steps. */
  program: Instruction[];
}

export interface LlmAgent extends AgentBase {
  type: 'llm';
  prompt: Expression;
  writtenPrompt?: Located;
  uses: Use[];
  /** Set by `escalate` in `uses`. */
  escalate?: { queue: string; within?: Expression; span: Span };
  /** kb agents whose passages for each message it is given. */
  knowledge: string[];
  /** The bound on tool rounds in a turn. */
  maxSteps: number;
  /** Set by `tool_calling: react`. */
  react?: React;
  memory?: Memory;
  /** Makes it a function agent, which talks to no one and returns a value of this type. */
  returns?: JsonSchema;
}

/** What an llm agent's model sees of the conversation, as far as its author has said. */
export interface Memory {
  kind?: 'conversation' | 'own' | 'none' | 'summary';
  /** The budget for its messages. */
  tokens?: number;
  /** Writes the summary. */
  model?: ModelChoice;
}

export interface FlowAgent extends AgentBase {
  type: 'flow';
  fallback?: Fallback;
}

export interface EnsembleAgent extends AgentBase {
  type: 'ensemble';
  members: Member[];
  fallback?: Fallback;
  exit?: Exit;
}

export interface KbAgent extends AgentBase {
  type: 'kb';
  faq: { question: string; answer: string }[];
  /** Set where the FAQ is a translation: the language that it is searched in. */
  locale?: string;
  sources: Source[];
  retrieval: Retrieval;
  reasoning?: Reasoning;
  /** Unset, an llm agent that uses it gets passages, and anyone else a written answer. */
  answer?: 'written' | 'passages' | 'span';
}

export interface ScriptAgent extends AgentBase {
  type: 'script';
  /** The tool that gives its replies. */
  run: string;
  /** How long the state that the tool returns is kept. */
  state: 'conversation' | 'turn';
}

/** How a kb agent indexes its sources and searches them. */
export interface Retrieval {
  /** In characters. */
  chunkSize: number;
  overlap: number;
  topK: number;
  /** Of the `topK`, keeps the fewest that make up this share of their scores. */
  topP: number;
  /** A passage with a lower score is not used. */
  minScore?: number;
  /** Names or globs: only these documents are searched. Empty for all. */
  documents: string[];
  crawl: { depth: number; pages: number };
  /** The folder of the stored index. Absolute. */
  index?: string;
  /** The agent's own, or else the bot's. */
  embedding?: ModelChoice;
  reranker?: ModelChoice;
}

export interface Arg {
  name: string;
  /** The key of the variable that holds its value. */
  variable: string;
  /** The type that this arg declares. The type that is enforced is its variable's. */
  schema?: JsonSchema;
  /** It is declared `sensitive`. */
  isSensitive?: true;
  span: Span;
}

/**
 * Where an arg's value lives. Args that `ref` joins, and a member's and its ensemble's args of one
 * name, share a variable.
 */
export interface Variable {
  /** `AGENT.ARG`, after the outermost of its args. */
  key: string;
  args: { agent: string; name: string }[];
  /** Some `set` gives it a value other than `None`, so a user's words can't fill it in a flow. */
  computed: boolean;
  /** What its args declare, merged. Every value that it holds, but `None`, fits this. */
  schema?: JsonSchema;
  /** One of its args is `sensitive`, or it is given a value that is made from such an arg. */
  isSensitive?: true;
}

export interface Use {
  tool: string;
  /** The arguments that the author has fixed. See `fixedArgumentsOf`. */
  args?: Argument[];
  /** For an agent: the arg, or the key of its result, that goes back. */
  output?: string;
  /** The question to ask before each call. It can read the call's arguments as `tool.NAME`. */
  confirm?: Expression;
  /** The user sees `confirm` alone, without the arguments that it leaves out. */
  hidesArgs?: true;
  span: Span;
}

export interface Member {
  agent: string;
  /** Variables whose values are copied in each time that the member starts. */
  copies: { from: string; to: string }[];
  span: Span;
}

export type Fallback =
  { kind: 'default' } | { kind: 'agent'; agent: string } | { kind: 'text'; text: Expression };

export type Exit =
  | { kind: 'default' }
  | { kind: 'agent'; agent: string }
  /** `schedule` is as much of the prose as can be read without a model, and may be empty. */
  | { kind: 'policy'; text: string; schedule: ExitStep[] };

export type { ExitStep };

export type Source = { span: Span } & (
  { kind: 'path'; /** Absolute, and it exists. */ path: string } | { kind: 'url'; url: string }
);

/** The name of each type's `work` instruction. It is part of the id, which conversations store. */
export const WORK_NAMES: Record<Exclude<Agent['type'], 'flow'>, string> = {
  llm: 'converse',
  ensemble: 'route',
  kb: 'answer',
  script: 'answer',
};

export function agentNamed(bot: CompiledBot, name: string): Agent {
  const agent = bot.agents.get(name);
  if (!agent) throw new Error(`The compiled bot lacks the agent "${name}"`);
  return agent;
}

/** The agent that a tool stands for, if it is one. */
export function agentBehind(
  { agents }: Pick<CompiledBot, 'agents'>,
  tool: Tool,
): Agent | undefined {
  return tool.origin.kind === 'agent' ? agents.get(tool.name) : undefined;
}

export function instructionAt(agent: Agent, index: number): Instruction {
  const instruction = agent.program[index];
  if (!instruction) throw new Error(`"${agent.name}" lacks instruction ${index}`);
  return instruction;
}

const indexesOf = memo(({ program }: Agent) => new Map(program.map(({ id }, at) => [id, at])));

/** The index of the instruction with this id, or -1 if the agent has none. */
export function indexOf(agent: Agent, id: string): number {
  return indexesOf(agent).get(id) ?? -1;
}

/** The agents that get a user's message from this one, without a `call`. */
export function delegatesOf(agent: Agent): string[] {
  const policies = ['fallback' in agent && agent.fallback, 'exit' in agent && agent.exit];
  return [
    ...(agent.type === 'ensemble' ? agent.members.map((member) => member.agent) : []),
    ...policies.flatMap((policy) => (policy && policy.kind === 'agent' ? policy.agent : [])),
  ];
}

/** The agent that runs first when this one's `requires` does not hold. */
export function otherwiseAgentOf({ guard }: Agent): string | undefined {
  return guard?.otherwise?.kind === 'agent' ? guard.otherwise.agent : undefined;
}

/** The agents that can start whatever else the bot is doing: events' handlers, and the one for `escalation`. */
export function interruptersOf({
  events,
  escalation,
}: Pick<CompiledBot, 'events' | 'escalation'>): string[] {
  return escalation ? [...events, escalation.agent] : events;
}
