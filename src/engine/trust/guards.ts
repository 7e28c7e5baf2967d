import { closure, memo } from '../../collections.ts';
import {
  agentNamed,
  delegatesOf,
  interruptersOf,
  otherwiseAgentOf,
  type Agent,
  type CompiledBot,
} from '../../program/bot.ts';
import { agentsUsedBy } from '../../program/control-flow.ts';
import { flatten, type Expression } from '../../program/expression.ts';
import { applyOperator } from '../../program/operators.ts';
import { evaluate, holds, type Environment } from '../evaluate.ts';
import { phrase, wording } from '../speech.ts';
import type { Frame } from '../state.ts';
import { isConcurrent, type Turn } from '../turn.ts';
import { undecidable } from './secrets.ts';

/* Whose `requires` apply to an agent at work, and whether they hold. */

/** An agent whose `requires` applies, and the lowest frame that it covers. */
export interface CoveringAgent {
  agent: Agent;
  frame: Frame;
}

const hasGuards = memo(({ agents }: CompiledBot) =>
  [...agents.values()].some(({ guard }) => guard),
);

/** Values that have no order, such as "1,000" and 100, fail a condition even under a `not`. */
export function isMet(environment: Environment, requires: Expression): boolean {
  const isOrdered = (part: Expression): boolean => {
    if (part.kind !== 'binary' || !['<', '<=', '>', '>='].includes(part.operator)) return true;
    const [left, right] = [evaluate(environment, part.left), evaluate(environment, part.right)];
    if (left === null || right === null) return true;
    return applyOperator('<', left, right) !== applyOperator('>=', left, right);
  };
  const isDecidable = flatten(requires).every(isOrdered) && !undecidable(environment, requires);
  return isDecidable && holds(environment, requires);
}

export function isAllowed(environment: Environment, { guard }: Agent): boolean {
  return !guard || isMet(environment, guard.requires);
}

/** The outermost unmet guard among the frame's own, its callers' and its ensembles'. */
export function unmetGuardOf(turn: Environment, top: Frame): CoveringAgent | undefined {
  if (!hasGuards(turn.bot)) return undefined;
  const covering = coveringAgents(turn, top);
  // A member that signs the user in can't require that they are signed in.
  const isRemedied = (guarded: Agent, at: number): boolean =>
    covering.slice(at + 1).some(({ agent }) => agent.name === otherwiseAgentOf(guarded));
  return covering.find(({ agent }, at) => !isAllowed(turn, agent) && !isRemedied(agent, at));
}

/** Whether a request's member could start now, by way of the ensembles on its path. */
export function isPathAllowed(turn: Environment, path: string[]): boolean {
  const { bot, state } = turn;
  if (!hasGuards(bot)) return true;
  const [owner = ''] = path;
  const frame = state.stack.findLast(({ agent }) => agent === owner);
  const outer = frame
    ? coveringAgents(turn, frame).map(({ agent }) => agent)
    : ensemblesAround(bot, owner);
  return [...outer, ...path.map((name) => agentNamed(bot, name))].every((agent) =>
    isAllowed(turn, agent),
  );
}

/** What the user or the caller is told when an agent may not start. */
export function refusalText(turn: Turn, { guard }: Agent): string {
  const { otherwise } = guard ?? {};
  return otherwise?.kind === 'text' ? wording(turn, otherwise.text) : phrase(turn, 'not_allowed');
}

/** Whether an unmet guard still has an agent to try in this turn. */
export function hasOtherwiseToRun(turn: Turn, agent: Agent): boolean {
  const hasRun = turn.otherwiseEndings.has(agent.name);
  return otherwiseAgentOf(agent) !== undefined && !hasRun && !isConcurrent(turn);
}

/** Outermost first. */
function coveringAgents({ bot, state }: Environment, top: Frame): CoveringAgent[] {
  const { stack, alone } = state;
  const covering: CoveringAgent[] = [];
  let [at, frame] = [stack.indexOf(top), top];
  for (let next: Frame | undefined = top; next; next = stack[at]) {
    frame = next;
    covering.unshift({ agent: agentNamed(bot, frame.agent), frame });
    if (frame.entry !== 'called' && frame.entry !== 'routed') return covering;
    at = frame.entry === 'called' ? at - 1 : ownerOf(bot, stack.slice(0, at), frame);
  }
  // It runs alone, or its ensemble has been left. That is no way round the ensemble's guard.
  const isDetached = frame.entry === 'routed' || frame.agent === alone;
  const around = isDetached ? ensemblesAround(bot, frame.agent) : [];
  const callers = frame === stack[0] && alone !== undefined ? guardsOnEveryWayTo(bot, alone) : [];
  return [...[...callers, ...around].map((agent) => ({ agent, frame })), ...covering];
}

function ownerOf(bot: CompiledBot, below: Frame[], member: Frame): number {
  return below.findLastIndex(({ agent }) =>
    delegatesOf(agentNamed(bot, agent)).includes(member.agent),
  );
}

/** The agents that delegate to this one, at any depth, outermost first. */
function ensemblesAround({ agents }: CompiledBot, name: string): Agent[] {
  const ownersOf = (inner: string): Agent[] =>
    [...agents.values()].filter((agent) => delegatesOf(agent).includes(inner));
  return [...closure(ownersOf(name), (owner) => ownersOf(owner.name))].reverse();
}

/** The guarded agents that a conversation can't get to this one without. */
function guardsOnEveryWayTo(bot: CompiledBot, name: string): Agent[] {
  const { without = [] } = reachesOf(bot).find(({ all }) => all.has(name)) ?? {};
  return without.flatMap(({ guarded, reached }) =>
    guarded.name !== name && !reached.has(name) ? guarded : [],
  );
}

/** From the start first, so that a handler's way to an agent lifts no guard for a client that starts it. */
const reachesOf = memo((bot: CompiledBot) =>
  [[bot.start], interruptersOf(bot)].map((roots) => ({
    all: reachAvoiding(bot, roots, undefined),
    without: [...bot.agents.values()]
      .filter(({ guard }) => guard)
      .map((guarded) => ({ guarded, reached: reachAvoiding(bot, roots, guarded) })),
  })),
);

/** The agents that can run while one's `requires` does not hold. Its `otherwise` is among them. */
function reachAvoiding(bot: CompiledBot, roots: string[], closed: Agent | undefined): Set<string> {
  return closure(roots, (name) => {
    const agent = agentNamed(bot, name);
    return agent === closed
      ? [otherwiseAgentOf(agent) ?? []].flat()
      : agentsUsedBy(agent, bot.tools);
  });
}
