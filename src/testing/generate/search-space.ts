import type { Json } from '../../json/json.ts';
import type { Agent, CompiledBot } from '../../program/bot.ts';
import type { AgentStandIn, ToolStandIn } from '../format/test.ts';
import { isSearchRecorded } from '../recording/isolation.ts';
import { argAt, readsOf, type ValueRead } from '../samples/reads.ts';
import { partsRead } from '../samples/results.ts';
import { sampleOf } from '../samples/sample.ts';
import { isGuardrail } from '../stand-ins.ts';
import { combinationsOf, valuesOfArg, variantsOf } from './values.ts';

/** The values and stand-ins that a search chooses among. In each list, the usual choice comes first. */
export interface SearchSpace {
  bot: CompiledBot;
  reads: ValueRead[];
  /** By variable. */
  values: ReadonlyMap<string, Json[]>;
  tools: ReadonlyMap<string, ToolStandIn[]>;
  /** Only for the agents that can't be played without a model, a tool or an index. */
  agents: ReadonlyMap<string, AgentStandIn[]>;
}

const FAILURE = 'It is out of service.';

export function searchSpaceOf(bot: CompiledBot): SearchSpace {
  const reads = readsOf(bot);
  const values = new Map(
    [...bot.variables.keys()].map((key) => [key, valuesOfArg(key, bot, reads)]),
  );
  const known = { bot, reads, values };
  return {
    ...known,
    tools: new Map([...bot.tools.keys()].map((name) => [name, resultsOf(name, known)])),
    agents: new Map(
      [...bot.agents.values()]
        .filter((agent) => needsStandIn(agent, reads))
        .map((agent) => [agent.name, standInsOf(agent, known)]),
    ),
  };
}

type Known = Pick<SearchSpace, 'bot' | 'reads' | 'values'>;

/** Its search reads documents or runs a model, and routing searches it for every message. */
export function isCostlyToSearch(agent: Agent | undefined): boolean {
  return agent?.type === 'kb' && (agent.sources.length > 0 || isSearchRecorded(agent));
}

function needsStandIn(agent: Agent, reads: ValueRead[]): boolean {
  if (agent.type !== 'kb') return agent.type === 'llm' || agent.type === 'script';
  return isCostlyToSearch(agent) || reads.some(({ source }) => source === `agent:${agent.name}`);
}

function resultsOf(tool: string, { bot, reads }: Known): ToolStandIn[] {
  if (isGuardrail(bot, tool)) return [{ returns: true }];
  const source = `${bot.tools.get(tool)?.origin.kind === 'agent' ? 'agent' : 'tool'}:${tool}`;
  return [
    ...variantsOf(partsRead(reads, source)).map((returns) => ({ returns })),
    ...failuresOf(source, reads),
  ];
}

function standInsOf(agent: Agent, { bot, reads, values }: Known): AgentStandIn[] {
  if (isGuardrail(bot, agent.name)) return [{ args: {}, returns: true }];
  const source = `agent:${agent.name}`;
  const schema = agent.type === 'llm' ? agent.returns : undefined;
  const parts = partsRead(reads, source);
  const results = parts.length > 0 ? variantsOf(parts) : schema ? [sampleOf(schema)] : [];
  const args = agent.args.map(({ name, variable }): [string, Json][] => {
    const own = reads.filter((read) => read.source === argAt(variable).source && !read.schema);
    const isTested = own.some((read) => read.values.length > 0);
    const all = own.length > 0 ? (values.get(variable) ?? []) : [];
    return (isTested ? [...all, null] : all.slice(0, 1)).map((value) => [name, value]);
  });
  const says = schema ? {} : { says: `(${agent.name} answers)` };
  const successes = combinationsOf(args).flatMap((entries) => {
    const standIn = { args: Object.fromEntries(entries.filter(([, it]) => it !== null)), ...says };
    return results.length > 0 ? results.map((returns) => ({ ...standIn, returns })) : [standIn];
  });
  const failures = failuresOf(source, reads).map((failure) => ({ args: {}, ...failure }));
  return [...successes.slice(0, 1), ...failures, ...successes.slice(1)];
}

/** None, unless a step looks at how the call went. */
function failuresOf(source: string, reads: ValueRead[]): { fails: string }[] {
  const outcomes = reads.filter(
    (read) => read.source === source && /^(success|error|message)$/.test(String(read.path[0])),
  );
  const texts = outcomes.flatMap(({ values }) => values).filter((it) => typeof it === 'string');
  return [...new Set(outcomes.length > 0 ? [FAILURE, ...texts] : [])].map((fails) => ({ fails }));
}
