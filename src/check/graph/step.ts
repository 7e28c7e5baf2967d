import { WORK_NAMES, type Agent, type CompiledBot } from '../../program/bot.ts';
import type { Instruction, InstructionOf } from '../../program/instruction.ts';
import { toolsOf } from '../control.ts';
import type { Edge, GraphNode } from './graph.ts';
import type { Wording } from './wording.ts';

/** How one instruction is drawn: its box, and the arrows that leave it for other indexes. */
export interface Step extends Pick<GraphNode, 'kind' | 'caption' | 'text'> {
  exits: (Pick<Edge, 'label' | 'isAside'> & { to: number })[];
}

export function stepOf(
  instruction: Instruction,
  index: number,
  { bot, agent, wording }: { bot: CompiledBot; agent: Agent; wording: Wording },
): Step {
  const exits = [{ to: index + 1 }];
  switch (instruction.op) {
    case 'say': {
      const buttons = instruction.buttons.map((title) => `[${wording.of(title)}]`);
      const text = [wording.of(instruction.text), ...buttons].join(' ');
      return { kind: 'say', caption: 'bot', text, exits };
    }
    case 'wait':
      return { kind: 'wait', caption: 'user', text: '', exits };
    case 'ask': {
      const { name, text, buttons, until } = instruction;
      const parts = [
        text ? `${name}: ${wording.of(text)}` : name,
        ...buttons.map((title) => `[${wording.of(title)}]`),
        ...(until ? [`(until ${wording.of(until)})`] : []),
      ];
      return { kind: 'wait', caption: 'ask', text: parts.join(' '), exits };
    }
    case 'branch':
      return {
        kind: 'branch',
        caption: 'if',
        text: wording.of(instruction.condition) + triesOf(instruction),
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
      const text = `${wording.at(instruction.span)} = ${wording.of(instruction.value)}`;
      return { kind: 'set', caption: 'set', text, exits };
    }
    case 'each':
      return {
        kind: 'branch',
        caption: 'for',
        text: `each of ${wording.of(instruction.items)}`,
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
      const asks = instruction.confirm ?? bot.tools.get(instruction.tool)?.confirm;
      const caption = asks === undefined ? 'call' : 'confirm, call';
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
    case 'return': {
      if (instruction.implied) return { kind: 'terminal', caption: 'end', text: '', exits: [] };
      const { status, message } = instruction;
      const text = message ? `${status}, ${wording.of(message)}` : status;
      return { kind: 'terminal', caption: 'return', text, exits: [] };
    }
    case 'work': {
      const caption = agent.type === 'flow' ? '' : WORK_NAMES[agent.type];
      return { kind: agent.type, caption, text: meansOf(agent), exits: [] };
    }
  }
}

/** The label or subflow that a jump names. The compiled form has it only in the id. */
export function targetOf({ id }: InstructionOf<'jump'>): string {
  return /\/jump:(.*)#\d+$/s.exec(id)?.[1] ?? '';
}

function triesOf({ tries }: { tries?: number }): string {
  return tries === undefined ? '' : ` (${tries} ${tries === 1 ? 'try' : 'tries'})`;
}

/** What an agent does its own work with. */
function meansOf(agent: Agent): string {
  const names =
    agent.type === 'ensemble' ? agent.members.map((each) => each.agent) : toolsOf(agent);
  return names.join(', ');
}
