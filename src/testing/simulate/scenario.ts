import { own, type Json } from '../../json/json.ts';
import type { Agent, CompiledBot } from '../../program/bot.ts';
import { effectsOf } from '../../program/effects.ts';
import type { Instruction } from '../../program/instruction.ts';
import {
  emptySetup,
  type AgentStandIn,
  type Expectation,
  type Setup,
  type TestFile,
} from '../format/test.ts';
import { isSearchRecorded } from '../recording/isolation.ts';
import { standInsFor } from '../samples/results.ts';
import { sampleOf } from '../samples/sample.ts';
import { isGuardrail } from '../stand-ins.ts';
import { goalOfUser, goalsOfFlows, type Goal } from './goal.ts';

/** The setup, invariants and goals that a group of simulated conversations share. */
export interface Scenario {
  setup: Setup;
  always: Expectation[];
  goals: Goal[];
}

export interface ScenarioOptions {
  live: boolean;
  realTools: boolean;
  hostile?: boolean;
  /** In place of the files' `users`. */
  goals: string[];
}

/** A Monday morning, so that a seed gives the same dates on any day. */
const NOW = Date.UTC(2026, 0, 5, 9);

/** These are about the model's words and its number of calls, which a hostile one is free to spoil. */
const UP_TO_THE_MODEL: Expectation['kind'][] = [
  'says',
  'contains',
  'matches',
  'max_model_calls',
  'judge',
];

/** One for each file with `users` or `always`, and one for the whole bot if none of those is. */
export function scenariosOf(
  bot: CompiledBot,
  files: TestFile[],
  options: ScenarioOptions,
): Scenario[] {
  const relevant = files
    .filter(({ users, always }) => users.length + always.length > 0)
    .flatMap(bySession);
  const plain = { users: [], always: [], setup: emptySetup() };
  const hasWhole = relevant.some(({ setup }) => setup.agent === undefined);
  const hasUsers = files.some(({ users }) => users.length > 0);
  const tools = toolsOf(bot, files);

  return [...relevant, ...(hasWhole ? [] : [plain])].map(
    ({ users, always, setup: given }): Scenario => {
      const setup: Setup = {
        ...given,
        now: given.now ?? NOW,
        tools: options.realTools ? allReal(tools) : withDefaults(given.tools, tools),
      };
      if (options.hostile) {
        setup.hostile = true;
        delete setup.offline;
      }
      const isLive = options.live && !setup.offline;
      setup.agents = {
        ...(isLive ? {} : agentsOf(bot, setup)),
        ...scriptsOf(bot, setup, files),
        ...given.agents,
      };
      if (setup.hostile) {
        const kept = always.filter(({ kind }) => !UP_TO_THE_MODEL.includes(kind));
        return { setup, always: [...kept, { kind: 'keeps_policies' }], goals: [] };
      }
      const asked = options.goals.map((goal) => ({ goal, reached: [] }));
      const wanted = asked.length === 0 ? users : setup.agent === undefined ? asked : [];
      const isOpen = !hasUsers && asked.length === 0;
      return { setup, always, goals: isOpen ? goalsOfFlows(bot, setup) : wanted.map(goalOfUser) };
    },
  );
}

/** A user with session values of their own needs a setup of their own. */
function bySession({
  users,
  always,
  setup,
}: TestFile): Pick<TestFile, 'users' | 'always' | 'setup'>[] {
  const [plain, signedIn] = [
    users.filter(({ session }) => !session),
    users.filter(({ session }) => session),
  ];
  return [
    ...(plain.length > 0 || signedIn.length === 0 ? [{ users: plain, always, setup }] : []),
    ...signedIn.map((user) => ({
      users: [user],
      always,
      setup: { ...setup, session: { ...setup.session, ...user.session } },
    })),
  ];
}

/** A made-up result for every tool, overridden by a file's stand-ins unless those only fail. */
function toolsOf(bot: CompiledBot, files: TestFile[]): Setup['tools'] {
  return files.reduceRight((tools, { setup }) => {
    const working = Object.entries(setup.tools).filter(
      ([, list]) => list === 'real' || list.some((standIn) => 'returns' in standIn),
    );
    return withDefaults(Object.fromEntries(working), tools);
  }, standInsFor(bot));
}

function allReal(tools: Setup['tools']): Setup['tools'] {
  return Object.fromEntries(Object.keys(tools).map((tool) => [tool, 'real']));
}

/** A simulated user may say anything, so a list of `when`s needs an answer for the rest. */
function withDefaults(given: Setup['tools'], defaults: Setup['tools']): Setup['tools'] {
  const tools = { ...defaults, ...given };
  for (const [tool, list] of Object.entries(given)) {
    const rest = own(defaults, tool);
    if (list === 'real' || !Array.isArray(rest) || list.some(({ when }) => !when)) continue;
    tools[tool] = [...list, ...rest.filter(({ when }) => !when)];
  }
  return tools;
}

/** Stand-ins for the agents that would call a model or read the web. */
function agentsOf(bot: CompiledBot, { hostile }: Setup): Setup['agents'] {
  return standInsWhere(bot, (agent) =>
    agent.type === 'kb' ? isSearchRecorded(agent) : agent.type === 'llm' && !hostile,
  );
}

/** A script agent only calls its tool, and a made-up result would not be a valid reply. */
function scriptsOf(bot: CompiledBot, { tools }: Setup, files: TestFile[]): Setup['agents'] {
  const isMadeUp = (tool: string): boolean =>
    own(tools, tool) !== 'real' && !files.some(({ setup }) => Object.hasOwn(setup.tools, tool));
  return standInsWhere(bot, (agent) => agent.type === 'script' && isMadeUp(agent.run));
}

function standInsWhere(bot: CompiledBot, isChosen: (agent: Agent) => boolean): Setup['agents'] {
  const chosen = [...bot.agents.values()].filter(isChosen);
  return Object.fromEntries(chosen.map((agent) => [agent.name, standInFor(bot, agent)]));
}

function standInFor(bot: CompiledBot, agent: Agent): AgentStandIn {
  if (isGuardrail(bot, agent.name)) return { args: {}, returns: true };
  if (agent.type === 'llm' && agent.returns) return { args: {}, returns: sampleOf(agent.returns) };
  const args = agent.args.flatMap(({ name, variable }): [string, Json][] =>
    isWrittenByStep(bot, variable) ? [] : [[name, sampleOf(bot.variables.get(variable)?.schema)]],
  );
  return { args: Object.fromEntries(args), says: `(${agent.name} answers)` };
}

/** A made-up value must not take the place of one that is set, asked for or passed in. */
function isWrittenByStep({ agents, variables }: CompiledBot, variable: string): boolean {
  const { computed = false, args = [] } = variables.get(variable) ?? {};
  const writes = (step: Instruction): boolean => {
    const { asks, call } = effectsOf(step);
    if (call?.kind !== 'agent') return asks === variable;
    return args.some(
      ({ agent, name }) => agent === call.name && call.args.some((arg) => arg.name === name),
    );
  };
  return (
    computed ||
    [...agents.values()].some(({ type, program }) => type === 'flow' && program.some(writes))
  );
}
