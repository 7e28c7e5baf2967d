import type { Json, JsonObject } from '../../json/json.ts';
import type { Agent } from '../../program/bot.ts';
import { effectsOf } from '../../program/effects.ts';
import type { Instruction } from '../../program/instruction.ts';
import type { CoveragePoint } from '../coverage/coverage.ts';
import { emptySetup, type Setup } from '../format/test.ts';
import { argAt, readsInStep } from '../samples/reads.ts';
import type { SearchContext } from './advance.ts';
import type { SearchSpace } from './search-space.ts';
import { search, type SearchProgress } from './search.ts';
import { combinationsOf, valuesOfSession } from './values.ts';

const NOW = Date.parse('2030-01-07T09:00:00Z');

/** In turns. */
const WORK = { whole: 3000, alone: 2000, all: 30_000 };

/** Searches the whole bot, then each agent that has points left, then both with args given. */
export async function explore(
  points: CoveragePoint[],
  context: SearchContext,
): Promise<SearchProgress> {
  const { space } = context;
  const wanted = new Set(points.map(({ key }) => key));
  const progress: SearchProgress = { wanted, paths: [], errors: new Map() };
  const base: Setup = { ...emptySetup(), now: NOW, offline: true };
  let left = WORK.all;
  async function run(setups: Setup[], sought: CoveragePoint[], isFine: boolean): Promise<void> {
    const work = Math.min(left, setups[0]?.agent === undefined ? WORK.whole : WORK.alone);
    const keys = sought.map(({ key }) => key);
    left -= await search({ setups, keys, isFine, work }, progress, context);
  }

  const agents = [...space.bot.agents.values()].filter(({ name }) => !space.agents.has(name));
  const pointsIn = ({ name }: Agent): CoveragePoint[] =>
    points.filter(({ agent }) => agent === name);
  const alone = ({ name }: Agent): Setup =>
    name === space.bot.start || space.bot.events.includes(name) ? base : { ...base, agent: name };
  await run([base], points, false);
  // Only now, so that a guard that the user can get through is passed as a user would.
  const sessions = sessionsOf(space);
  const signedIn = (setup: Setup): Setup[] => sessions.map((session) => ({ ...setup, session }));
  if (sessions.length > 0) await run(signedIn(base), points, false);
  for (const isFine of [false, true]) {
    for (const agent of agents)
      await run([alone(agent), ...signedIn(alone(agent))], pointsIn(agent), isFine);
  }
  for (const agent of agents) {
    const given = startingArgs(agent, space);
    for (const setup of [base, alone(agent)]) {
      await run(
        given.flatMap((args) => [{ ...setup, args }, ...signedIn({ ...setup, args })]),
        pointsIn(agent),
        false,
      );
    }
  }
  await run([base, ...signedIn(base)], points, true);
  return progress;
}

/** Session values that a host could give, on each side of what is tested. The fullest is first. */
function sessionsOf({ bot, reads }: SearchSpace): JsonObject[] {
  const options = [...bot.session.keys()].map((name) =>
    [...valuesOfSession(name, bot, reads), null].map((value): [string, Json] => [name, value]),
  );
  return combinationsOf(options)
    .map((entries) => entries.filter(([, value]) => value !== null))
    .filter(({ length }) => length > 0)
    .map((entries) => Object.fromEntries(entries));
}

/** Values for the args that an agent's steps read, as a host or a caller could give them. */
function startingArgs(agent: Agent, { bot, values, reads, agents }: SearchSpace): Setup['args'][] {
  const sources = new Set(agent.program.flatMap(readsInStep).map(({ source }) => source));
  const options = [...bot.variables.values()].flatMap(({ key, args }) => {
    const { source } = argAt(key);
    const isTested = reads.some(
      (read) => read.source === source && (read.values.length > 0 || read.path.length > 0),
    );
    const isSetHere = agent.program.some((step) => writesOrAsks(step, key));
    const isOfStandIn = args.some((arg) => agents.has(arg.agent));
    if (!sources.has(source) || !isTested || isSetHere || isOfStandIn) return [];
    return [[null, ...(values.get(key) ?? [])].map((value): [string, Json] => [key, value])];
  });
  return combinationsOf(options)
    .slice(1)
    .map((entries) => Object.fromEntries(entries.filter(([, value]) => value !== null)));
}

function writesOrAsks(step: Instruction, variable: string): boolean {
  const { asks, writes } = effectsOf(step);
  return (
    asks === variable ||
    writes.some((each) => each.kind !== 'collected' && each.variable === variable)
  );
}
