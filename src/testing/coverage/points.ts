import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Span } from '../../diagnostics/diagnostic.ts';
import type { TurnEvent } from '../../engine/events.ts';
import type { Agent, CompiledBot } from '../../program/bot.ts';
import type { Instruction } from '../../program/instruction.ts';
import { packagePath } from '../../system/package.ts';

/** Something in a bot that a conversation can reach. */
export type Point = {
  /** Unique in its bot, and the same after an edit to wording or to other agents. */
  key: string;
  agent: string;
  span: Span;
} & (
  | { kind: 'agent' }
  | { kind: 'route'; to: string }
  | { kind: 'step'; step: Instruction }
  /** `taken`: the condition held, the bounded `next` jumped, or the `until` accepted. */
  | { kind: 'branch'; step: Instruction; taken: boolean }
);

export const KINDS: Point['kind'][] = ['agent', 'route', 'step', 'branch'];

const KEYS = {
  agent: (agent: string) => `agent ${agent}`,
  route: (from: string, to: string) => `route ${from} ${to}`,
  step: (agent: string, id: string) => `step ${agent} ${id}`,
  branch: (agent: string, id: string, taken: boolean) => `branch ${agent} ${id} ${taken}`,
};

/** Troupe's ready-made agents are not the author's to test, and are left out. */
export function pointsOf(bot: CompiledBot): Point[] {
  return [...bot.agents.values()].filter(({ span }) => !isReadyMade(span)).flatMap(pointsIn);
}

export function isReadyMade({ file }: Span): boolean {
  return dirname(resolve(file)) === packagePath('agents');
}

/** The keys of the points that an event shows to be reached. */
export function keysReachedBy(bot: CompiledBot, event: TurnEvent): string[] {
  if (event.type === 'route') return [KEYS.route(event.from, event.to)];
  if (event.type !== 'step') return [];
  const { agent, id, taken } = event;
  if (taken !== undefined) return [KEYS.branch(agent, id, taken)];
  // A stand-in has its agent's name, but steps of its own.
  const isOwn = bot.agents.get(agent)?.program.some((step) => step.id === id);
  return isOwn ? [KEYS.agent(agent), KEYS.step(agent, id)] : [];
}

function pointsIn(of: Agent): Point[] {
  const { name: agent } = of;
  const routes = (of.type === 'ensemble' ? of.members : []).map(({ agent: to, span }): Point => {
    return { kind: 'route', key: KEYS.route(agent, to), agent, span, to };
  });
  return [
    { kind: 'agent', key: KEYS.agent(agent), agent, span: of.span },
    ...routes,
    ...of.program.filter(({ implied }) => !implied).flatMap((step) => pointsAt(agent, step)),
  ];
}

function pointsAt(agent: string, step: Instruction): Point[] {
  const { id, span } = step;
  const ways = (hasTwoWays(step) ? [true, false] : []).map((taken): Point => {
    return { kind: 'branch', key: KEYS.branch(agent, id, taken), agent, span, step, taken };
  });
  return [{ kind: 'step', key: KEYS.step(agent, id), agent, span, step }, ...ways];
}

function hasTwoWays(step: Instruction): boolean {
  if (step.op === 'jump') return step.tries !== undefined;
  if (step.op === 'ask') return step.until !== undefined;
  return step.op === 'branch';
}
