import { agentNamed, type Agent, type CompiledBot, type EnsembleAgent } from '../../program/bot.ts';
import { effectsOf } from '../../program/effects.ts';
import { isGate } from '../place.ts';
import type { TaskRequest } from '../request.ts';
import { currentTask, type Frame } from '../state.ts';
import type { Turn } from '../turn.ts';

/** A member that could take a message. */
export interface Candidate {
  agent: Agent;
  /** As in a `TaskRequest`. */
  path: string[];
  /** The nested ensembles on the way to it. */
  within: EnsembleAgent[];
  /** An ensemble on the way has steps to run first, or a `requires` does not hold. */
  isGated: boolean;
}

/**
 * The members of every ensemble on the stack, innermost first, without those of the task at hand.
 * A nested ensemble stands for its own members, so that routing through it is one decision.
 */
export function candidatesOf(bot: CompiledBot, stack: Frame[]): Candidate[] {
  const task = currentTask(stack);
  const ensembles = stack
    .map((frame) => agentNamed(bot, frame.agent))
    .filter((agent) => agent.type === 'ensemble');
  const gates = new Set(stack.filter((frame) => isGate(bot, frame)).map(({ agent }) => agent));
  const taken = new Set([...task.map(({ agent }) => agent), ...ensembles.map(({ name }) => name)]);

  const membersOf = (owner: EnsembleAgent, within: EnsembleAgent[]): Candidate[] =>
    (within.at(-1) ?? owner).members.flatMap((member) => {
      if (taken.has(member.agent)) return [];
      taken.add(member.agent);
      const agent = agentNamed(bot, member.agent);
      if (agent.type === 'ensemble') return membersOf(owner, [...within, agent]);
      const path = [owner, ...within, agent].map(({ name }) => name);
      return [{ agent, within, path, isGated: gates.has(owner.name) || within.some(hasSteps) }];
    });
  const members = ensembles.reverse().flatMap((owner) => membersOf(owner, []));
  const path = pathToPerson(bot, stack);
  if (!path || taken.has(path[1])) return members;
  return [...members, { agent: agentNamed(bot, path[1]), within: [], path, isGated: false }];
}

/** The way to the bot's `escalation` agent, unless it has none or that is at work already. */
export function pathToPerson(
  { escalation }: CompiledBot,
  stack: Frame[],
): [string, string] | undefined {
  const [first] = stack;
  const isAtWork = stack.some(({ agent }) => agent === escalation?.agent);
  return escalation && first && !isAtWork ? [first.agent, escalation.agent] : undefined;
}

/** Whether this message is one too many that nothing has understood. */
export function needsPerson({ bot, state, speech }: Turn): boolean {
  const isTooMany = (state.misunderstood ?? 0) + 1 >= (bot.escalation?.afterMisses ?? Infinity);
  return speech.hasMissed === true && isTooMany && pathToPerson(bot, state.stack) !== undefined;
}

export function hasSteps({ program }: Agent): boolean {
  return program.some((step) => !step.implied && !effectsOf(step).wait?.leavesMessage);
}

/** The ensemble whose steps must end before this request may start, if there is one. */
export function gateOf({ bot, state }: Turn, { path }: TaskRequest): Frame | undefined {
  // A user who can't get through those steps needs a person most.
  if (path.length === 2 && path[1] === bot.escalation?.agent) return undefined;
  return state.stack.find((frame) => frame.agent === path[0] && isGate(bot, frame));
}

/** The member that a request is for. */
export function memberOf(bot: CompiledBot, { path }: TaskRequest): Agent {
  return agentNamed(bot, path.at(-1) ?? '');
}

/** A candidate as a model is told of it. */
export function describeCandidate({ agent, within }: Candidate): string {
  const descriptions = [...within, agent].map(({ description }) => description.trim());
  const examples = [...agent.examples, ...(agent.guard ? [] : factsOf(agent))]
    .slice(0, 3)
    .map((example) => JSON.stringify(example));
  const about = [...descriptions, examples.length > 0 ? `(e.g. ${examples.join(', ')})` : ''];
  return `- ${[agent.name, about.filter(Boolean).join(' ')].filter(Boolean).join(': ')}`;
}

/** A kb agent's facts and what its rules conclude, in words. */
export function factsOf(agent: Agent): string[] {
  if (agent.type !== 'kb' || !agent.reasoning) return [];
  const { facts, prose, rules } = agent.reasoning;
  return [
    ...prose,
    ...facts.map((triple) => triple.join(' ')),
    ...rules.map(({ conclusion }) => conclusion.triple[1]),
  ];
}

/** A candidate as a user is told of it in a sentence. For a button, see titles.ts. */
export function titleOf(agent: Agent): string {
  return agent.title || summaryOf(agent);
}

export function summaryOf(agent: Agent): string {
  return agent.description.trim().split('\n')[0] || agent.name.replaceAll('_', ' ');
}
