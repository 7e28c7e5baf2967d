import type { Agent, CompiledBot, Exit, Fallback } from '../../program/bot.ts';
import { effectsOf } from '../../program/effects.ts';
import type { Wording } from '../../program/source-text.ts';
import { addNode, plain, type Edge, type Graph, type GraphNode, type Twig } from './graph.ts';

/** Something that an agent can hand over to, and how. */
interface Link extends Pick<Edge, 'label' | 'isAside'> {
  target: 'agent' | 'tool' | 'text';
  name: string;
}

/** A bot's agents, with their members, calls, tools, fallbacks and exits. */
export function graphOfBot(bot: CompiledBot, wording: Wording): Graph {
  const graph: Graph = { title: plain(bot.name), nodes: [], edges: [], outline: [] };
  const placed = new Map<string, GraphNode>();
  const queue: { agent: Agent; node: GraphNode; children: Twig[] }[] = [];

  function twigFor({ target, name, label }: Link): Twig & { node: GraphNode } {
    const key = `${target}:${name}`;
    const known = target === 'text' ? undefined : placed.get(key);
    if (known) return { lead: label, node: known, isRepeat: target === 'agent', children: [] };
    const agent = target === 'agent' ? bot.agents.get(name) : undefined;
    const node = addNode(graph, { ...lookOf(agent ?? target), text: name });
    const children: Twig[] = [];
    placed.set(key, node);
    if (agent) queue.push({ agent, node, children });
    return { lead: label, node, children };
  }

  for (const name of [bot.start, ...bot.agents.keys()]) {
    if (placed.has(`agent:${name}`)) continue;
    graph.outline.push(twigFor({ target: 'agent', name }));
    // Breadth first, so that an agent is opened where it is nearest to the start.
    for (const { agent, node, children } of queue) {
      for (const link of linksOf(agent, wording)) {
        const twig = twigFor(link);
        children.push(twig);
        graph.edges.push({
          from: node.id,
          to: twig.node.id,
          label: link.label,
          isAside: link.isAside,
        });
      }
    }
    queue.length = 0;
  }
  return graph;
}

export function lookOf(what: Agent | Link['target']): Pick<GraphNode, 'kind' | 'caption'> {
  if (typeof what !== 'string') return { kind: what.type, caption: `${what.type} agent` };
  return what === 'tool' ? { kind: 'tool', caption: 'tool' } : { kind: 'say', caption: 'policy' };
}

function linksOf(agent: Agent, wording: Wording): Link[] {
  const calls = agent.program.flatMap((step): Link[] => {
    const { call } = effectsOf(step);
    return call && call.kind !== 'subflow'
      ? [{ target: call.kind, name: call.name, label: 'call' }]
      : [];
  });
  const links = [...calls, ...ownLinksOf(agent, wording)];
  return [...new Map(links.map((link) => [JSON.stringify(link), link])).values()];
}

function ownLinksOf(agent: Agent, wording: Wording): Link[] {
  switch (agent.type) {
    case 'llm':
      return [
        ...agent.uses.map(({ tool }): Link => ({ target: 'tool', name: tool, label: 'uses' })),
        ...agent.knowledge.map((name): Link => ({ target: 'agent', name, label: 'knowledge' })),
      ];
    case 'flow':
      return policyLinks('fallback', agent.fallback, wording);
    case 'ensemble':
      return [
        ...agent.members.map((member): Link => ({ target: 'agent', name: member.agent })),
        ...policyLinks('fallback', agent.fallback, wording),
        ...policyLinks('exit', agent.exit, wording),
      ];
    case 'script':
      return [{ target: 'tool', name: agent.run, label: 'run' }];
    case 'kb':
      return [];
  }
}

function policyLinks(label: string, policy: Fallback | Exit | undefined, wording: Wording): Link[] {
  const link = (target: Link['target'], name: string): Link[] => [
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
      return link('text', wording.of(policy.text));
    case 'policy':
      return link('text', policy.text);
  }
}
