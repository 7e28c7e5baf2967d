import type { JsonSchema } from '../../json/json.ts';
import {
  agentNamed,
  indexOf,
  instructionAt,
  type Agent,
  type CompiledBot,
} from '../../program/bot.ts';
import { takesList } from '../../program/choices.ts';
import { effectsOf, partsOf, successorsOf } from '../../program/effects.ts';
import type { Claim } from '../../program/expression.ts';
import { choicesFor, schemaOfTitles } from '../choices.ts';
import { currentTask, type Frame, type State } from '../state.ts';

/** All that the steps ahead can take from one message, so that it needs to be read only once. */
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
  /** `{}` where it has no type. With `choices`, it is the type of their titles. */
  schema: JsonSchema;
  hasChoices?: true;
}

interface ProgramPoint {
  agent: Agent;
  index: number;
}

/** For the frame on top of the stack, going on at `index`. */
export function lookaheadFrom(bot: CompiledBot, state: State, index: number): Lookahead {
  const frame = state.stack.at(-1);
  const starts = frame ? [{ agent: agentNamed(bot, frame.agent), index }] : [];
  const ahead = explore(bot, state, starts, returnPointsOf(bot, state.stack));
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
  const index = startsByWaiting(agent) ? 1 : 0;
  return explore(bot, state, [{ agent, index }], []);
}

export function startsByWaiting(agent: Agent): boolean {
  const { wait } = effectsOf(instructionAt(agent, 0));
  return wait?.for === 'message' && wait.always;
}

/** Where control goes as the subflows and called agents on the stack return, innermost first. */
function returnPointsOf(bot: CompiledBot, stack: Frame[]): ProgramPoint[] {
  const task = currentTask(stack);
  const returnPoints = task.flatMap((frame) => {
    const agent = agentNamed(bot, frame.agent);
    // An llm agent that uses a flow as a tool has no step to return to.
    const calls =
      frame === stack.at(-1) || frame.round ? frame.returns : [...frame.returns, frame.at];
    return calls.map((id) => ({ agent, index: indexOf(agent, id) + 1 }));
  });
  return returnPoints.reverse();
}

/** Walks every path until it waits for the user again. */
function explore(
  bot: CompiledBot,
  state: State,
  starts: ProgramPoint[],
  returnPoints: ProgramPoint[],
): Lookahead {
  const lookahead: Lookahead = { args: [], claims: [], clicks: [], hasElse: false, reads: [] };
  const seen = new Set<object>();
  const flows = new Set<Agent>();

  const queue = [...starts];
  const returns = returnPoints.values();
  for (const { agent, index } of queue) {
    const instruction = instructionAt(agent, index);
    if (seen.has(instruction)) continue;
    seen.add(instruction);
    // An llm agent's args are filled by its model, and an ensemble's by its members.
    if (agent.type === 'flow' || (agent === starts[0]?.agent && !instruction.implied)) {
      flows.add(agent);
    }
    const { wait, call } = effectsOf(instruction);
    if (wait?.always) continue;

    for (const expression of partsOf(instruction)) {
      if (expression.kind === 'arg') lookahead.reads.push(expression.variable);
      if (expression.kind === 'claims') lookahead.claims.push(expression.claim);
      if (expression.kind === 'clicks') lookahead.clicks.push(...expression.titles);
      if (expression.kind === 'claims' || expression.kind === 'clicks') {
        lookahead.hasElse ||= instruction.op === 'branch' && instruction.hasElse;
      }
    }
    if (call?.kind === 'agent') {
      const callee = agentNamed(bot, call.name);
      if (callee.type === 'llm' || callee.type === 'ensemble') continue;
      queue.push({ agent: callee, index: 0 });
    }
    const returnPoint = instruction.op === 'return' && returns.next().value;
    if (returnPoint) queue.push(returnPoint);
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
 * that is computed and also asked for is open while it holds nothing that the bot gave it. A sensitive one
 * takes only the answer to its own `ask`, which no reader here sees.
 */
function openArgsOf(bot: CompiledBot, state: State, agent: Agent): OpenArg[] {
  return agent.args.flatMap(({ name, variable }) => {
    const { computed, isSensitive, schema = {} } = bot.variables.get(variable) ?? {};
    const held = state.values[variable];
    const from = !held || held.value === null || held.spent ? undefined : held.from;
    const isAsked = (): boolean => agent.program.some((step) => effectsOf(step).asks === variable);
    const isOpen = computed ? from !== 'bot' && isAsked() : true;
    if (!isOpen || isSensitive || from === 'caller') return [];
    const arg: OpenArg = { label: `${agent.name}.${name}`, name, variable, schema };
    const choices = choicesFor({ bot, state }, variable);
    if (!Array.isArray(choices) || choices.length === 0) return arg;
    return { ...arg, schema: schemaOfTitles(choices, takesList(bot, variable)), hasChoices: true };
  });
}
