import { isJsonObject, own, type Json, type JsonObject } from '../../json/json.ts';
import type { ScriptAgent } from '../../program/bot.ts';
import type { Place } from '../place.ts';
import { apologise, sayInTask, skipApology } from '../speech.ts';
import { hasCaller, userWaitOf, userWords, type TranscriptEntry } from '../state.ts';
import { CANCELLED, keepWaiting, waitForMessage, type Outcome, type StepContext } from '../step.ts';
import { refuseCall, runTool } from '../tools/run.ts';
import { prepareCall } from '../trust/call.ts';
import { evaluateArguments, type CallArguments } from '../trust/secrets.ts';
import type { Turn } from '../turn.ts';

interface ScriptReply {
  reply: string;
  state?: Json;
  done?: boolean;
}

const WRONG_SHAPE = 'it must return text, or { reply, state, done } with text and true or false';

/** A script agent's own work: one call of its function for each message. */
export async function runScript(turn: Turn, context: StepContext<ScriptAgent>): Promise<Outcome> {
  const { frame, agent, input } = context;
  const { state } = turn;
  const hasReplied = input.kind !== 'message' && userWaitOf(frame)?.question;
  if (!state.message || hasReplied) return keepWaiting(turn, context);

  const call = prepareCall(turn, agent.run, inputsOf(turn, agent));
  const refusal = refuseCall(turn, agent, call);
  if (refusal) {
    sayInTask(turn, agent.name, refusal.message);
    skipApology(turn);
    return { kind: 'end', ending: refusal };
  }
  const { ending } = await runTool(turn, agent, call);
  if (ending.status === 'error') return fail(turn, context, ending.message);
  const answer = parseReply(ending.fields?.result ?? null);
  if (!answer) return fail(turn, context, WRONG_SHAPE);

  const { reply } = answer;
  if (answer.state !== undefined && agent.state === 'conversation') {
    state.scripts = { ...state.scripts, [agent.name]: answer.state };
  }
  sayInTask(turn, agent.name, reply);
  // An agent that runs alone has no one to give the conversation back to.
  const isDone = answer.done ?? state.stack.length > 1;
  if (!isDone) return waitForMessage(turn, frame);
  return { kind: 'end', ending: { status: 'success', message: reply, fields: { result: reply } } };
}

/** A script gets only the inputs that its signature names. */
function inputsOf(turn: Turn, agent: ScriptAgent): CallArguments {
  const { bot, state } = turn;
  const tool = bot.tools.get(agent.run);
  const hasDefault = tool?.parameters.some(({ name, required }) => name === 'state' && !required);
  const takes = (name: string): boolean =>
    tool !== undefined && (tool.takesMore || tool.parameters.some((each) => each.name === name));
  const taken = agent.args.filter(({ name }) => takes(name));
  const given = evaluateArguments(
    turn,
    taken.map(({ name, variable, span }) => ({
      name,
      value: { kind: 'arg', variable, span },
      span,
    })),
  );
  const inputs: [string, Json][] = [
    ...Object.entries(given.args),
    ['message', userWords(state)],
    ['messages', takes('messages') ? state.transcript.flatMap(messageOf) : []],
    ['state', own(state.scripts ?? {}, agent.name) ?? (hasDefault ? null : {})],
  ];
  return { ...given, args: Object.fromEntries(inputs.filter(([name]) => takes(name))) };
}

/** In the shape that other frameworks take. */
function messageOf(entry: TranscriptEntry): JsonObject[] {
  if (entry.kind === 'user') return [{ role: 'user', content: entry.text }];
  return entry.kind === 'bot' ? [{ role: 'assistant', content: entry.text }] : [];
}

function parseReply(value: Json): ScriptReply | undefined {
  if (value === null || typeof value === 'string') return { reply: value ?? '' };
  if (!isJsonObject(value)) return undefined;
  const { reply = null, state, done = null, ...others } = value;
  if (Object.keys(others).length > 0) return undefined;
  if (reply !== null && typeof reply !== 'string') return undefined;
  if (done !== null && typeof done !== 'boolean') return undefined;
  return { reply: reply ?? '', state, done: done ?? undefined };
}

function fail(turn: Turn, { frame, agent }: Place<ScriptAgent>, cause: string): Outcome {
  if (turn.signal.aborted) return { kind: 'end', ending: CANCELLED };
  turn.warn(`The script "${agent.run}" of "${agent.name}" failed: ${cause}`);
  // A caller's steps may handle the failure.
  if (!hasCaller(turn.state, frame)) apologise(turn, agent.name, 'failed');
  return { kind: 'end', ending: { status: 'error', message: cause } };
}
