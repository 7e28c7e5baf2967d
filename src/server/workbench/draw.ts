import { isTag, isText, type ParentNode } from 'domhandler';
import { parseDocument } from 'htmlparser2';
import type { Graph } from '../../check/graph/graph.ts';
import { graphOfAgent } from '../../check/graph/of-agent.ts';
import { graphOfBot } from '../../check/graph/of-bot.ts';
import { toSvg } from '../../check/graph/svg.ts';
import { redactSource } from '../../diagnostics/redact.ts';
import { quote } from '../../diagnostics/report.ts';
import { sourceTextOf } from '../../program/source-text.ts';
import type { RunnableBot } from '../../runtime/compile.ts';
import { Refusal } from '../refusals.ts';
import type { SvgNode } from './view.ts';

/** Boxes plus arrows. Laying them out blocks the event loop. */
const MAX_PARTS = 500;

/** The steps of one agent or, without a name, the whole bot. */
export function drawGraph(running: RunnableBot, agent: string | undefined): SvgNode | undefined {
  const graph = graphOf(running, agent);
  const parts = graph.nodes.length + graph.edges.length;
  if (parts > MAX_PARTS) {
    const message = `This graph has ${parts} boxes and arrows, and the workbench draws up to ${MAX_PARTS}. Use troupe graph.`;
    throw new Refusal(422, 'graph_too_large', message);
  }
  const nodes = graph.nodes.map((node) => ({ ...node, text: redactSource(node.text) }));
  const [svg] = svgChildrenOf(parseDocument(toSvg({ ...graph, nodes }), { xmlMode: true })).filter(
    isSvgNode,
  );
  const boxes = svg?.children.filter(isSvgNode).filter(({ tag }) => tag === 'g') ?? [];
  for (const [index, { kind, text, instruction }] of nodes.entries()) {
    const box = boxes[index];
    if (!box) continue;
    if (agent !== undefined) box.stepRef = instruction ? { agent, id: instruction } : undefined;
    else if (running.bot.agents.get(text)?.type === kind) box.stepRef = { agent: text };
  }
  return svg;
}

function graphOf({ bot, texts }: RunnableBot, name: string | undefined): Graph {
  if (name === undefined) return graphOfBot(bot, sourceTextOf(texts));
  const agent = bot.agents.get(name);
  if (!agent)
    throw new Refusal(404, 'unknown_agent', `${quote(name)} is not an agent of this bot.`);
  return graphOfAgent(bot, agent, sourceTextOf(texts));
}

function svgChildrenOf({ children }: ParentNode): SvgNode['children'] {
  return children.flatMap((node): SvgNode['children'] => {
    if (isTag(node))
      return [{ tag: node.name, attributes: node.attribs, children: svgChildrenOf(node) }];
    return isText(node) ? [node.data] : [];
  });
}

function isSvgNode(child: SvgNode | string): child is SvgNode {
  return typeof child !== 'string';
}
