import { append, closure, memo } from '../collections.ts';
import {
  delegatesOf,
  otherwiseAgentOf,
  type Agent,
  type CompiledBot,
  type Variable,
} from './bot.ts';
import { agentsConsultedBy, copiesIn, toolsCalledBy } from './control-flow.ts';
import { calleesOf, effectsOf } from './effects.ts';
import { sensitiveVariablesOf } from './hidden.ts';
import { parametersReadBy } from './trust.ts';

/* A task that began on an earlier version keeps that version's steps and tools, under the newest rules. */

/** The agent, and all that it calls at any depth. */
export const agentsOfTask = memo((bot: CompiledBot) =>
  memo((agent: Agent): Agent[] => {
    const calledBy = (caller: Agent): Agent[] =>
      [
        ...calleesOf(caller.program, 'agent'),
        ...caller.program.flatMap((step) => agentsConsultedBy(step, caller, bot.tools)),
      ].flatMap((name) => bot.agents.get(name) ?? []);
    return [...closure([agent], calledBy)];
  }),
);

/** Why the newest rules can't be applied to a task of the earlier version, if they can't. */
export function obstacleTo(
  newest: CompiledBot,
  earlier: CompiledBot,
  task: Agent,
): string | undefined {
  const agents = agentsOfTask(earlier)(task);
  const [obstacle] = [
    ...agents.flatMap((agent) => lostByAgent(newest, earlier, agent)),
    ...agents
      .flatMap((agent) => agent.program.flatMap((step) => toolsCalledBy(step, agent)))
      .flatMap((tool) => lostByTool(newest, earlier, tool)),
    ...lostSecrets(newest, earlier, agents),
  ];
  return obstacle;
}

/** What is gone may have been renamed, and have a rule under its new name. */
function lostByAgent(newest: CompiledBot, earlier: CompiledBot, agent: Agent): string[] {
  const { name, program } = agent;
  const isMemberIn = ({ agents }: CompiledBot): boolean =>
    [...agents.values()].some((each) => delegatesOf(each).includes(name));
  const isGone = !newest.agents.has(name);
  const hasLeft = isGone || (isMemberIn(earlier) && !isMemberIn(newest));
  if (hasLeft && [...newest.agents.values()].some(({ guard }) => guard))
    return [`"${name}" is gone or no member, so its "requires" is unknown`];

  const helpers = [
    ...delegatesOf(agent),
    ...(isGone ? [otherwiseAgentOf(agent) ?? []].flat() : []),
  ];
  const events = program.flatMap((step) => ('event' in step ? step.event : []));
  return [
    ...helpers.filter((each) => !newest.agents.has(each)),
    ...events.filter((each) => !newest.events.includes(each)),
  ].map((each) => `"${each}" is gone`);
}

function lostByTool(newest: CompiledBot, earlier: CompiledBot, name: string): string[] {
  if (!newest.tools.has(name))
    return newest.policies.size > 0 ? [`${name} is gone, so its policy is unknown`] : [];
  const policy = newest.policies.get(name);
  const had = (bot: CompiledBot, parameter: string): boolean =>
    bot.tools.get(name)?.parameters.some((each) => each.name === parameter) === true;
  return (policy ? parametersReadBy(policy) : [])
    .filter((read) => had(newest, read.name) && !had(earlier, read.name))
    .map((read) => `the policy of ${name} reads "${read.name}", which is new`);
}

function lostSecrets(newest: CompiledBot, earlier: CompiledBot, agents: Agent[]): string[] {
  const secrets = secretsUnder(newest)(earlier);
  const hasNewSecret = sensitiveVariablesOf(newest).some((each) => !counterpartOf(earlier, each));
  const gone = agents
    .flatMap(({ args }) => args.flatMap(({ variable }) => earlier.variables.get(variable) ?? []))
    .filter((each) => hasNewSecret && !secrets.has(each.key) && !counterpartOf(newest, each));
  const shown = agents
    .flatMap(({ program }) => program.map(effectsOf))
    .filter(({ asks = '', choices, buttons }) => secrets.has(asks) && (choices ?? buttons[0]));
  return [
    ...gone.map(({ key }) => `${key} is gone, and may be sensitive under another name`),
    ...shown.map(({ asks = '' }) => `${asks} is sensitive now, and a button would show it`),
  ];
}

/** The bot's variable for any of this one's args. Its key may differ, since args can be joined. */
function counterpartOf(bot: CompiledBot, { args }: Variable): Variable | undefined {
  const found = args.flatMap(({ agent, name }) => {
    const arg = bot.agents.get(agent)?.args.find((each) => each.name === name);
    return (arg && bot.variables.get(arg.variable)) ?? [];
  });
  return found.find(({ isSensitive }) => isSensitive) ?? found[0];
}

/** The earlier version's variables that either version hides, and those made from them. */
const secretsUnder = memo((newest: CompiledBot) =>
  memo((earlier: CompiledBot): Set<string> => {
    const targets = new Map<string, string[]>();
    for (const agent of earlier.agents.values())
      for (const { from, to } of copiesIn(agent, earlier)) append(targets, from, to);
    const hidden = [...earlier.variables.values()]
      .filter((each) => each.isSensitive ?? counterpartOf(newest, each)?.isSensitive)
      .map(({ key }) => key);
    return closure(hidden, (from) => targets.get(from) ?? []);
  }),
);

/** Which agents come from the earlier version. Those of a running task bring their tools. */
export interface Carried {
  names: string[];
  isRunning: boolean;
}

/** The newest bot with these agents as they were. The same question gives the same object. */
export function withEarlier(
  newest: CompiledBot,
  earlier: CompiledBot,
  carried: Carried,
): CompiledBot {
  const known = mixesOf(newest)(earlier);
  const key = JSON.stringify(carried);
  const bot = known.get(key) ?? mix(newest, earlier, carried);
  known.set(key, bot);
  return bot;
}

const mixesOf = memo(() => memo(() => new Map<string, CompiledBot>()));

function mix(newest: CompiledBot, earlier: CompiledBot, carried: Carried): CompiledBot {
  const { names, isRunning } = carried;
  const secrets = secretsUnder(newest)(earlier);
  const variables = new Map(newest.variables);
  for (const [key, old] of earlier.variables) {
    const isOwn = isRunning && old.args.some(({ agent }) => names.includes(agent));
    const variable = isOwn ? old : (variables.get(key) ?? old);
    const isSensitive = secrets.has(key) || variables.get(key)?.isSensitive;
    variables.set(key, isSensitive ? { ...variable, isSensitive } : variable);
  }
  const agents = mixAgents(newest.agents, earlier, earlier.agents, names);
  const tools = new Map([...earlier.tools, ...newest.tools, ...(isRunning ? earlier.tools : [])]);
  const bot = {
    ...newest,
    agents,
    variables,
    tools,
    ...mixLanguages(newest, earlier, agents, names),
  };
  if (!isRunning) return bot;
  const orphans = [...earlier.policies].filter(([tool]) => !newest.tools.has(tool));
  return {
    ...bot,
    model: earlier.model,
    session: new Map([...earlier.session, ...newest.session]),
    policies: new Map([...orphans, ...newest.policies]),
  };
}

/** A step may name an agent that is gone, so those that the named ones call are there too. */
function mixAgents(
  newest: CompiledBot['agents'],
  earlier: CompiledBot,
  source: CompiledBot['agents'],
  names: string[],
): Map<string, Agent> {
  const agents = new Map(newest);
  const named = names.flatMap((name) => earlier.agents.get(name) ?? []);
  for (const { name } of named.flatMap(agentsOfTask(earlier))) {
    const [old, now] = [source.get(name), newest.get(name)];
    if (old && !now) agents.set(name, old);
    else if (old && names.includes(name)) agents.set(name, { ...old, guard: now?.guard });
  }
  return agents;
}

/** The engine reads the untranslated agents too, and the translations of the task's own texts. */
function mixLanguages(
  { language, languages: [own, ...others] = [] }: CompiledBot,
  earlier: CompiledBot,
  agents: CompiledBot['agents'],
  names: string[],
): Pick<CompiledBot, 'language' | 'languages'> {
  if (!language || !own) return {};
  const texts = new Map([...(earlier.language?.texts ?? []), ...language.texts]);
  const spoken = { ...language, agents, texts };
  if (language === own) return { language: spoken, languages: [spoken, ...others] };
  const written = (earlier.languages?.[0] ?? earlier).agents;
  const first = { ...own, agents: mixAgents(own.agents, earlier, written, names) };
  return { language: spoken, languages: [first, ...others] };
}
