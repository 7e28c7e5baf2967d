import { closure } from '../../collections.ts';
import type { Span } from '../../diagnostics/diagnostic.ts';
import { quote } from '../../diagnostics/report.ts';
import type { Agent, CompiledBot } from '../../program/bot.ts';
import { stepsAfter } from '../../program/control-flow.ts';
import { effectsOf, hasWrittenSteps } from '../../program/effects.ts';
import type { ResultKey } from '../../program/expression.ts';
import type { Instruction } from '../../program/instruction.ts';
import { toolCallsOf } from './calls.ts';
import { calleeOf, inflowsIn, inflowsOfCall, labelOfResult, type Inflow } from './inflow.ts';

/** The fields that the runtime fills with True or False, and no input can replace. */
const FLAGS = ['success', 'declined', 'refused'];

/** Every way in which a field of a result gets its value. Without a field, any of them. */
export function inflowsOfResult(
  of: ResultKey,
  field: string | undefined,
  bot: CompiledBot,
): Inflow[] {
  const inflows = ofCallee(of, field, bot);
  const instead = `${calleeOf(of)}.success`;
  return field === 'error' ? inflows.map((each) => ({ ...each, instead })) : inflows;
}

function ofCallee(of: ResultKey, field: string | undefined, bot: CompiledBot): Inflow[] {
  const name = calleeOf(of);
  if (of.startsWith('subflow:')) {
    return [...bot.agents.values()].flatMap((agent) => {
      const starts = agent.program.flatMap((step) => {
        const { call } = effectsOf(step);
        return call?.kind === 'subflow' && call.result === of ? call.start : [];
      });
      return starts.length > 0 ? ofSteps(agent, starts, of, field, bot) : [];
    });
  }
  if (of === 'tool:escalate' && !bot.tools.has(name)) return ofEscalations(field, bot);
  const isTool = of.startsWith('tool:') && bot.tools.get(name)?.origin.kind !== 'agent';
  const agent = isTool ? undefined : bot.agents.get(name);
  const asTool = isTool || bot.tools.get(name)?.origin.kind === 'agent';
  return [
    ...(asTool ? ofCalls(name, field, isTool, bot) : []),
    ...(agent ? ofAgent(agent, field, bot) : []),
  ];
}

/** It holds a person's name as the host gave it, and none of the words that were said meanwhile. */
function ofEscalations(field: string | undefined, { agents }: CompiledBot): Inflow[] {
  const note = `the host decides ${labelOfResult('tool:escalate', field)}`;
  return [...agents.values()]
    .flatMap(({ program }) => program.filter(({ op }) => op === 'escalate'))
    .map(({ span }) => ({ from: 'host', span, note }));
}

/** A failure's text may quote an argument, as a policy's `otherwise` or a validation error does. */
function mayQuote(field: string | undefined): boolean {
  return field === undefined || field === 'error' || field === 'message';
}

/** A step can read what another agent's call has left, so every call of the tool counts. */
function ofCalls(
  name: string,
  field: string | undefined,
  isTool: boolean,
  bot: CompiledBot,
): Inflow[] {
  const label = labelOfResult(`tool:${name}`, field);
  const calls = toolCallsOf(bot).filter(({ tool }) => tool.name === name);
  return calls.flatMap((call): Inflow[] => {
    const { span, repeatsInputs } = call;
    if (field === 'declined') return [{ from: 'user', span, note: `${label} is the user's no` }];
    const output: Inflow[] = isTool
      ? [{ from: 'tool', span, note: `the tool gives ${label}` }]
      : [];
    const noted = (inflows: Inflow[], words: string): Inflow[] =>
      inflows.map((each) => ({ ...each, note: `${each.note}, which ${label} ${words}` }));
    if (mayQuote(field)) {
      const quoted = noted(inflowsOfCall(call, undefined, bot), 'may quote');
      return [...output, ...quoted.map((each): Inflow => ({ ...each, isMasked: true }))];
    }
    const isRepeated = repeatsInputs && !FLAGS.includes(field ?? '');
    // Even a declared output counts, since the input stands in when the tool leaves it out.
    const repeated = isRepeated ? noted(inflowsOfCall(call, field, bot), 'may repeat') : [];
    const instead = `${name}.result.${field ?? ''}`;
    return [...output, ...repeated.map((each) => ({ ...each, instead }))];
  });
}

function ofAgent(agent: Agent, field: string | undefined, bot: CompiledBot): Inflow[] {
  const { span, name, program } = agent;
  const of = `agent:${name}` as const;
  // A jump out of a subflow goes on among the agent's own steps.
  const starts = program.flatMap((step) =>
    step.op === 'jump' && step.leavesSubflows ? step.to : [],
  );
  const returned = ofSteps(agent, [0, ...starts], of, field, bot);
  const label = labelOfResult(of, field);
  if (bot.events.includes(name) && !hasWrittenSteps(agent))
    return [{ from: 'literal', span, note: `${label} says only whether the event came` }];
  if (agent.type === 'flow') return returned;
  if (agent.type !== 'script') {
    return [{ from: 'model', span, note: `a model can choose ${label}` }, ...returned];
  }
  const note = `${label} is what ${quote(agent.run)} gives`;
  return [{ from: 'tool', span, note }, ...returned];
}

/** What the steps from these indexes can end with. Whether they succeed is a matter of branches. */
function ofSteps(
  agent: Agent,
  starts: number[],
  of: ResultKey,
  field: string | undefined,
  bot: CompiledBot,
): Inflow[] {
  const { program, span } = agent;
  const label = labelOfResult(of, field);
  const fixed: Inflow = { from: 'literal', span, note: `the steps decide ${label}` };
  if (FLAGS.includes(field ?? '')) return [fixed];
  const reached = closure(starts, (at) => (program[at] ? stepsAfter(program[at], at) : []));
  const steps = [...reached].flatMap((at) => program[at] ?? []);
  const returned = steps.flatMap((step) =>
    step.op === 'return' && step.message ? inflowsIn(step.message, `${label} gets`, bot) : [],
  );
  const inflows = [...returned, ...(mayQuote(field) ? failuresOf(steps, span, label) : [])];
  return inflows.length > 0 ? inflows.map((each) => ({ ...each, isMasked: true })) : [fixed];
}

/** A step that fails quotes its invalid value, and a call that fails passes its message on. */
function failuresOf(steps: Instruction[], span: Span, label: string): Inflow[] {
  return [
    { from: 'user', span, note: `after a failure, ${label} may quote what a user said` },
    ...steps.flatMap((step): Inflow[] => {
      const { call } = effectsOf(step);
      if (!call) return [];
      const from = { kind: 'result', of: call.result, field: 'message' } as const;
      return [{ from, span: step.span, note: `${label} passes on a failure of this call` }];
    }),
  ];
}
