import { memo } from '../../collections.ts';
import type { Span } from '../../diagnostics/diagnostic.ts';
import type { Agent, CompiledBot, ScriptAgent } from '../../program/bot.ts';
import type { Expression } from '../../program/expression.ts';
import { fixedArgumentsOf, hiddenParametersOf, isSensitive } from '../../program/hidden.ts';
import type { Argument, Instruction, InstructionOf } from '../../program/instruction.ts';
import type { Tool } from '../../program/tool.ts';
import { sessionParametersOf } from '../../program/trust.ts';

/** One place from which a tool can be run. An agent that is used as a tool counts. */
export interface ToolCall {
  tool: Tool;
  agent: Agent;
  step: Instruction;
  span: Span;
  /** What decides to call it. */
  by: 'step' | 'model' | 'script';
  /** The arguments that the author gives, and the session values that the tool takes. */
  args: Argument[];
  /** The parameters that a model may fill. */
  open: string[];
  /** A model may also fill parameters that are not known here. */
  hasMoreOpen: boolean;
  /** Its result holds its arguments too. */
  repeatsInputs: boolean;
  confirm?: Expression;
  hidesArgs?: true;
}

export const toolCallsOf = memo((bot: CompiledBot): ToolCall[] =>
  [...bot.agents.values()]
    .flatMap((agent) => agent.program.flatMap((step) => callsAt(step, agent, bot)))
    .map((call) => ({ ...call, args: [...sessionArgumentsOf(call, bot), ...call.args] })),
);

function sessionArgumentsOf(
  { tool, span }: Pick<ToolCall, 'tool' | 'span'>,
  bot: CompiledBot,
): Argument[] {
  return sessionParametersOf(bot, tool).map((name) => ({
    name,
    value: { kind: 'session', name, span },
    span,
    implied: true,
  }));
}

function callsAt(step: Instruction, agent: Agent, bot: CompiledBot): ToolCall[] {
  if (step.op === 'callTool') return callOfStep(step, agent, bot);
  if (step.op !== 'work') return [];
  if (agent.type === 'script') return callOfScript(step, agent, bot);
  if (agent.type !== 'llm') return [];
  return agent.uses.flatMap((use): ToolCall[] => {
    const tool = bot.tools.get(use.tool);
    // An agent with errors is left out of the bot.
    if (!tool || (tool.origin.kind === 'agent' && !bot.agents.has(tool.name))) return [];
    const { span, confirm, hidesArgs } = use;
    const hidden = hiddenParametersOf(bot, agent, use);
    return [
      {
        tool,
        agent,
        step,
        span,
        confirm,
        hidesArgs,
        by: 'model',
        args: fixedArgumentsOf(bot, agent, use),
        open: tool.parameters.flatMap(({ name }) => (hidden.includes(name) ? [] : name)),
        hasMoreOpen: tool.takesMore,
        repeatsInputs: tool.keepsInputs === true,
      },
    ];
  });
}

function callOfStep(step: InstructionOf<'callTool'>, agent: Agent, bot: CompiledBot): ToolCall[] {
  const tool = bot.tools.get(step.tool);
  if (!tool) return [];
  const { args, span, confirm, hidesArgs, infer } = step;
  // An arg that is taken by name leaves its parameter to the model while it has no value.
  const settled = args.filter(
    ({ value, implied }) => !implied || (value.kind === 'arg' && isSensitive(bot, value.variable)),
  );
  const closed = [...sessionParametersOf(bot, tool), ...settled.map(({ name }) => name)];
  const inferred = infer ? tool.parameters.filter(({ name }) => !closed.includes(name)) : [];
  return [
    {
      tool,
      agent,
      step,
      span,
      confirm,
      hidesArgs,
      args,
      by: 'step',
      open: inferred.map(({ name }) => name),
      hasMoreOpen: infer !== undefined && tool.origin.kind === 'mcp',
      repeatsInputs: infer !== undefined || tool.keepsInputs === true,
    },
  ];
}

function callOfScript(step: Instruction, agent: ScriptAgent, bot: CompiledBot): ToolCall[] {
  const tool = bot.tools.get(agent.run);
  if (!tool) return [];
  const { span } = agent;
  const inputs: [string, Expression][] = [
    ...agent.args.map(({ name, variable }): [string, Expression] => [
      name,
      { kind: 'arg', variable, span },
    ]),
    ['message', { kind: 'input', span }],
    ['messages', { kind: 'input', span }],
    ['state', { kind: 'result', of: `agent:${agent.name}`, span }],
  ];
  const takes = (name: string): boolean =>
    !bot.session.has(name) &&
    (tool.takesMore || tool.parameters.some((each) => each.name === name));
  return [
    {
      tool,
      agent,
      step,
      span,
      by: 'script',
      args: inputs.flatMap(([name, value]) => (takes(name) ? { name, value, span } : [])),
      open: [],
      hasMoreOpen: false,
      repeatsInputs: tool.keepsInputs === true,
    },
  ];
}
