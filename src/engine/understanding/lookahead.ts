import type { JsonSchema } from '../../json/json.ts';
import {
  agentNamed,
  indexOf,
  instructionAt,
  type Agent,
  type CompiledBot,
} from '../../program/bot.ts';
import { partsOf, successorsOf } from '../../program/effects.ts';
import type { Claim } from '../../program/expression.ts';
import { currentTask, type Frame, type State } from '../state.ts';

/** All that one message can settle for the steps ahead, so that one reading of it is enough. */
export interface Lookahead {
  args: OpenArg[];
  claims: Claim[];
  clicks: string[];
  /** An `else` ahead takes a message that fits no claim. */
  hasElse: boolean;
  /** The variables that the steps ahead read. */
  reads: string[];
}

export interface OpenArg {
  /** `agent.arg`. */
  label: string;
  name: string;
  variable: string;
  /** `{}` where it has no type. */
  schema: JsonSchema;
}

interface Start {
  agent: Agent;
  index: number;
}

/** For the frame on top of the stack, going on at `index`. */
export function lookaheadFrom(bot: CompiledBot, state: State, index: number): Lookahead {
  const frame = state.stack.at(-1);
  const starts = frame ? [{ agent: agentNamed(bot, frame.agent), index }] : [];
  const ahead = explore(bot, state, starts, comebacksOf(bot, state.stack));
  // The flows that called this one may have their values corrected too.
  const callers = currentTask(state.stack)
    .map((each) => agentNamed(bot, each.agent))
    .filter(({ type }) => type === 'flow');
  return {
    ...ahead,
    args: distinct([...ahead.args, ...callers.flatMap((agent) => openArgsOf(bot, state, agent))]),
  };
}

/** For an agent that is about to be given the message. */
export function lookaheadAtStart(bot: CompiledBot, state: State, agent: Agent): Lookahead {
  const index = instructionAt(agent, 0).op === 'wait' ? 1 : 0;
  return explore(bot, state, [{ agent, index }], []);
}

/** Where control goes as the subflows and called agents on the stack return, innermost first. */
function comebacksOf(bot: CompiledBot, stack: Frame[]): Start[] {
  const task = currentTask(stack);
  const comebacks = task.flatMap((frame) => {
    const agent = agentNamed(bot, frame.agent);
    // One that is using a flow as a tool has no step to come back to.
    const calls =
      frame === stack.at(-1) || frame.round ? frame.returns : [...frame.returns, frame.at];
    return calls.map((id) => ({ agent, index: indexOf(agent, id) + 1 }));
  });
  return comebacks.reverse();
}

/** Walks every path until it waits for the user again. */
function explore(bot: CompiledBot, state: State, starts: Start[], comebacks: Start[]): Lookahead {
  const lookahead: Lookahead = { args: [], claims: [], clicks: [], hasElse: false, reads: [] };
  const seen = new Set<object>();
  const flows = new Set<Agent>();

  const queue = [...starts];
  const returns = comebacks.values();
  for (const { agent, index } of queue) {
    const instruction = instructionAt(agent, index);
    if (seen.has(instruction)) continue;
    seen.add(instruction);
    // An llm agent's args are its model's to report, and an ensemble's are its members'.
    if (agent.type === 'flow' || (agent === starts[0]?.agent && !instruction.implied)) {
      flows.add(agent);
    }
    if (instruction.op === 'wait') continue;

    for (const expression of partsOf(instruction)) {
      if (expression.kind === 'arg') lookahead.reads.push(expression.variable);
      if (expression.kind === 'claims') lookahead.claims.push(expression.claim);
      if (expression.kind === 'clicks') lookahead.clicks.push(...expression.titles);
      if (expression.kind === 'claims' || expression.kind === 'clicks') {
        lookahead.hasElse ||= instruction.op === 'branch' && instruction.hasElse;
      }
    }
    if (instruction.op === 'callAgent') {
      const callee = agentNamed(bot, instruction.agent);
      if (callee.type === 'llm' || callee.type === 'ensemble') continue;
      queue.push({ agent: callee, index: 0 });
    }
    const comeback = instruction.op === 'return' && returns.next().value;
    if (comeback) queue.push(comeback);
    queue.push(...successorsOf(instruction, index).map((next) => ({ agent, index: next })));
  }

  lookahead.args = distinct([...flows].flatMap((agent) => openArgsOf(bot, state, agent)));
  return lookahead;
}

function distinct(args: OpenArg[]): OpenArg[] {
  return args.filter(
    ({ variable }, at) => args.findIndex((arg) => arg.variable === variable) === at,
  );
}

/**
 * The user's words can fill an arg unless a caller has passed it in or the bot computes it. One
 * that is computed and also asked for is open while it holds nothing that the bot gave it.
 */
function openArgsOf(bot: CompiledBot, state: State, agent: Agent): OpenArg[] {
  return agent.args.flatMap(({ name, variable }) => {
    const { computed, schema = {} } = bot.variables.get(variable) ?? {};
    const held = state.values[variable];
    const from = !held || held.value === null || held.spent ? undefined : held.from;
    const isAsked = (): boolean =>
      agent.program.some((step) => step.op === 'ask' && step.variable === variable);
    const isOpen = computed ? from !== 'bot' && isAsked() : true;
    if (!isOpen || from === 'caller') return [];
    return { label: `${agent.name}.${name}`, name, variable, schema };
  });
}
