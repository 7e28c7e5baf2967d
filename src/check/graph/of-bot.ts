import type { Agent, CompiledBot, Exit, Fallback } from '../../program/bot.ts';
import { effectsOf } from '../../program/effects.ts';
import type { Expression } from '../../program/expression.ts';
import type { Instruction, InstructionOf } from '../../program/instruction.ts';
import type { SourceText } from '../../program/source-text.ts';
import type { Policy } from '../../program/trust.ts';
import { isEventStep } from '../analysis/events.ts';
import {
  addNode,
  plain,
  type Edge,
  type Graph,
  type GraphNode,
  type OutlineItem,
} from './graph.ts';

/** Something that an agent can hand over to, and how. */
interface AgentLink extends Pick<Edge, 'label' | 'isAside'> {
  target: 'agent' | 'tool' | 'queue' | 'text';
  name: string;
}

/** A bot's agents, with their members, calls, tools, fallbacks, exits, queues and events. */
export function graphOfBot(bot: CompiledBot, source: SourceText): Graph {
  const graph: Graph = { title: plain(bot.name), nodes: [], edges: [], outline: [] };
  const placed = new Map<string, GraphNode>();
  const queue: { agent: Agent; node: GraphNode; children: OutlineItem[] }[] = [];

  function itemFor({ target, name, label }: AgentLink): OutlineItem & { node: GraphNode } {
    const key = `${target}:${name}`;
    const known = target === 'text' ? undefined : placed.get(key);
    if (known) return { lead: label, node: known, isRepeat: target === 'agent', children: [] };
    const agent = target === 'agent' ? bot.agents.get(name) : undefined;
    const guard =
      target === 'tool' ? (bot.policies.get(name) ?? bot.agents.get(name)?.guard) : agent?.guard;
    const text = guardedName(name, guard, source);
    const node = addNode(graph, { ...headingOf(agent ?? target, bot), text, agent: agent?.name });
    const children: OutlineItem[] = [];
    placed.set(key, node);
    if (agent) queue.push({ agent, node, children });
    return { lead: label, node, children };
  }

  const rootOf = (name: string): AgentLink => ({ target: 'agent', name });
  const guardrails = Object.entries(bot.guardrails).flatMap(([side, list]) =>
    list.map(({ kind, name }): AgentLink => ({ target: kind, name, label: `${side} guardrail` })),
  );
  const escalation = bot.escalation
    ? [{ ...rootOf(bot.escalation.agent), label: 'escalation' }]
    : [];
  const roots = [rootOf(bot.start), ...guardrails, ...escalation, ...bot.events.map(rootOf)];
  for (const root of [...roots, ...[...bot.agents.keys()].map(rootOf)]) {
    if (!root.label && placed.has(`agent:${root.name}`)) continue;
    const top = itemFor(root);
    const [start] = graph.nodes;
    graph.outline.push(top);
    if (root.label && start) {
      graph.edges.push({ from: start.id, to: top.node.id, label: root.label, isAside: true });
    }
    // Breadth first, so that an agent is opened where it is nearest to the start.
    for (const { agent, node, children } of queue) {
      for (const link of linksOf(agent, source)) {
        const item = itemFor(link);
        children.push(item);
        graph.edges.push({
          from: node.id,
          to: item.node.id,
          label: link.label,
          isAside: link.isAside,
        });
      }
    }
    queue.length = 0;
  }
  return graph;
}

export function guardedName(
  name: string,
  { requires }: Pick<Policy, 'requires'> = {},
  source: SourceText,
): string {
  return requires ? `${name} (requires ${source.of(requires)})` : name;
}

export function headingOf(
  what: Agent | AgentLink['target'],
  { events }: CompiledBot,
): Pick<GraphNode, 'kind' | 'caption'> {
  if (what === 'tool' || what === 'queue') return { kind: what, caption: what };
  if (typeof what === 'string') return { kind: 'say', caption: 'policy' };
  if (events.includes(what.name)) return { kind: 'event', caption: 'event' };
  return { kind: what.type, caption: `${what.type} agent` };
}

/** As in "within 5m" or "1h before when". Empty for a step that has no time. */
export function timeOf(
  { within, after, at, before }: Partial<Record<'within' | 'after' | 'at' | 'before', Expression>>,
  source: SourceText,
): string {
  if (within) return `within ${source.of(within)}`;
  if (after) return `after ${source.of(after)}`;
  return at ? `${before ? `${source.of(before)} before` : 'at'} ${source.of(at)}` : '';
}

function timed(action: string, time: string): string {
  return time === '' ? action : plain(`${action} (${time})`);
}

function queueLink(
  target: Pick<InstructionOf<'escalate'>, 'queue' | 'within'>,
  source: SourceText,
): AgentLink {
  return {
    target: 'queue',
    name: target.queue,
    label: timed('escalate', timeOf(target, source)),
  };
}

function linksOfStep(step: Instruction, source: SourceText): AgentLink[] {
  const { call } = effectsOf(step);
  if (call?.kind === 'tool' || call?.kind === 'agent')
    return [{ target: call.kind, name: call.name, label: 'call' }];
  if (step.op === 'escalate') return [queueLink(step, source)];
  if (!isEventStep(step)) return [];
  const time = step.op === 'unschedule' ? '' : timeOf(step, source);
  const label = timed(step.op === 'awaitEvent' ? 'wait' : step.op, time);
  return [{ target: 'agent', name: step.event, label, isAside: true }];
}

function linksOf(agent: Agent, source: SourceText): AgentLink[] {
  const calls = agent.program.flatMap((step) => linksOfStep(step, source));
  const otherwise = policyLinks('otherwise', agent.guard?.otherwise, source);
  const links = [...otherwise, ...calls, ...ownLinksOf(agent, source)];
  return [...new Map(links.map((link) => [JSON.stringify(link), link])).values()];
}

function ownLinksOf(agent: Agent, source: SourceText): AgentLink[] {
  switch (agent.type) {
    case 'llm':
      return [
        ...agent.uses.map(({ tool }): AgentLink => ({ target: 'tool', name: tool, label: 'uses' })),
        ...(agent.escalate ? [queueLink(agent.escalate, source)] : []),
        ...agent.knowledge.map((name): AgentLink => ({
          target: 'agent',
          name,
          label: 'knowledge',
        })),
      ];
    case 'flow':
      return policyLinks('fallback', agent.fallback, source);
    case 'ensemble':
      return [
        ...agent.members.map((member): AgentLink => ({ target: 'agent', name: member.agent })),
        ...policyLinks('fallback', agent.fallback, source),
        ...policyLinks('exit', agent.exit, source),
      ];
    case 'script':
      return [{ target: 'tool', name: agent.run, label: 'run' }];
    case 'kb':
      return [];
  }
}

function policyLinks(
  label: string,
  policy: Fallback | Exit | undefined,
  source: SourceText,
): AgentLink[] {
  const link = (target: AgentLink['target'], name: string): AgentLink[] => [
    { target, name, label, isAside: true },
  ];
  switch (policy?.kind) {
    case undefined:
      return [];
    case 'default':
      return link('text', 'default');
    case 'agent':
      return link('agent', policy.agent);
    case 'text':
      return link('text', source.of(policy.text));
    case 'policy':
      return link('text', policy.text);
  }
}
