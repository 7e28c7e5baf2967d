import type { Agent, CompiledBot } from '../../program/bot.ts';
import type { Instruction } from '../../program/instruction.ts';
import { addNode, plain, type Graph, type GraphNode, type Twig } from './graph.ts';
import { lookOf } from './of-bot.ts';
import { stepOf, targetOf } from './step.ts';
import type { Wording } from './wording.ts';

/** An agent's steps or one of its subflows: the instructions from `start` up to `end`. */
interface Section {
  head: GraphNode;
  start: number;
  end: number;
}

/** One agent's steps and subflows. */
export function graphOfAgent(bot: CompiledBot, agent: Agent, wording: Wording): Graph {
  const graph: Graph = { title: plain(agent.name), nodes: [], edges: [], outline: [] };
  const { program } = agent;
  const sections = addSections(graph, agent, wording);
  const steps = program.map((instruction, index) => {
    if (isSkip(instruction)) return undefined;
    const { exits, ...look } = stepOf(instruction, index, { bot, agent, wording });
    return { node: addNode(graph, { ...look, instruction: instruction.id }), exits };
  });
  const subflows = new Map(sections.slice(1).map(({ start, head }) => [start, head]));

  function nodeAt(index: number): GraphNode | undefined {
    const instruction = program[index];
    return isSkip(instruction) ? nodeAt(instruction.to) : steps[index]?.node;
  }
  const heads = sections.map(({ head, start }) => ({ node: head, exits: [{ to: start }] }));
  for (const { node, exits } of [...heads, ...steps.filter((step) => step !== undefined)]) {
    for (const { to, ...edge } of exits) {
      const target = ('isAside' in edge ? subflows.get(to) : undefined) ?? nodeAt(to);
      if (target) graph.edges.push({ ...edge, from: node.id, to: target.id });
    }
  }

  const labels = new Map<GraphNode | undefined, string>();
  for (const jump of program) {
    if (jump.op !== 'jump' || jump.implied) continue;
    const name = plain(targetOf(jump));
    if (subflows.get(jump.to)?.text !== name) labels.set(nodeAt(jump.to), `${name}:`);
  }

  function twigsOf(start: number, end: number): Twig[] {
    const twigs: Twig[] = [];
    for (let index = start; index < end;) {
      const node = steps[index]?.node;
      const { thenEnd, elseEnd } = armsAt(program, index);
      const children = twigsOf(index + 1, thenEnd);
      if (node) twigs.push({ lead: labels.get(node), node, children });
      if (elseEnd > thenEnd) twigs.push({ lead: 'else', children: twigsOf(thenEnd, elseEnd) });
      index = elseEnd;
    }
    return twigs;
  }
  graph.outline = sections.map(({ head, start, end }) => ({
    node: head,
    children: twigsOf(start, end),
  }));
  return graph;
}

/** The compiler closes the steps and each subflow with an ending that has the span of their name. */
function addSections(graph: Graph, agent: Agent, wording: Wording): Section[] {
  const sections: Section[] = [];
  for (const [index, { implied, op, span }] of agent.program.entries()) {
    if (!implied || (op !== 'return' && op !== 'work')) continue;
    const start = sections.at(-1)?.end ?? 0;
    const head = addNode(
      graph,
      start === 0
        ? { ...lookOf(agent), text: agent.name }
        : { kind: 'flow', caption: 'subflow', text: wording.at(span) },
    );
    sections.push({ head, start, end: index + 1 });
  }
  return sections;
}

/** Where the steps under an instruction end, and where those of its `else` do. */
function armsAt(program: Instruction[], index: number): { thenEnd: number; elseEnd: number } {
  const branch = program[index];
  if (branch?.op !== 'branch') return { thenEnd: index + 1, elseEnd: index + 1 };
  const last = program[branch.otherwise - 1];
  const hasMore = isSkip(last) && last.span === branch.span;
  return { thenEnd: branch.otherwise, elseEnd: hasMore ? last.to : branch.otherwise };
}

/** The jump over an `else`, which is no step of the author's and gets no box. */
function isSkip(
  instruction?: Instruction,
): instruction is Instruction & { op: 'jump'; implied: true } {
  return instruction?.op === 'jump' && instruction.implied === true;
}
