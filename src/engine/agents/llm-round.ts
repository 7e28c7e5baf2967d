import { isJsonObject, own, parseJson, type Json, type JsonObject } from '../../json/json.ts';
import { show } from '../../json/show.ts';
import { agentNamed, type LlmAgent } from '../../program/bot.ts';
import { admit, writeArg } from '../args.ts';
import type { Place } from '../place.ts';
import type { ModelReply, ToolRequest } from '../ports.ts';
import { citations, say } from '../speech.ts';
import { enter, finish } from '../stack.ts';
import type { Frame, Round, TaskRequest } from '../state.ts';
import { answerTo, askToConfirm, DECLINED, questionBefore } from '../tools/confirm.ts';
import { prepareCall, recordResult, runTool } from '../tools/tool.ts';
import type { Progress, Turn } from '../turn.ts';
import { handOff, takersOf } from './hand-off.ts';
import { runtimeToolName } from './llm-prompt.ts';

type Result = Round['results'][number];

/** A `finish`, or with `next` a `hand_off`. */
interface Parting {
  args: JsonObject;
  next?: TaskRequest[];
}

const failure = (text: string): Result => ({ text, failed: true });

/** How many rounds the agent has had in this turn, and whether it may have no more. */
export function roundsOf(
  turn: Turn,
  { frame, agent }: Place<LlmAgent>,
): { rounds: number; isOutOfSteps: boolean } {
  const rounds = turn.counts.rounds.get(frame) ?? 0;
  return { rounds, isOutOfSteps: rounds >= (turn.maxSteps ?? agent.maxSteps) };
}

export function openRound(turn: Turn, frame: Frame, { text, calls, opaque }: ModelReply): 'go-on' {
  turn.counts.rounds.set(frame, (turn.counts.rounds.get(frame) ?? 0) + 1);
  frame.round = { text, calls, results: [], ...(opaque && { opaque }) };
  return 'go-on';
}

/** Runs a model's tool calls in order. It stops at a confirmation, and goes on from there. */
export async function playRound(
  turn: Turn,
  place: Place<LlmAgent>,
  round: Round,
): Promise<Progress> {
  const { frame, agent } = place;
  // The bot's own tools go first, since whether the agent may leave depends on how they went.
  round.calls.sort((a, b) => Number(isParting(agent, a)) - Number(isParting(agent, b)));

  let parting: Parting | undefined;
  for (const call of round.calls.slice(round.results.length)) {
    const args = parseJson(call.arguments.trim() || '{}');
    if (turn.signal.aborted) {
      round.results.push(failure('Not run: the user interrupted.'));
    } else if (!isJsonObject(args)) {
      round.results.push(failure('The arguments are not a JSON object. Call it again.'));
    } else if (isParting(agent, call)) {
      const outcome = parting
        ? 'You have already ended your turn.'
        : await partingOf(turn, agent, round, call, args);
      if (typeof outcome !== 'string') parting = outcome;
      round.results.push(
        typeof outcome === 'string' ? failure(outcome) : { text: 'Done.', failed: false },
      );
    } else {
      const result = await useTool(turn, place, call.name, args);
      if (typeof result === 'string') return result;
      round.results.push(result);
    }
  }

  turn.state.transcript.push({ kind: 'round', agent: agent.name, round });
  delete frame.round;
  if (parting) part(turn, place, parting, round.text);
  return 'go-on';
}

async function useTool(
  turn: Turn,
  { frame, agent }: Place<LlmAgent>,
  name: string,
  args: JsonObject,
): Promise<Result | Progress> {
  const use = agent.uses.find(({ tool }) => tool === name);
  if (!use) return failure(`There is no tool "${name}".`);
  const call = prepareCall(turn, name, args);
  const question = questionBefore(turn, call, use.confirm);

  const answer = question === undefined ? 'yes' : answerTo(turn, frame, call);
  if (answer === undefined) return askToConfirm(turn, frame, call, question ?? '');
  if (answer !== 'yes') {
    recordResult(turn, name, DECLINED);
    const words = JSON.stringify(turn.state.message?.text ?? '');
    return failure(`Not run: the user declined. Asked to confirm, they said ${words}.`);
  }
  const used = call.tool.origin.kind === 'agent' ? agentNamed(turn.bot, name) : undefined;
  if (used && used.type !== 'kb' && call.complaint === undefined) {
    const id = frame.round?.calls[frame.round.results.length]?.id ?? '';
    turn.emit({ type: 'tool_call', agent: agent.name, id, tool: name, args: call.args });
    for (const { name: key, variable } of used.args) {
      const value = own(call.args, key);
      if (value !== undefined) writeArg(turn, variable, value, 'caller');
    }
    // Its result joins the round when it ends, in this turn or a later one.
    enter(turn, name, 'called');
    return 'go-on';
  }
  const { report, ending } = await runTool(turn, agent, call, agent.name);
  return { text: report, failed: ending.status !== 'success' };
}

function isParting(agent: LlmAgent, { name }: ToolRequest): boolean {
  if (agent.returns) return false;
  return name === runtimeToolName(agent, 'finish') || name === runtimeToolName(agent, 'hand_off');
}

/** The parting that a call asks for, or why it can't be had. */
async function partingOf(
  turn: Turn,
  agent: LlmAgent,
  round: Round,
  call: ToolRequest,
  args: JsonObject,
): Promise<Parting | string> {
  // Its closing words were written before it knew.
  if (round.results.some(({ failed }) => failed)) return 'Not yet: a call before this one failed.';
  const complaints = reportedArgs(agent, args).flatMap(
    ([variable, value]) => admit(turn, variable, value).complaint ?? [],
  );
  if (complaints.length > 0) return `${complaints.join('. ')}. Mend that, or ask the user.`;
  if (call.name === runtimeToolName(agent, 'finish')) return { args };

  const next = await takersOf(turn, args);
  return typeof next === 'string' ? next : { args, next };
}

function reportedArgs(agent: LlmAgent, { args }: JsonObject): [variable: string, value: Json][] {
  return agent.args.flatMap(({ name, variable }): [string, Json][] => {
    const value = (isJsonObject(args) ? own(args, name) : undefined) ?? null;
    return value === null ? [] : [[variable, value]];
  });
}

function part(turn: Turn, place: Place<LlmAgent>, { args, next }: Parting, said: string): void {
  const { frame, agent } = place;
  for (const [variable, value] of reportedArgs(agent, args))
    writeArg(turn, variable, value, 'user');
  const message = show(args.message ?? null).trim();
  if (!said.includes(message)) say(turn, agent.name, message, { sources: citations(turn) });

  if (!next) {
    const status = args.status === 'error' || args.status === 'cancelled' ? args.status : 'success';
    // Its own words have told the user what went wrong.
    turn.apologised ||= status === 'error' && message !== '';
    finish(turn, { status, message });
    return;
  }
  handOff(turn, frame, next, args.resume === true);
}
