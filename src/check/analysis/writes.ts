import { append } from '../../collections.ts';
import type { JsonSchema } from '../../json/json.ts';
import type { Agent, CompiledBot } from '../../program/bot.ts';
import { agentsConsultedBy } from '../../program/control-flow.ts';
import type { Expression, ResultKey } from '../../program/expression.ts';
import type { Instruction } from '../../program/instruction.ts';
import { agentsStartedBy } from './paths.ts';
import { toolsOf } from './waiting.ts';

/** What a step can leave for a later one: a variable's value, a result, or a message of the user's. */
export type Slot = `variable:${string}` | ResultKey | 'message';

export interface Write {
  slot: Slot;
  agent: Agent;
  at: Instruction;
  /** Absent where a user, a model or a tool decides. */
  value?: Expression;
}

/** All that gives a value in a bot. It errs towards too much, since rules act on what is absent. */
export interface Writes {
  at: (instruction: Instruction) => Write[];
  of: (slot: Slot) => Write[];
  /** Whether any message can fill it, even one that comes before its agent starts. */
  isFillable: (slot: Slot) => boolean;
  /** The type that each write is coerced to, which may have a default. */
  schemaOf: (variable: string) => JsonSchema | undefined;
}

export function variableSlot(variable: string): Slot {
  return `variable:${variable}`;
}

export function writesIn(bot: CompiledBot, texts: ReadonlyMap<string, string>): Writes {
  const byInstruction = new Map<Instruction, Write[]>();
  const bySlot = new Map<Slot, Write[]>();
  const add = (write: Write): void => {
    append(byInstruction, write.at, write);
    append(bySlot, write.slot, write);
  };
  const directed = slotsDirected(bot, texts);
  const copies = new Map<Slot, Write[]>();
  for (const agent of bot.agents.values()) {
    for (const at of agent.program) {
      const started = [
        ...agentsStartedBy(at, agent),
        ...agentsConsultedBy(at, agent, bot.tools),
      ].map((name): Slot => `agent:${name}`);
      const byTools = toolsCalledBy(at, agent).flatMap((tool): Slot[] => [
        `tool:${tool}`,
        ...directed(tool),
      ]);
      const byLoop =
        at.op === 'each' ? [at.variable, ...(at.into === undefined ? [] : [at.into])] : [];
      const slots = new Set([
        ...byLoop.map(variableSlot),
        ...started,
        ...byTools,
        ...slotsFilledBy(at, agent),
      ]);
      for (const slot of slots) add({ slot, agent, at });
      for (const { variable, value } of assignmentsOf(at, agent, bot)) {
        const isNone = value.kind === 'literal' && value.value === null;
        if (!isNone) add({ slot: variableSlot(variable), agent, at, value });
      }
      if (agent.type !== 'ensemble' || started.length === 0) continue;
      for (const { from, to } of agent.members.flatMap((member) => member.copies)) {
        append(copies, variableSlot(from), { slot: variableSlot(to), agent, at });
      }
    }
  }

  // A copy gives a value only if its source can have one.
  const fillable = fillableSlots(bot);
  const preset = [...bot.variables.values()].filter(({ schema }) => schema?.default !== undefined);
  const given = new Set([
    ...bySlot.keys(),
    ...fillable,
    ...preset.map(({ key }) => variableSlot(key)),
  ]);
  for (const source of given) {
    for (const copy of copies.get(source) ?? []) {
      add(copy);
      given.add(copy.slot);
    }
  }
  return {
    at: (instruction) => byInstruction.get(instruction) ?? [],
    of: (slot) => bySlot.get(slot) ?? [],
    isFillable: (slot) => fillable.has(slot),
    schemaOf: (variable) => bot.variables.get(variable)?.schema,
  };
}

export function assignmentsOf(
  instruction: Instruction,
  agent: Agent,
  bot: CompiledBot,
): { variable: string; value: Expression }[] {
  if (instruction.op === 'set') return [instruction];
  if (instruction.op !== 'callAgent' && instruction.op !== 'callSubflow') return [];
  const receiver = instruction.op === 'callAgent' ? bot.agents.get(instruction.agent) : agent;
  return instruction.args.flatMap(({ name, value }) => {
    const arg = receiver?.args.find((each) => each.name === name);
    return arg ? [{ variable: arg.variable, value }] : [];
  });
}

function slotsFilledBy(instruction: Instruction, agent: Agent): Slot[] {
  const own = agent.type === 'llm' ? agent.args.map(({ variable }) => variableSlot(variable)) : [];
  if (instruction.op === 'work' && agent.type !== 'kb') return ['message', ...own];
  if (agent.type === 'script') return ['message'];
  if (instruction.op === 'ask') return ['message', variableSlot(instruction.variable)];
  if (instruction.op === 'callTool') return own;
  if (instruction.op === 'callSubflow') return [instruction.result];
  return instruction.op === 'wait' ? ['message'] : [];
}

function toolsCalledBy(instruction: Instruction, agent: Agent): string[] {
  if (instruction.op === 'callTool') return [instruction.tool];
  return agent.type === 'script' || instruction.op === 'work' ? toolsOf(agent) : [];
}

/** A tool may set any `agent.arg` that its file spells out in quotes. */
function slotsDirected(
  bot: CompiledBot,
  texts: ReadonlyMap<string, string>,
): (tool: string) => Slot[] {
  const slots = new Map<string, Slot>();
  for (const { key, args } of bot.variables.values()) {
    for (const { agent, name } of args) slots.set(`${agent}.${name}`, variableSlot(key));
  }
  const byFile = new Map<string, Slot[]>();
  return (tool) => {
    const origin = bot.tools.get(tool)?.origin;
    if (origin?.kind !== 'file') return [];
    const { file } = origin.span;
    const named =
      byFile.get(file) ??
      (texts.get(file) ?? '').split(/["'`]/).flatMap((text) => slots.get(text) ?? []);
    byFile.set(file, named);
    return named;
  };
}

/** The args of flows, and of other agents whose own steps can be given a message to read. */
function fillableSlots(bot: CompiledBot): Set<Slot> {
  const agents = [...bot.agents.values()];
  const members = new Set(
    agents.flatMap((each) => (each.type === 'ensemble' ? each.members.map((m) => m.agent) : [])),
  );
  const listens = ({ type, name, program }: Agent): boolean =>
    type === 'flow' ||
    (type === 'llm' && bot.tools.get(name)?.origin.kind === 'agent') ||
    program.some((step) =>
      step.op === 'wait'
        ? !step.leavesMessage
        : step.op === 'ask' || (!step.implied && members.has(name)),
    );
  return new Set(
    agents
      .filter(listens)
      .flatMap(({ args }) => args)
      .filter(({ variable }) => !bot.variables.get(variable)?.computed)
      .map(({ variable }) => variableSlot(variable)),
  );
}
