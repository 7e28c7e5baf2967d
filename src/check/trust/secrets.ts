import { memo } from '../../collections.ts';
import type { Span } from '../../diagnostics/diagnostic.ts';
import { quote } from '../../diagnostics/report.ts';
import type { Agent, Arg, CompiledBot, LlmAgent } from '../../program/bot.ts';
import { effectsOf, variablesIn, variablesReadBy } from '../../program/effects.ts';
import type { Expression } from '../../program/expression.ts';
import { fixedArgumentsOf } from '../../program/hidden.ts';
import type { Argument, Instruction } from '../../program/instruction.ts';
import { confirmationFor } from '../../program/trust.ts';
import { toolCallsOf, type ToolCall } from './calls.ts';
import { inflowsIn, inflowsOfCall, type Inflow } from './inflow.ts';
import type { Origins, Trace } from './origins.ts';

/* Where sensitive values go. */

/** Only a `tool` and a `condition` get the value. The engine gives all else its placeholder. */
export const SINK_KINDS = ['tool', 'condition', 'prompt', 'reply', 'built-in', 'step'] as const;

interface Sink {
  kind: (typeof SINK_KINDS)[number];
  /** As in `the prompt of "adviser"`. */
  place: string;
  inflows: Inflow[];
  /** Where its kind does not say enough. */
  remedy?: string;
}

export interface SecretUse extends Omit<Sink, 'inflows'> {
  /** The arg that is declared `sensitive`. */
  arg: Arg;
  trace: Trace;
  span: Span;
}

/** For each variable that is declared sensitive, the arg that says so. */
export function declaredSecretsOf({ agents }: CompiledBot): Map<string, Arg> {
  const args = [...agents.values()].flatMap((agent) => agent.args);
  return new Map(args.flatMap((arg) => (arg.isSensitive ? [[arg.variable, arg] as const] : [])));
}

export function secretUsesOf(bot: CompiledBot, origins: Origins): SecretUse[] {
  const declared = declaredSecretsOf(bot);
  const sinks = [
    ...[...bot.agents.values()].flatMap((agent) => [
      ...sinksOfAgent(agent, bot),
      ...agent.program.flatMap((step) => sinksOfStep(step, agent, bot)),
    ]),
    ...toolCallsOf(bot).flatMap((call) => sinksOfCall(call, bot)),
  ];
  const argOf = ({ from }: Inflow): Arg | undefined =>
    typeof from !== 'string' && from.kind === 'variable' ? declared.get(from.key) : undefined;
  const follows = ({ isMasked }: Inflow): boolean => !isMasked;
  // Many steps may read one result, which has an inflow for each call.
  const hasSecret = memo((inflows: Inflow[]) =>
    [...origins.behind(inflows, follows)].some(({ inflow }) => argOf(inflow)),
  );
  const isSecret = (end: Inflow): boolean =>
    argOf(end) !== undefined || (typeof end.from !== 'string' && hasSecret(origins.of(end.from)));
  return sinks.flatMap(({ inflows, ...sink }) =>
    inflows.filter(isSecret).flatMap((end) => {
      const uses = new Map<Arg, SecretUse>();
      for (const trace of origins.behind([end], follows)) {
        const arg = argOf(trace.inflow);
        if (arg && !uses.has(arg)) uses.set(arg, { ...sink, arg, trace, span: end.span });
      }
      return [...uses.values()];
    }),
  );
}

function sinkOf(kind: Sink['kind'], place: string, read: Expression[], bot: CompiledBot): Sink {
  return { kind, place, inflows: read.flatMap((each) => inflowsIn(each, `${place} gets`, bot)) };
}

function sinksOfAgent(agent: Agent, bot: CompiledBot): Sink[] {
  const name = quote(agent.name);
  const { otherwise } = agent.guard ?? {};
  const fallback = 'fallback' in agent ? agent.fallback : undefined;
  const within = agent.type === 'llm' ? agent.escalate?.within : undefined;
  const sinks = [
    within !== undefined && sinkOf('step', `a time limit of ${name}`, [within], bot),
    agent.type === 'llm' && sinkOf('prompt', `the prompt of ${name}`, [agent.prompt], bot),
    fallback?.kind === 'text' && sinkOf('prompt', `the fallback of ${name}`, [fallback.text], bot),
    otherwise?.kind === 'text' && sinkOf('reply', `a reply of ${name}`, [otherwise.text], bot),
  ];
  const outputs = (agent.type === 'llm' ? agent.uses : []).flatMap(({ tool, output, span }) => {
    const arg = bot.agents.get(tool)?.args.find((each) => each.name === output);
    const read: Expression[] = arg ? [{ kind: 'arg', variable: arg.variable, span }] : [];
    return sinkOf('prompt', `the model of ${name}`, read, bot);
  });
  return [...sinks.filter((sink) => sink !== false), ...outputs];
}

function sinksOfStep(step: Instruction, agent: Agent, bot: CompiledBot): Sink[] {
  const name = quote(agent.name);
  const { expressions, condition } = effectsOf(step);
  const others = expressions.filter((each) => each !== condition);
  const tested = sinkOf('condition', `a condition of ${name}`, condition ? [condition] : [], bot);
  switch (step.op) {
    case 'say':
    case 'ask':
      return [tested, sinkOf('reply', `a reply of ${name}`, others, bot)];
    case 'return':
      return [sinkOf('reply', `what ${name} returns`, others, bot)];
    case 'each':
    case 'nextItem':
      return [sinkOf('step', `a loop of ${name}`, others, bot)];
    case 'escalate':
      return [sinkOf('step', `a time limit of ${name}`, others, bot)];
    case 'awaitEvent':
    case 'schedule':
    case 'unschedule': {
      const remedy =
        'an event is stored, so it gets only the placeholder; use a harmless value that a tool returns, or ask again in the handler';
      return [{ ...sinkOf('step', `the event ${quote(step.event)}`, others, bot), remedy }];
    }
    case 'setSession':
      return [sinkOf('step', 'a session value', others, bot)];
    case 'callTool': {
      const purpose = step.infer?.purpose;
      return purpose ? [sinkOf('prompt', `an "infer" of ${name}`, [purpose], bot)] : [];
    }
    case 'callAgent':
      return sinksOfArgs(step.args, bot.agents.get(step.agent), bot);
    case 'branch':
      return [tested];
    case 'set':
    case 'callSubflow':
    case 'wait':
    case 'jump':
    case 'work':
      return [];
  }
}

/** An llm agent's args are for its model, unless its steps or tools take them. */
function sinksOfArgs(args: Argument[], callee: Agent | undefined, bot: CompiledBot): Sink[] {
  if (callee?.type !== 'llm' && callee?.type !== 'kb') return [];
  const taken = callee.type === 'llm' ? variablesTakenBy(callee, bot) : [];
  const shown = args.filter(({ name }) =>
    callee.args.every((arg) => arg.name !== name || !taken.includes(arg.variable)),
  );
  const values = shown.map(({ value }) => value);
  return [sinkOf('prompt', `the model of ${quote(callee.name)}`, values, bot)];
}

function variablesTakenBy(agent: LlmAgent, bot: CompiledBot): string[] {
  const fixed = agent.uses.flatMap((use) => fixedArgumentsOf(bot, agent, use));
  return [
    ...agent.program.flatMap(variablesReadBy),
    ...fixed.flatMap(({ value }) => variablesIn(value)),
  ];
}

function sinksOfCall(call: ToolCall, bot: CompiledBot): Sink[] {
  const { tool, args } = call;
  const policy = bot.policies.get(tool.name);
  const texts: [string, Expression | undefined][] = [
    [`the confirmation of ${quote(tool.name)}`, confirmationFor(bot, tool, call).confirm],
    [`the refusal of ${quote(tool.name)}`, policy?.otherwise],
  ];
  const replies = texts.flatMap(([place, text]): Sink[] => {
    if (!text) return [];
    // There the tool's name stands for the call's arguments.
    const inflows = inflowsIn(text, `${place} gets`, bot).flatMap((inflow) => {
      const { from, span } = inflow;
      if (typeof from === 'string' || from.kind !== 'result' || from.of !== `tool:${tool.name}`)
        return inflow;
      return inflowsOfCall(call, from.field, bot).map((each) => ({
        ...each,
        span,
        note: `${each.note}, which ${place} shows`,
      }));
    });
    return [{ kind: 'reply', place, inflows }];
  });
  if (tool.origin.kind === 'agent') {
    return [...replies, ...sinksOfArgs(args, bot.agents.get(tool.name), bot)];
  }
  const kind = tool.origin.kind === 'built-in' ? 'built-in' : 'tool';
  const passed = args.map(({ name, value }) =>
    sinkOf(kind, `${quote(name)} of ${quote(tool.name)}`, [value], bot),
  );
  return [...replies, ...passed];
}
