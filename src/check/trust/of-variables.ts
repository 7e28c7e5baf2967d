import { append } from '../../collections.ts';
import { quote } from '../../diagnostics/report.ts';
import { agentBehind, type Agent, type Arg, type CompiledBot } from '../../program/bot.ts';
import { assignmentsOf } from '../../program/control-flow.ts';
import { effectsOf } from '../../program/effects.ts';
import { isSensitive } from '../../program/hidden.ts';
import type { Instruction } from '../../program/instruction.ts';
import { argsBroughtTo, handlersOf } from '../analysis/events.ts';
import { variablesSetByToolsIn } from '../analysis/set-by-tools.ts';
import { toolCallsOf, type ToolCall } from './calls.ts';
import { inflowsIn, inflowsOfCall, labelOf, type Inflow } from './inflow.ts';

type Write = [variable: string, inflows: Inflow[]];

/** Every way in which each variable gets a value, but from the host. It mirrors the engine's `writeArg`s. */
export function inflowsOfVariables(
  bot: CompiledBot,
  texts: ReadonlyMap<string, string>,
): Map<string, Inflow[]> {
  const agents = [...bot.agents.values()];
  const setBy = variablesSetByToolsIn(bot, texts);
  const directedBy = ({ tool, agent, span }: ToolCall): Write[] =>
    setBy(tool, agent).map((variable) => {
      const note = `${quote(tool.name)} may set ${labelOf(variable, bot)}`;
      return [variable, [{ from: 'tool', span, note }]];
    });
  const writes = [
    ...agents.flatMap((agent) => agent.program.flatMap((step) => writtenAt(step, agent, bot))),
    ...agents.flatMap((agent) => copiedBy(agent, bot)),
    ...toolCallsOf(bot).flatMap((call) => [...passedBy(call, bot), ...directedBy(call)]),
    ...handlersOf(bot).flatMap((handler) => broughtTo(handler, bot)),
    ...agents.flatMap((agent) => agent.args.map((arg) => givenUnasked(arg, agent, bot))),
  ];
  const byVariable = new Map<string, Inflow[]>();
  for (const [variable, inflows] of writes) {
    for (const inflow of inflows) append(byVariable, variable, inflow);
  }
  return byVariable;
}

function writtenAt(step: Instruction, agent: Agent, bot: CompiledBot): Write[] {
  const { asks, writes } = effectsOf(step);
  const assigned = assignmentsOf(step, agent, bot).flatMap(({ variable, value }): Write[] => {
    const isCleared = value.kind === 'literal' && value.value === null;
    return isCleared ? [] : [[variable, inflowsIn(value, `${labelOf(variable, bot)} gets`, bot)]];
  });
  const last = step.op === 'each' ? agent.program[step.end] : undefined;
  const looped = writes.flatMap((write): Write[] => {
    const label = labelOf(write.variable, bot);
    const inflows =
      write.kind === 'item'
        ? inflowsIn(write.list, `${label} is each item of`, bot)
        : write.kind === 'collected' && last?.op === 'nextItem' && last.collect
          ? inflowsIn(last.collect, `${label} collects`, bot)
          : [];
    return [[write.variable, inflows.map((each) => ({ ...each, isMasked: true }))]];
  });
  if (asks === undefined) return [...assigned, ...looped];
  const note = `${labelOf(asks, bot)} is the user's answer`;
  const isSealed = isSensitive(bot, asks) || undefined;
  return [[asks, [{ from: 'user', span: step.span, note, isSealed }]]];
}

function copiedBy(agent: Agent, bot: CompiledBot): Write[] {
  return (agent.type === 'ensemble' ? agent.members : []).flatMap(({ copies, span }) =>
    copies.map(({ from, to }): Write => {
      const note = `${quote(to)} gets a copy of ${labelOf(from, bot)}`;
      return [to, [{ from: { kind: 'variable', key: from }, span, note }]];
    }),
  );
}

/** A `schedule` or the host may have made an event of a user's words, under any version of the bot. */
function broughtTo(handler: Agent, bot: CompiledBot): Write[] {
  return argsBroughtTo(handler, bot).map(({ name, variable, span }) => {
    const note = `the event ${quote(handler.name)} can bring ${quote(name)}, which may be made from a user's words`;
    return [variable, [{ from: 'user', span, note }]];
  });
}

/** The args of an agent that is used as a tool. */
function passedBy(call: ToolCall, bot: CompiledBot): Write[] {
  const callee = agentBehind(bot, call.tool);
  return (callee?.args ?? []).map(({ name, variable }) => [
    variable,
    inflowsOfCall(call, name, bot),
  ]);
}

/**
 * A reader may fill any arg that no `set` computes. It corrects what the host gave, and fills what a
 * caller passed as `None`. An llm agent's model reports its args when it ends, computed or not.
 */
function givenUnasked({ name, variable, span }: Arg, agent: Agent, bot: CompiledBot): Write {
  const { computed, isSensitive, schema } = bot.variables.get(variable) ?? {};
  const isRead = agent.type !== 'llm' || agent.program.some(({ implied }) => !implied);
  const inflows: Inflow[] = [];
  if (!isSensitive && !computed && isRead) {
    const note = `a user's message can fill or correct ${quote(name)}, since no "set" computes it`;
    inflows.push({ from: 'user', span, note });
  }
  if (!isSensitive && agent.type === 'llm' && !agent.returns) {
    const note = `the model of ${quote(agent.name)} can fill ${quote(name)}`;
    inflows.push({ from: 'model', span, note });
  }
  if (schema?.default !== undefined) {
    inflows.push({ from: 'literal', span, note: `${quote(name)} has a default` });
  }
  return [variable, inflows];
}
