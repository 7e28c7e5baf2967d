import { WORK_NAMES, type Agent, type CompiledBot } from '../../program/bot.ts';
import { toolsOf } from '../../program/control-flow.ts';
import type { Instruction, InstructionOf } from '../../program/instruction.ts';
import type { SourceText } from '../../program/source-text.ts';
import { asksToConfirm } from '../analysis/waiting.ts';
import {
  addNode,
  plain,
  type Edge,
  type Graph,
  type GraphNode,
  type OutlineItem,
} from './graph.ts';
import { guardedName, headingOf, timeOf } from './of-bot.ts';

/** An agent's steps or one of its subflows: the instructions from `start` up to `end`. */
interface GraphSection {
  head: GraphNode;
  start: number;
  end: number;
}

/** One agent's steps and subflows. */
export function graphOfAgent(bot: CompiledBot, agent: Agent, source: SourceText): Graph {
  const graph: Graph = { title: plain(agent.name), nodes: [], edges: [], outline: [] };
  const { program } = agent;
  const sections = addSections(graph, bot, agent, source);
  const steps = program.map((instruction, index) => {
    if (isSkip(instruction)) return undefined;
    const { exits, ...look } = drawStep(instruction, index, { bot, agent, source });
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

  function outlineOf(start: number, end: number): OutlineItem[] {
    const items: OutlineItem[] = [];
    for (let index = start; index < end;) {
      const node = steps[index]?.node;
      const { thenEnd, elseEnd } = armsAt(program, index);
      const children = outlineOf(index + 1, thenEnd);
      if (node) items.push({ lead: labels.get(node), node, children });
      if (elseEnd > thenEnd) items.push({ lead: 'else', children: outlineOf(thenEnd, elseEnd) });
      index = elseEnd;
    }
    return items;
  }
  graph.outline = sections.map(({ head, start, end }) => ({
    node: head,
    children: outlineOf(start, end),
  }));
  return graph;
}

/** The compiler closes the steps and each subflow with an ending that has the span of their name. */
function addSections(
  graph: Graph,
  bot: CompiledBot,
  agent: Agent,
  source: SourceText,
): GraphSection[] {
  const sections: GraphSection[] = [];
  for (const [index, { implied, op, span }] of agent.program.entries()) {
    if (!implied || (op !== 'return' && op !== 'work')) continue;
    const start = sections.at(-1)?.end ?? 0;
    const head = addNode(
      graph,
      start === 0
        ? { ...headingOf(agent, bot), text: guardedName(agent.name, agent.guard, source) }
        : { kind: 'flow', caption: 'subflow', text: source.at(span) },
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

/** How one instruction is drawn: its box, and the arrows that leave it for other indexes. */
export interface DrawnStep extends Pick<GraphNode, 'kind' | 'caption' | 'text'> {
  exits: (Pick<Edge, 'label' | 'isAside'> & { to: number })[];
}

function drawStep(
  instruction: Instruction,
  index: number,
  { bot, agent, source }: { bot: CompiledBot; agent: Agent; source: SourceText },
): DrawnStep {
  const exits = [{ to: index + 1 }];
  switch (instruction.op) {
    case 'say': {
      const buttons = instruction.buttons.map((title) => `[${source.of(title)}]`);
      const text = [source.of(instruction.text), ...buttons].join(' ');
      return { kind: 'say', caption: 'bot', text, exits };
    }
    case 'wait':
      return { kind: 'wait', caption: 'user', text: '', exits };
    case 'ask': {
      const { name, text, buttons, choices, until, optional } = instruction;
      const parts = [
        text ? `${name}: ${source.of(text)}` : name,
        ...buttons.map((title) => `[${source.of(title)}]`),
        ...(choices ? [`(from ${source.of(choices.from)})`] : []),
        ...(until ? [`(until ${source.of(until)})`] : []),
      ];
      return {
        kind: 'wait',
        caption: optional ? 'optional ask' : 'ask',
        text: parts.join(' '),
        exits,
      };
    }
    case 'branch':
      return {
        kind: 'branch',
        caption: 'if',
        text: source.of(instruction.condition) + triesOf(instruction),
        exits: [
          { to: index + 1, label: 'yes' },
          { to: instruction.otherwise, label: 'no' },
        ],
      };
    case 'jump':
      return {
        kind: 'jump',
        caption: 'next',
        text: targetOf(instruction) + triesOf(instruction),
        exits: [
          { to: instruction.to, isAside: true },
          ...(instruction.tries === undefined ? [] : [{ to: index + 1, label: 'no tries left' }]),
        ],
      };
    case 'set': {
      const text = `${source.at(instruction.span)} = ${source.of(instruction.value)}`;
      return { kind: 'set', caption: 'set', text, exits };
    }
    case 'setSession': {
      const lines = instruction.values.map(
        ({ span, value }) => `${source.at(span)} = ${source.of(value)}`,
      );
      return { kind: 'set', caption: 'set', text: lines.join(', '), exits };
    }
    case 'each':
      return {
        kind: 'branch',
        caption: 'for',
        text: `each of ${source.of(instruction.items)}`,
        exits: [...exits, { to: instruction.end + 1, label: 'done' }],
      };
    case 'nextItem':
      return {
        kind: 'jump',
        caption: 'next item',
        text: '',
        exits: [{ to: instruction.start, isAside: true }],
      };
    case 'callTool': {
      const asks = asksToConfirm(bot, instruction.tool, instruction.confirm);
      const caption = asks ? 'confirm, call' : 'call';
      return { kind: 'tool', caption, text: instruction.tool, exits };
    }
    case 'callAgent': {
      const kind = bot.agents.get(instruction.agent)?.type ?? 'flow';
      return { kind, caption: 'call', text: instruction.agent, exits };
    }
    case 'callSubflow':
      return {
        kind: 'flow',
        caption: 'call',
        text: instruction.subflow,
        exits: [...exits, { to: instruction.to, isAside: true }],
      };
    case 'escalate': {
      const text = `${instruction.queue} ${timeOf(instruction, source)}`;
      return { kind: 'queue', caption: 'escalate', text, exits };
    }
    case 'awaitEvent':
    case 'schedule':
    case 'unschedule': {
      const { op, event, args } = instruction;
      const values = args.map(({ name, value }) => `${name}: ${source.of(value)}`).join(', ');
      const time = instruction.op === 'unschedule' ? '' : timeOf(instruction, source);
      const text = `${event} ${values && `(${values})`} ${time}`;
      return { kind: 'event', caption: op === 'awaitEvent' ? 'wait' : op, text, exits };
    }
    case 'return': {
      if (instruction.implied) return { kind: 'terminal', caption: 'end', text: '', exits: [] };
      const { status, message } = instruction;
      const text = message ? `${status}, ${source.of(message)}` : status;
      return { kind: 'terminal', caption: 'return', text, exits: [] };
    }
    case 'work': {
      const caption = agent.type === 'flow' ? '' : WORK_NAMES[agent.type];
      return { kind: agent.type, caption, text: toolsOrMembersOf(agent), exits: [] };
    }
  }
}

/** The label or subflow that a jump names. The compiled form has it only in the id. */
function targetOf({ id }: InstructionOf<'jump'>): string {
  return /\/jump:(.*)@\w+#\d+$/s.exec(id)?.[1] ?? '';
}

function triesOf({ tries }: { tries?: number }): string {
  return tries === undefined ? '' : ` (${tries} ${tries === 1 ? 'try' : 'tries'})`;
}

/** What an agent does its own work with. */
function toolsOrMembersOf(agent: Agent): string {
  const names =
    agent.type === 'ensemble' ? agent.members.map((each) => each.agent) : toolsOf(agent);
  return [...names, ...(agent.type === 'llm' && agent.escalate ? ['escalate'] : [])].join(', ');
}
