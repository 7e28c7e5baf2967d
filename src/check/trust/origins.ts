import { memo } from '../../collections.ts';
import type { PathStep } from '../../diagnostics/diagnostic.ts';
import { quote } from '../../diagnostics/report.ts';
import type { Agent, CompiledBot } from '../../program/bot.ts';
import { effectsOf } from '../../program/effects.ts';
import type { Argument, Instruction } from '../../program/instruction.ts';
import { inflowsIn, PARTIES, type Holder, type Inflow, type Party } from './inflow.ts';
import { inflowsOfResult } from './of-results.ts';
import { inflowsOfVariables } from './of-variables.ts';

/*
 * Where each value comes from. It ignores the order of steps, since a correction, a digression or a
 * later task can change that: a variable may hold whatever anything writes to it. A value that only
 * decides which steps run is not followed.
 */

export interface Origins {
  of: (holder: Holder) => Inflow[];
  /** All that leads to these, the nearest first. It goes no further back than `follows` allows. */
  behind: (ends: Inflow[], follows?: (inflow: Inflow) => boolean) => Iterable<Trace>;
  /** Who can have chosen a value that comes in these ways. */
  partiesOf: (ends: Inflow[]) => Party[];
}

/** An inflow, and how its value goes on from there. */
export interface Trace {
  inflow: Inflow;
  next?: Trace;
}

export interface SessionWrite extends Argument {
  agent: Agent;
  step: Instruction;
  inflows: Inflow[];
}

export const sessionWritesOf = memo((bot: CompiledBot): SessionWrite[] =>
  [...bot.agents.values()].flatMap((agent) =>
    agent.program.flatMap((step) =>
      (effectsOf(step).sessionWrites ?? []).map((write) => {
        const inflows = inflowsIn(write.value, `${quote(`session.${write.name}`)} gets`, bot);
        return { ...write, agent, step, inflows };
      }),
    ),
  ),
);

export function originsIn(bot: CompiledBot, texts: ReadonlyMap<string, string>): Origins {
  return knownOrigins(bot)(texts);
}

const knownOrigins = memo((bot: CompiledBot) =>
  memo((texts: ReadonlyMap<string, string>) => findOrigins(bot, texts)),
);

function findOrigins(bot: CompiledBot, texts: ReadonlyMap<string, string>): Origins {
  const variables = inflowsOfVariables(bot, texts);
  const known = new Map<string, Inflow[]>();
  const of = (holder: Holder): Inflow[] => {
    if (holder.kind === 'variable') return variables.get(holder.key) ?? [];
    const key = JSON.stringify(holder);
    const inflows =
      known.get(key) ??
      (holder.kind === 'result'
        ? inflowsOfResult(holder.of, holder.field, bot)
        : inflowsOfSession(holder.name, bot));
    known.set(key, inflows);
    return inflows;
  };

  function* behind(ends: Inflow[], follows?: (inflow: Inflow) => boolean): Iterable<Trace> {
    const queue = ends.map((inflow): Trace => ({ inflow }));
    const seen = new Set<Inflow[]>();
    for (const trace of queue) {
      if (follows?.(trace.inflow) === false) continue;
      yield trace;
      const { from } = trace.inflow;
      const earlier = typeof from === 'string' ? [] : of(from);
      if (seen.has(earlier)) continue;
      seen.add(earlier);
      for (const inflow of earlier) queue.push({ inflow, next: trace });
    }
  }

  // Many steps may read one result, which has an inflow for each call.
  const sourcesOf = memo((inflows: Inflow[]) => {
    const sources = Array.from(behind(inflows), ({ inflow }) => inflow.from);
    return PARTIES.filter((party) => sources.some((from) => partyOf(from) === party));
  });
  // What nothing in the bot writes can only be the host's.
  const partyOf = (from: Inflow['from']): Party | undefined => {
    if (typeof from === 'string') return from;
    return from.kind === 'variable' && of(from).length === 0 ? 'host' : undefined;
  };
  const partiesOf = (ends: Inflow[]): Party[] => {
    const found = ends.flatMap(
      ({ from }) => partyOf(from) ?? (typeof from === 'string' ? [] : sourcesOf(of(from))),
    );
    return PARTIES.filter((party) => found.includes(party));
  };
  return { of, behind, partiesOf };
}

function inflowsOfSession(name: string, bot: CompiledBot): Inflow[] {
  const { span } = bot.session.get(name) ?? {};
  const written = sessionWritesOf(bot).filter((write) => write.name === name);
  return [
    ...(span ? [{ from: 'host', span, note: `the host gives "session.${name}"` } as const] : []),
    ...written.flatMap(({ inflows }) =>
      inflows.map((each): Inflow => ({ ...each, isMasked: true })),
    ),
  ];
}

/** The variables whose values can become session values. Only a trusted host may give them one. */
export function variablesBehindSession(bot: CompiledBot): string[] {
  const ends = sessionWritesOf(bot).flatMap(({ inflows }) => inflows);
  if (ends.length === 0) return [];
  return [...originsIn(bot, new Map()).behind(ends)].flatMap(({ inflow: { from } }) =>
    typeof from !== 'string' && from.kind === 'variable' ? from.key : [],
  );
}

/** The first of these traces whose inflow is the one that is looked for. */
export function firstOf(
  traces: Iterable<Trace>,
  is: (inflow: Inflow) => boolean,
): Trace | undefined {
  for (const trace of traces) if (is(trace.inflow)) return trace;
  return undefined;
}

export function pathOf(trace: Trace): PathStep[] {
  const path: PathStep[] = [];
  for (let at: Trace | undefined = trace; at; at = at.next) {
    path.push({ span: at.inflow.span, note: at.inflow.note });
  }
  return path;
}
