import { isTag, isText, type ParentNode } from 'domhandler';
import { parseDocument } from 'htmlparser2';
import type { Graph } from '../../check/graph/graph.ts';
import { graphOfAgent } from '../../check/graph/of-agent.ts';
import { graphOfBot } from '../../check/graph/of-bot.ts';
import { toSvg } from '../../check/graph/svg.ts';
import { redactSource, type Redact } from '../../diagnostics/redact.ts';
import { quote } from '../../diagnostics/report.ts';
import type { CompiledBot } from '../../program/bot.ts';
import type { SourceText } from '../../program/source-text.ts';
import type { RunnableBot } from '../../runtime/compile.ts';
import { Refusal } from '../refusals.ts';
import { wordingOf } from './describe.ts';
import type { SvgNode } from './view.ts';

/** Boxes plus arrows. Laying them out blocks the event loop. */
const MAX_PARTS = 500;

/** The steps of one agent or, without a name, the whole bot. */
export function drawGraph(
  running: RunnableBot,
  agent: string | undefined,
  redact: Redact,
): SvgNode | undefined {
  const graph = graphOf(running.bot, agent, wordingOf(running, redact));
  const parts = graph.nodes.length + graph.edges.length;
  if (parts > MAX_PARTS) {
    const message = `This graph has ${parts} boxes and arrows, and the workbench draws up to ${MAX_PARTS}. Use troupe graph.`;
    throw new Refusal(422, 'graph_too_large', message);
  }
  // Before the layout, which may break a secret across lines.
  const nodes = graph.nodes.map((node) => ({ ...node, text: redact(redactSource(node.text)) }));
  const [svg] = svgChildrenOf(parseDocument(toSvg({ ...graph, nodes }), { xmlMode: true })).filter(
    isSvgNode,
  );
  const boxes = svg?.children.filter(isSvgNode).filter(({ tag }) => tag === 'g') ?? [];
  for (const [index, { instruction, agent: name }] of graph.nodes.entries()) {
    const box = boxes[index];
    if (!box) continue;
    if (agent !== undefined) box.stepRef = instruction ? { agent, id: instruction } : undefined;
    else if (name !== undefined) box.stepRef = { agent: name };
  }
  return svg;
}

function graphOf(bot: CompiledBot, name: string | undefined, wording: SourceText): Graph {
  if (name === undefined) return graphOfBot(bot, wording);
  const agent = bot.agents.get(name);
  if (!agent)
    throw new Refusal(404, 'unknown_agent', `${quote(name)} is not an agent of this bot.`);
  return graphOfAgent(bot, agent, wording);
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
