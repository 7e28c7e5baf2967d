import { append, closure, shortHash } from '../../collections.ts';
import { quote } from '../../diagnostics/report.ts';
import { agentBehind, type Agent, type CompiledBot } from '../../program/bot.ts';
import {
  agentsConsultedBy,
  agentsStartedBy,
  assignmentsOf,
  stepsAfter,
} from '../../program/control-flow.ts';
import { effectsOf, variablesIn } from '../../program/effects.ts';
import type { Expression, ResultKey } from '../../program/expression.ts';
import type { Argument, Instruction } from '../../program/instruction.ts';
import { guardrailsOf } from '../../program/trust.ts';
import { stepsFor } from '../analysis/events.ts';
import { constantOf } from '../analysis/values.ts';
import { toolCallsOf } from '../trust/calls.ts';
import { all, subjectOf } from '../trust/conditions.ts';
import { calleeOf, inflowsIn, isUntrusted, type Holder } from '../trust/inflow.ts';
import { sessionWritesOf, type Origins } from '../trust/origins.ts';
import { valueAsWritten } from './fixed-values.ts';
import type { Audit, Source } from './format.ts';
import type { Ways } from './ways.ts';

/*
 * A condition such as `verify.result` keeps its meaning only while what gives that value stays the
 * same. So an audit holds the steps behind each value that a decision reads, however far back.
 */

/** A step that gives a value. Without `step`, the tests before it do not matter. */
interface Giver {
  agent: Agent;
  step?: Instruction;
  does: string;
  value?: Expression;
  reads: Expression[];
}

const OUTCOMES = ['success', 'error', 'declined', 'refused'];

export function reliedOnIn(bot: CompiledBot, origins: Origins, ways: Ways): Audit['reliesOn'] {
  const known = new Map<string, Giver[]>();
  const variables = giversOfVariables(bot);
  const namesIn = (expressions: Expression[]): string[] =>
    expressions
      .flatMap((each) => inflowsIn(each, '', bot))
      .flatMap(({ from }) => (typeof from === 'string' ? [] : namesOf(from)));
  const namesOf = (holder: Holder): string[] => {
    if (holder.kind === 'session') return [];
    if (holder.kind === 'variable') return [remember(holder.key, () => variables(holder.key))];
    const { of, field = '' } = holder;
    const name = of.replace(/^\w+:/, '');
    // The words that an agent returns count only if something reads them.
    const isRead = !of.startsWith('tool:') && !OUTCOMES.includes(field);
    return [
      remember(`${name}.success`, () => [
        ...callsOf(of, bot),
        ...waitsFor(of, bot),
        ...endingsOf(of, false, bot),
      ]),
      ...(isRead ? [remember(`${name}.result`, () => endingsOf(of, true, bot))] : []),
    ];
  };
  const remember = (name: string, find: () => Giver[]): string => {
    if (!known.has(name)) known.set(name, find());
    return name;
  };
  const giversOf = (name: string): Giver[] => known.get(name) ?? [];

  const decisive = closure(namesIn(readByDecisions(bot, ways)), (name) =>
    giversOf(name).flatMap(({ agent, step, reads }) =>
      namesIn([...reads, ...(step ? ways.testedBefore(agent, step, 'all') : [])]),
    ),
  );
  // An argument counts by its values alone, and only if no user or model can choose it anyway.
  const variablesOf = (expressions: Expression[]): string[] =>
    expressions.flatMap(variablesIn).flatMap((key) => namesOf({ kind: 'variable', key }));
  const fixed = toolCallsOf(bot)
    .flatMap(({ args }) => args.map(({ value }) => value))
    .filter(
      (value) =>
        !origins.partiesOf(inflowsIn(value, '', bot)).some((from) => isUntrusted({ from })),
    );
  const passed = closure(variablesOf(fixed), (name) =>
    variablesOf(giversOf(name).flatMap(({ reads }) => reads)),
  );

  return [...new Set([...decisive, ...passed])].map((name) => ({
    name,
    from: bot.variables.has(name)
      ? origins.partiesOf(origins.of({ kind: 'variable', key: name }))
      : [],
    sources: giversOf(name).map(({ agent, step, does, value }): Source => ({
      agent: agent.name,
      does,
      fixed: value && fixedValueOf(name, value),
      when: step && decisive.has(name) ? ways.within(agent, step) : all([]),
    })),
  }));
}

/** A constant that may stand in an audit as it is. */
export function fixedValueOf(name: string, value: Expression): Source['fixed'] {
  return valueAsWritten(name, value) === subjectOf(value) ? constantOf(value) : undefined;
}

/** What session writes and guardrails read, and the trusted tests on the way to a tool or an agent. */
function readByDecisions(bot: CompiledBot, ways: Ways): Expression[] {
  const calling = new Set(toolCallsOf(bot).map(({ step }) => step));
  const isCall = (step: Instruction, agent: Agent): boolean =>
    calling.has(step) ||
    step.op === 'schedule' ||
    [...agentsStartedBy(step, agent), ...agentsConsultedBy(step, agent, bot.tools)].length > 0;
  return [
    ...sessionWritesOf(bot).flatMap(({ agent, step, value }) => [
      value,
      ...ways.testedBefore(agent, step, 'all'),
    ]),
    ...[...bot.agents.values()].flatMap((agent) =>
      agent.program.flatMap((step) =>
        isCall(step, agent) ? ways.testedBefore(agent, step, 'trusted') : [],
      ),
    ),
    ...guardrailsOf(bot).flatMap(({ kind, name, span }): Expression[] =>
      kind === 'agent' ? [{ kind: 'result', of: `agent:${name}`, span }] : [],
    ),
  ];
}

function giversOfVariables(bot: CompiledBot): (variable: string) => Giver[] {
  const givers = new Map<string, Giver[]>();
  const add = (
    variable: string,
    agent: Agent,
    how: string,
    value: Expression,
    step?: Instruction,
  ): void => {
    const name = bot.variables.get(variable)?.args[0]?.name ?? variable;
    const does = `sets ${quote(variable)} ${how} ${valueAsWritten(name, value)}`;
    const isPlain = how === 'to' && fixedValueOf(name, value) !== undefined;
    append(givers, variable, {
      agent,
      step,
      does,
      value: isPlain ? value : undefined,
      reads: [value],
    });
  };
  for (const agent of bot.agents.values()) {
    for (const step of agent.program) {
      for (const { variable, value } of assignmentsOf(step, agent, bot)) {
        // Clearing an answer only has the user asked again.
        const isAskedAgain = constantOf(value) === null && !bot.variables.get(variable)?.computed;
        if (!isAskedAgain) add(variable, agent, 'to', value, step);
      }
      if (step.op !== 'each') continue;
      const last = agent.program[step.end];
      add(step.variable, agent, 'to each of', step.items, step);
      if (step.into !== undefined && last?.op === 'nextItem' && last.collect)
        add(step.into, agent, 'to a list of', last.collect, last);
    }
    for (const { variable, span } of agent.args) {
      const value = bot.variables.get(variable)?.schema?.default;
      if (value !== undefined && variable.startsWith(`${agent.name}.`))
        add(variable, agent, 'at first to', { kind: 'literal', value, span });
    }
    for (const { copies, span } of agent.type === 'ensemble' ? agent.members : []) {
      for (const { from, to } of copies)
        add(to, agent, 'to', { kind: 'arg', variable: from, span });
    }
  }
  for (const { tool, agent, step, args } of toolCallsOf(bot)) {
    const callee = agentBehind(bot, tool);
    for (const { name, variable } of callee?.args ?? []) {
      const given = args.find((each) => each.name === name);
      if (given) add(variable, agent, 'to', given.value, step);
    }
  }
  return (variable) => givers.get(variable) ?? [];
}

/** Every call leaves its result for others to read. A model's counts for what the author fixes. */
function callsOf(of: ResultKey, bot: CompiledBot): Giver[] {
  const name = calleeOf(of);
  return toolCallsOf(bot)
    .filter(({ tool }) => tool.name === name && !of.startsWith('subflow:'))
    .filter(({ by, args }) => by !== 'model' || args.some(({ value }) => value.kind !== 'session'))
    .map(({ agent, args }) => giverWith(args, agent, `calls ${name}`));
}

/** A `wait` succeeds only with an event that has the values of its `args`. */
function waitsFor(of: ResultKey, bot: CompiledBot): Giver[] {
  const waits = of.startsWith('agent:') ? stepsFor(bot, 'awaitEvent', calleeOf(of)) : [];
  return waits.map(({ agent, step }) => giverWith(step.args, agent, `waits for ${step.event}`));
}

function giverWith(args: Argument[], agent: Agent, action: string): Giver {
  const written = args.map((arg) => `${arg.name}: ${valueAsWritten(arg.name, arg.value)}`);
  const does = `${action}(${written.sort().join(', ')})`;
  return { agent, does, reads: args.map(({ value }) => value) };
}

/** The steps at which an agent or a subflow succeeds or, with `isRead`, returns a value. */
function endingsOf(of: ResultKey, isRead: boolean, bot: CompiledBot): Giver[] {
  return [...bot.agents.values()].flatMap((agent) => {
    const { program } = agent;
    const isCallee = of === `agent:${agent.name}`;
    const starts = program.flatMap((step) => {
      const { call } = effectsOf(step);
      if (call?.kind === 'subflow' && call.result === of) return call.start;
      return isCallee && step.op === 'jump' && step.leavesSubflows ? step.to : [];
    });
    const reached = closure([...(isCallee ? [0] : []), ...starts], (at) =>
      program[at] ? stepsAfter(program[at], at) : [],
    );
    return [...reached].flatMap((at): Giver[] => {
      const step = program[at];
      if (step?.op === 'work') return isRead ? [] : [{ agent, step, ...workBy(agent) }];
      if (step?.op !== 'return') return [];
      const { message, status } = step;
      if (!isRead)
        return status === 'success' ? [{ agent, step, does: 'succeeds', reads: [] }] : [];
      if (!message) return [];
      return [{ agent, step, does: `returns ${valueAsWritten('', message)}`, reads: [message] }];
    });
  });
}

function workBy(agent: Agent): Pick<Giver, 'does' | 'reads'> {
  if (agent.type === 'llm') {
    const { prompt } = agent;
    return { does: `decides by the prompt #${shortHash(subjectOf(prompt))}`, reads: [prompt] };
  }
  if (agent.type !== 'script') return { does: 'succeeds', reads: [] };
  const { run, span } = agent;
  return { does: `runs ${quote(run)}`, reads: [{ kind: 'result', of: `tool:${run}`, span }] };
}
