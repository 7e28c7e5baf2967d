import type { JsonObject } from '../../json/json.ts';
import { show } from '../../json/show.ts';
import { agentBehind, type Agent } from '../../program/bot.ts';
import { isSensitive } from '../../program/hidden.ts';
import type { Tool } from '../../program/tool.ts';
import { parseArg, writeArg } from '../args.ts';
import { lookUp } from '../knowledge/lookup.ts';
import type { ToolOutcome } from '../ports.ts';
import { SEALED, writeResult } from '../results.ts';
import { actionOf, phrase, say, sayInTask, skipApology } from '../speech.ts';
import { currentTask, type State } from '../state.ts';
import { resultOf, type Ending, type Outcome } from '../step.ts';
import { dispatch, faultOf, refusalOf, type PreparedCall } from '../trust/call.ts';
import { hasOtherwiseToRun, isAllowed } from '../trust/guards.ts';
import { open } from '../trust/secrets.ts';
import type { Turn } from '../turn.ts';
import { readToolOutcome, type ToolReport } from './result.ts';

/** Tests a call before the user is asked about it. A refusal is the call's result. */
export function refuseCall(turn: Turn, caller: Agent, call: PreparedCall): Ending | undefined {
  const text = refusalOf(turn, call);
  if (text === undefined) return undefined;
  turn.emit({ type: 'refusal', agent: caller.name, tool: call.tool.name, args: call.args, text });
  const ending: Ending = { status: 'error', message: text, fields: { refused: true } };
  recordResult(turn, call.tool.name, ending);
  return ending;
}

/** A kb agent that is used as a tool has no frame, so its caller waits for its `otherwise`. */
export function otherwiseBefore(turn: Turn, { tool }: PreparedCall): Outcome | undefined {
  const agent = agentBehind(turn.bot, tool);
  const isDue = agent?.type === 'kb' && !isAllowed(turn, agent) && hasOtherwiseToRun(turn, agent);
  return isDue ? { kind: 'otherwise', agent: agent.name } : undefined;
}

/** Runs a call, records it, and carries out the directives in its result. */
export async function runTool(
  turn: Turn,
  caller: Agent,
  call: PreparedCall,
  roundOf?: string,
): Promise<ToolReport & { mayHaveActed: boolean }> {
  const { state, ports, signal } = turn;
  const { tool, args } = call;
  signal.throwIfAborted();
  turn.counts.toolCalls += 1;
  const id = `${state.turns}.${turn.callPrefix}${turn.counts.toolCalls}`;
  const about = { agent: caller.name, id, tool: tool.name };
  turn.emit({ type: 'tool_call', ...about, args });

  const began = ports.now();
  const outcome = await outcomeOf(turn, caller, call, `${state.id}.${id}`);
  const real = realReportOf(turn, outcome, tool);
  const result = withValidArgs(
    turn,
    caller,
    withSecretArgs(turn, caller, readToolOutcome(outcome, tool), real),
  );
  turn.emit({
    type: 'tool_result',
    ...about,
    value: outcome.ok ? outcome.value : null,
    printed: outcome.printed,
    ...(result.ending.status === 'error' && { error: result.ending.message || 'It failed.' }),
    ...(!outcome.ok && outcome.isUnknown && { isUnknown: true }),
    ms: ports.now() - began,
  });

  if (!outcome.ok && outcome.isUnknown) {
    turn.warn(outcome.error);
    // Whatever the steps or a model make of the error, the user must not take it for a plain failure.
    say(turn, caller.name, phrase(turn, 'outcome_unknown'), { roundOf });
    skipApology(turn);
  }
  if (outcome.ok && result.ending.status === 'success') {
    saveInstance(turn, tool, outcome.state);
    recordEffect(turn, call);
  }
  const ending = withInputs(turn, result.ending, call);
  if (real) state.hasEchoed = true;
  if (real?.ending.status === ending.status) {
    const sealed = ports.vault.seal(resultOf(withInputs(turn, real.ending, call)));
    ending.fields = { ...ending.fields, [SEALED]: sealed };
  }
  recordResult(turn, tool.name, ending);
  for (const [name, value] of result.args) {
    const variable = variableNamed(turn, caller, name);
    if (variable !== undefined) writeArg(turn, variable, value, 'bot');
  }
  for (const text of result.texts) {
    if (roundOf) say(turn, caller.name, text, { roundOf });
    else sayInTask(turn, caller.name, text);
  }
  return {
    ...result,
    ending,
    mayHaveActed: outcome.ok ? ending.status === 'success' : outcome.isUnknown === true,
  };
}

function outcomeOf(
  turn: Turn,
  caller: Agent,
  call: PreparedCall,
  idempotencyKey: string,
): Promise<ToolOutcome> {
  const { tool, args } = call;
  const agent = agentBehind(turn.bot, tool);
  if (agent?.type === 'kb' && faultOf(turn, call) === undefined)
    return lookUp(turn, agent, caller, args);
  return dispatch(turn, call, { idempotencyKey, state: instanceOf(turn, tool) });
}

/** What the tool really gave, where a secret has been taken out of its outcome. Conditions go by this. */
function realReportOf(turn: Turn, outcome: ToolOutcome, tool: Tool): ToolReport | undefined {
  if (outcome.sealed === undefined) return undefined;
  const real = open(turn, outcome.sealed);
  return readToolOutcome(
    outcome.ok ? { ...outcome, value: real } : { ...outcome, error: show(real) },
    tool,
  );
}

/** A directive for a sensitive arg gives it the real value. */
function withSecretArgs(
  turn: Turn,
  caller: Agent,
  shown: ToolReport,
  real?: ToolReport,
): ToolReport {
  const args = shown.args.map((arg, at) =>
    isSensitive(turn.bot, variableNamed(turn, caller, arg[0]) ?? '')
      ? (real?.args[at] ?? arg)
      : arg,
  );
  return { ...shown, args };
}

/** A tool that sets an arg to what is invalid for its type has failed, and sets nothing. */
function withValidArgs(turn: Turn, caller: Agent, result: ToolReport): ToolReport {
  const [error] = result.args.flatMap(([name, value]) => {
    const variable = variableNamed(turn, caller, name);
    return (variable !== undefined && parseArg(turn, variable, value).error) || [];
  });
  if (error === undefined) return result;
  return readToolOutcome({ ok: false, printed: '', error: `It ran, but ${error}` });
}

/** An input never hides an output, or how the call went. */
function withInputs(
  { bot }: Turn,
  ending: Ending,
  { tool, args, hidden, keepsInputs }: PreparedCall,
): Ending {
  if (!keepsInputs && !(tool.keepsInputs && ending.status === 'success')) return ending;
  const reserved = [
    'success',
    'error',
    'declined',
    ...hidden,
    ...(ending.message ? ['message'] : []),
  ];
  if (bot.policies.has(tool.name) || hidden.length > 0) reserved.push('refused');
  const inputs = Object.entries(args).filter(([name]) => !reserved.includes(name));
  return { ...ending, fields: { ...Object.fromEntries(inputs), ...ending.fields } };
}

/** Notes what the user must be told of, should the turn or the task fail later. */
function recordEffect(turn: Turn, { tool, confirmed }: PreparedCall): void {
  if (tool.readonly || tool.origin.kind === 'agent') return;
  turn.completedTools.add(tool.name);
  if (!tool.once && !confirmed) return;
  // The arguments tell it from a later call that fails. The user may see those that they saw before.
  const shown = confirmed?.shownArgs ?? [];
  addEffect(turn.state, actionOf(tool.name) + (shown.length > 0 ? ` (${shown.join(', ')})` : ''));
}

export function addEffect({ stack }: State, effect: string): void {
  for (const frame of currentTask(stack))
    frame.effects = [...new Set([...(frame.effects ?? []), effect])];
}

export function recordResult(turn: Turn, tool: string, ending: Ending): void {
  const kind = turn.bot.tools.get(tool)?.origin.kind === 'agent' ? 'agent' : 'tool';
  writeResult(turn.state, `${kind}:${tool}`, resultOf(ending));
}

/** A bare name is the calling llm agent's arg, and `agent.arg` is anyone's. */
function variableNamed(turn: Turn, caller: Agent, name: string): string | undefined {
  const own = caller.type === 'llm' ? caller.args.find((arg) => arg.name === name) : undefined;
  if (own) return own.variable;
  const dot = name.indexOf('.');
  const owner = dot < 0 ? undefined : turn.bot.agents.get(name.slice(0, dot));
  return owner?.args.find((arg) => arg.name === name.slice(dot + 1))?.variable;
}

/** The fields that this conversation has for the class that a tool is a method of. */
function instanceOf(turn: Turn, tool: Tool): JsonObject | undefined {
  const key = instanceKey(turn, tool);
  return key === undefined ? undefined : turn.state.instances?.[key];
}

function saveInstance(turn: Turn, tool: Tool, fields: JsonObject | undefined): void {
  const key = instanceKey(turn, tool);
  if (key !== undefined && fields) (turn.state.instances ??= {})[key] = fields;
}

/** `tools.ts#Cart`, which still holds when the bot's folder has moved. */
function instanceKey({ bot }: Turn, { origin }: Tool): string | undefined {
  if (origin.kind !== 'file' || origin.owner === undefined) return undefined;
  return `${origin.path.replace(`${bot.folder}/`, '')}#${origin.owner}`;
}
