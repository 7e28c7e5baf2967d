import { dirname, resolve } from 'node:path';
import { append, closure, memo } from '../../collections.ts';
import type { Span } from '../../diagnostics/diagnostic.ts';
import type { TurnEvent } from '../../engine/events.ts';
import { delegatesOf, otherwiseAgentOf, type Agent, type CompiledBot } from '../../program/bot.ts';
import { effectsOf, hasWrittenSteps } from '../../program/effects.ts';
import type { Expression } from '../../program/expression.ts';
import type { Instruction } from '../../program/instruction.ts';
import { packagePath } from '../../system/package.ts';

/** Something in a bot that a conversation can reach. */
export type CoveragePoint = {
  /** Unique in its bot, and the same after an edit to wording or to other agents. */
  key: string;
  /** For a policy, the tool. */
  agent: string;
  span: Span;
} & (
  | { kind: 'agent' }
  | { kind: 'route'; to: string }
  | { kind: 'step'; step: Instruction }
  /** `taken`: the condition held, the bounded `next` jumped, the `until` accepted, or the wait ended in time. */
  | { kind: 'branch'; step: Instruction; taken: boolean }
  /** The `requires` of an agent, or of a tool's policy. It counts as a branch. `taken`: it held. */
  | { kind: 'guard'; of: 'agent' | 'tool'; condition: Expression; taken: boolean }
);

export const KINDS = ['agent', 'route', 'step', 'branch'] as const;

const KEYS = {
  agent: (agent: string) => `agent ${agent}`,
  route: (from: string, to: string) => `route ${from} ${to}`,
  step: (agent: string, id: string) => `step ${agent} ${id}`,
  branch: (agent: string, id: string, taken: boolean) => `branch ${agent} ${id} ${taken}`,
  guard: (of: string, name: string, taken: boolean) => `guard ${of} ${name} ${taken}`,
};

/** Troupe's ready-made agents are not the author's to test, and are left out. */
export function pointsOf(bot: CompiledBot): CoveragePoint[] {
  return [
    ...[...bot.agents.values()].filter(({ span }) => !isReadyMade(span)).flatMap(pointsIn),
    ...[...bot.policies].flatMap(([tool, { requires }]) => pointsOfGuard('tool', tool, requires)),
  ];
}

export function isReadyMade({ file }: Span): boolean {
  return dirname(resolve(file)) === packagePath('agents');
}

/** The keys of the points that an event shows to be reached. */
export function keysReachedBy(bot: CompiledBot, event: TurnEvent): string[] {
  return [...guardsDecidedBy(bot, event), ...placesReachedBy(bot, event)];
}

function guardsDecidedBy(bot: CompiledBot, event: TurnEvent): string[] {
  if (event.type === 'tool_call') return [KEYS.guard('tool', event.tool, true)];
  if (event.type === 'refusal') {
    const { tool, agent, args = {} } = event;
    if (tool === undefined || bot.tools.get(tool)?.origin.kind === 'agent')
      return [KEYS.guard('agent', tool ?? agent, false)];
    // A call that lacks a session value is refused whatever its policy says.
    const lacksValue = bot.tools
      .get(tool)
      ?.parameters.some(
        ({ name, required }) => required && bot.session.has(name) && args[name] === null,
      );
    return lacksValue ? [] : [KEYS.guard('tool', tool, false)];
  }
  if (event.type === 'route') {
    const from = bot.agents.get(event.from);
    return from && otherwiseAgentOf(from) === event.to
      ? [KEYS.guard('agent', event.from, false)]
      : [];
  }
  if (event.type !== 'step' || event.taken !== undefined) return [];
  return (guardsAround(bot).get(event.agent) ?? []).map((name) => KEYS.guard('agent', name, true));
}

/** For each agent, the guarded ones that let it run: itself, and the ensembles that it is in. */
const guardsAround = memo(({ agents }: CompiledBot) => {
  const around = new Map<string, string[]>();
  const membersOf = (agent: Agent): Agent[] =>
    delegatesOf(agent).flatMap((name) => agents.get(name) ?? []);
  for (const agent of [...agents.values()].filter(({ guard }) => guard)) {
    for (const { name } of closure([agent], membersOf))
      if (name !== otherwiseAgentOf(agent)) append(around, name, agent.name);
  }
  return around;
});

function pointsOfGuard(
  of: 'agent' | 'tool',
  agent: string,
  condition?: Expression,
): CoveragePoint[] {
  if (!condition) return [];
  return [true, false].map((taken) => {
    const key = KEYS.guard(of, agent, taken);
    return { kind: 'guard', key, agent, span: condition.span, of, condition, taken };
  });
}

function placesReachedBy(bot: CompiledBot, event: TurnEvent): string[] {
  if (event.type === 'route') return [KEYS.route(event.from, event.to)];
  if (event.type === 'event') {
    // A handler without steps never runs. That its event came is all there is to cover.
    const handler = bot.agents.get(event.name);
    const isEmpty = handler && !hasWrittenSteps(handler);
    return isEmpty && !event.isHeld ? [KEYS.agent(event.name)] : [];
  }
  if (event.type !== 'step') return [];
  const { agent, id, taken } = event;
  if (taken !== undefined) return [KEYS.branch(agent, id, taken)];
  // A stand-in has its agent's name, but steps of its own.
  const isOwn = bot.agents.get(agent)?.program.some((step) => step.id === id);
  return isOwn ? [KEYS.agent(agent), KEYS.step(agent, id)] : [];
}

function pointsIn(of: Agent): CoveragePoint[] {
  const { name: agent } = of;
  const routes = (of.type === 'ensemble' ? of.members : []).map(
    ({ agent: to, span }): CoveragePoint => {
      return { kind: 'route', key: KEYS.route(agent, to), agent, span, to };
    },
  );
  return [
    { kind: 'agent', key: KEYS.agent(agent), agent, span: of.span },
    ...pointsOfGuard('agent', agent, of.guard?.requires),
    ...routes,
    ...of.program.filter(({ implied }) => !implied).flatMap((step) => pointsAt(agent, step)),
    ...limitOf(of),
  ];
}

function pointsAt(agent: string, step: Instruction): CoveragePoint[] {
  const { id, span } = step;
  const hasWays = effectsOf(step).isDecision || ('within' in step && step.within !== undefined);
  const ways = hasWays ? waysOf(agent, step, span) : [];
  return [{ kind: 'step', key: KEYS.step(agent, id), agent, span, step }, ...ways];
}

/** Both ends of the `within` in an llm agent's `uses`. */
function limitOf(agent: Agent): CoveragePoint[] {
  const work = agent.program.find(({ op }) => op === 'work');
  const use = agent.type === 'llm' ? agent.escalate : undefined;
  return work && use?.within ? waysOf(agent.name, work, use.span) : [];
}

function waysOf(agent: string, step: Instruction, span: Span): CoveragePoint[] {
  return [true, false].map((taken) => {
    return { kind: 'branch', key: KEYS.branch(agent, step.id, taken), agent, span, step, taken };
  });
}

export type CountedPoint = CoveragePoint & { hits: number };

/** Every point of a bot, with how often it was reached. */
export type Coverage = CountedPoint[];

export interface Tally {
  covered: number;
  total: number;
}

/** `bot` is the bot as it is written, without stand-ins. The events are of traced turns. */
export function coverageOf(bot: CompiledBot, events: Iterable<TurnEvent>): Coverage {
  const hits = new Map<string, number>();
  for (const event of events) {
    for (const key of keysReachedBy(bot, event)) hits.set(key, (hits.get(key) ?? 0) + 1);
  }
  return pointsOf(bot).map((point) => ({ ...point, hits: hits.get(point.key) ?? 0 }));
}

/** Each file's points, in the order of its lines. A file that several bots include counts once. */
export function byFile(coverage: Coverage): Map<string, Coverage> {
  const files = new Map<string, Map<string, CountedPoint>>();
  for (const point of coverage) {
    const points = files.get(point.span.file) ?? new Map<string, CountedPoint>();
    points.set(point.key, { ...point, hits: point.hits + (points.get(point.key)?.hits ?? 0) });
    files.set(point.span.file, points);
  }
  return new Map(
    [...files].map(([file, points]) => [
      file,
      [...points.values()].sort((a, b) => a.span.line - b.span.line),
    ]),
  );
}

export function kindOf({ kind }: CoveragePoint): (typeof KINDS)[number] {
  return kind === 'guard' ? 'branch' : kind;
}

export function tallyOf(coverage: Coverage, kind: (typeof KINDS)[number]): Tally {
  const points = coverage.filter((point) => kindOf(point) === kind);
  return { covered: points.filter(({ hits }) => hits > 0).length, total: points.length };
}
