import type { Json, JsonObject } from '../../json/json.ts';
import { coerce, validationError } from '../../json/validate.ts';
import type { Agent } from '../../program/bot.ts';
import { schemaOfArguments, type Tool } from '../../program/tool.ts';
import { lookUp } from '../agents/kb.ts';
import { admit, writeArg } from '../args.ts';
import type { Ending } from '../ending.ts';
import type { ToolOutcome } from '../ports.ts';
import { phrase, say, speak } from '../speech.ts';
import { resultOf } from '../stack.ts';
import type { Turn } from '../turn.ts';
import { effectsOf, type Effects } from './tool-result.ts';
import { keepStateOfTool, stateOfTool } from './tool-state.ts';

/** A call with its arguments coerced, and what is wrong with them, if anything. */
export interface PreparedCall {
  tool: Tool;
  args: JsonObject;
  complaint?: string;
  /** Its arguments may be a model's, so the steps that follow can read them, however it went. */
  keepsInputs?: true;
}

export function prepareCall(turn: Turn, name: string, given: JsonObject): PreparedCall {
  const tool = turn.bot.tools.get(name);
  if (!tool) throw new Error(`The compiled bot lacks the tool "${name}"`);

  const entries = Object.entries(given).flatMap(([key, value]): [string, Json][] => {
    const parameter = tool.parameters.find((candidate) => candidate.name === key);
    // An arg without a value leaves an optional parameter to its default.
    if (value === null && parameter?.required === false) return [];
    return [[key, coerce(value, parameter?.schema)]];
  });
  const args = Object.fromEntries(entries);
  return { tool, args, complaint: validationError(args, schemaOfArguments(tool)) };
}

/** Runs a tool, if its arguments are right, and carries out what its result asks for. */
export async function runTool(
  turn: Turn,
  caller: Agent,
  call: PreparedCall,
  roundOf?: string,
): Promise<Effects> {
  const { state, ports, signal } = turn;
  const { tool, args } = call;
  signal.throwIfAborted();
  turn.counts.toolCalls += 1;
  turn.hasActed = true;
  const id = `${state.turns}.${turn.callPrefix}${turn.counts.toolCalls}`;
  const about = { agent: caller.name, id, tool: tool.name };
  turn.emit({ type: 'tool_call', ...about, args });

  const began = ports.now();
  const outcome = await outcomeOf(turn, caller, call, `${state.id}.${id}`);
  const effects = admitted(turn, caller, effectsOf(outcome));
  turn.emit({
    type: 'tool_result',
    ...about,
    value: outcome.ok ? outcome.value : null,
    printed: outcome.printed,
    ...(effects.ending.status === 'error' && { error: effects.ending.message || 'It failed.' }),
    ...(!outcome.ok && outcome.isUnknown && { isUnknown: true }),
    ms: ports.now() - began,
  });

  if (!outcome.ok && outcome.isUnknown) {
    turn.warn(outcome.error);
    // Whatever the steps or a model make of the error, the user must not take it for a plain failure.
    say(turn, caller.name, phrase(turn, 'outcome_unknown'), { roundOf });
    turn.apologised = true;
  }
  if (outcome.ok && effects.ending.status === 'success') keepStateOfTool(turn, tool, outcome.state);
  const ending = withInputs(effects.ending, call);
  recordResult(turn, tool.name, ending);
  for (const [name, value] of effects.args) {
    const variable = variableNamed(turn, caller, name);
    if (variable !== undefined) writeArg(turn, variable, value, 'bot');
  }
  for (const text of effects.texts) {
    if (roundOf) say(turn, caller.name, text, { roundOf });
    else speak(turn, caller.name, { text, buttons: [] });
  }
  return { ...effects, ending };
}

async function outcomeOf(
  turn: Turn,
  caller: Agent,
  { tool, args, complaint }: PreparedCall,
  idempotencyKey: string,
): Promise<ToolOutcome> {
  const { bot, ports, signal, warn } = turn;
  if (complaint !== undefined)
    return { ok: false, printed: '', error: `Wrong arguments for ${tool.name}: ${complaint}` };
  const agent = tool.origin.kind === 'agent' ? bot.agents.get(tool.name) : undefined;
  if (agent?.type === 'kb') return lookUp(turn, agent, caller, args);
  return ports.tools.call(tool.name, args, {
    idempotencyKey,
    signal,
    warn,
    state: stateOfTool(turn, tool),
  });
}

/** A tool that sets an arg to what doesn't fit its type has failed, and sets nothing. */
function admitted(turn: Turn, caller: Agent, effects: Effects): Effects {
  const [complaint] = effects.args.flatMap(([name, value]) => {
    const variable = variableNamed(turn, caller, name);
    return (variable !== undefined && admit(turn, variable, value).complaint) || [];
  });
  if (complaint === undefined) return effects;
  return effectsOf({ ok: false, printed: '', error: `It ran, but ${complaint}` });
}

/** An input never hides an output, or how the call went. */
function withInputs(ending: Ending, { tool, args, keepsInputs }: PreparedCall): Ending {
  if (!keepsInputs && !(tool.keepsInputs && ending.status === 'success')) return ending;
  const reserved = ['success', 'error', 'declined', ...(ending.message ? ['message'] : [])];
  const inputs = Object.entries(args).filter(([name]) => !reserved.includes(name));
  return { ...ending, fields: { ...Object.fromEntries(inputs), ...ending.fields } };
}

export function recordResult(turn: Turn, tool: string, ending: Ending): void {
  const kind = turn.bot.tools.get(tool)?.origin.kind === 'agent' ? 'agent' : 'tool';
  turn.state.results[`${kind}:${tool}`] = resultOf(ending);
}

/** A bare name is the calling llm agent's arg, and `agent.arg` is anyone's. */
function variableNamed(turn: Turn, caller: Agent, name: string): string | undefined {
  const own = caller.type === 'llm' ? caller.args.find((arg) => arg.name === name) : undefined;
  if (own) return own.variable;
  const dot = name.indexOf('.');
  const owner = dot < 0 ? undefined : turn.bot.agents.get(name.slice(0, dot));
  return owner?.args.find((arg) => arg.name === name.slice(dot + 1))?.variable;
}
