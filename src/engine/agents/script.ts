import { isJsonObject, own, type Json, type JsonObject } from '../../json/json.ts';
import type { ScriptAgent } from '../../program/bot.ts';
import { readArg } from '../args.ts';
import type { Place } from '../place.ts';
import { apologise, awaitUser, speak } from '../speech.ts';
import { CANCELLED, finish } from '../stack.ts';
import { userWords, type TranscriptEntry } from '../state.ts';
import { prepareCall, runTool } from '../tools/tool.ts';
import type { Progress, Turn } from '../turn.ts';

interface Answer {
  reply: string;
  state?: Json;
  done?: boolean;
}

const SHAPE = 'it must return text, or { reply, state, done } with text and true or false';

/** A script agent's own work: one call of its function for each message. */
export async function runScript(turn: Turn, place: Place<ScriptAgent>): Promise<Progress> {
  const { frame, agent } = place;
  const { state } = turn;
  if (!state.message || (!turn.unread && frame.question)) return awaitUser(turn, frame);
  turn.unread = false;
  delete frame.interrupted;

  const call = prepareCall(turn, agent.run, inputsOf(turn, agent));
  const { ending } = await runTool(turn, agent, call);
  if (ending.status === 'error') return fail(turn, agent, ending.message);
  const answer = answerIn(ending.fields?.result ?? null);
  if (!answer) return fail(turn, agent, SHAPE);

  if (answer.state !== undefined && agent.state === 'conversation') {
    state.scripts = { ...state.scripts, [agent.name]: answer.state };
  }
  speak(turn, agent.name, { text: answer.reply, buttons: [] });
  // Alone, it has no one to give the conversation back to.
  const isDone = answer.done ?? state.stack.length > 1;
  if (!isDone) return awaitUser(turn, frame);
  finish(turn, { status: 'success', message: answer.reply, fields: { result: answer.reply } });
  return 'go-on';
}

/** Of all that a script can have, what its signature asks for. */
function inputsOf({ bot, state }: Turn, agent: ScriptAgent): JsonObject {
  const tool = bot.tools.get(agent.run);
  const hasDefault = tool?.parameters.some(({ name, required }) => name === 'state' && !required);
  const takes = (name: string): boolean =>
    tool !== undefined && (tool.takesMore || tool.parameters.some((each) => each.name === name));
  const inputs: [string, Json][] = [
    ...agent.args.map(({ name, variable }): [string, Json] => [name, readArg(state, variable)]),
    ['message', userWords(state)],
    ['messages', takes('messages') ? state.transcript.flatMap(messageOf) : []],
    ['state', own(state.scripts ?? {}, agent.name) ?? (hasDefault ? null : {})],
  ];
  return Object.fromEntries(inputs.filter(([name]) => takes(name)));
}

/** In the shape that other frameworks take as it is. */
function messageOf(entry: TranscriptEntry): JsonObject[] {
  if (entry.kind === 'user') return [{ role: 'user', content: entry.text }];
  return entry.kind === 'bot' ? [{ role: 'assistant', content: entry.text }] : [];
}

function answerIn(value: Json): Answer | undefined {
  if (value === null || typeof value === 'string') return { reply: value ?? '' };
  if (!isJsonObject(value)) return undefined;
  const { reply = null, state, done = null, ...others } = value;
  if (Object.keys(others).length > 0 || (reply !== null && typeof reply !== 'string'))
    return undefined;
  if (done !== null && typeof done !== 'boolean') return undefined;
  return { reply: reply ?? '', state, done: done ?? undefined };
}

function fail(turn: Turn, agent: ScriptAgent, cause: string): Progress {
  if (turn.signal.aborted) {
    finish(turn, CANCELLED);
    return 'go-on';
  }
  turn.warn(`The script "${agent.run}" of "${agent.name}" failed: ${cause}`);
  const { stack } = turn.state;
  // A caller's steps may handle the failure.
  if (stack.length === 1 || stack.at(-1)?.entry !== 'called') apologise(turn, agent.name, 'failed');
  finish(turn, { status: 'error', message: cause });
  return 'go-on';
}
