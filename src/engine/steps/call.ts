import { own, type JsonObject } from '../../json/json.ts';
import { agentNamed } from '../../program/bot.ts';
import type { Argument, InstructionOf } from '../../program/instruction.ts';
import { readArg, writeArg } from '../args.ts';
import { evaluate } from '../evaluate.ts';
import { sayPhrase } from '../speech.ts';
import type { Place, State } from '../state.ts';
import { CANCELLED, NEXT, resultOf, type Outcome, type StepContext } from '../step.ts';
import { answerTo, askToConfirm, confirmationQuestion, DECLINED } from '../tools/confirm.ts';
import { completeCall } from '../tools/infer.ts';
import { recordResult, runTool } from '../tools/run.ts';
import type { Turn } from '../turn.ts';
import { lookaheadFrom } from '../understanding/lookahead.ts';
import type { Meaning } from '../understanding/situation.ts';
import { readAnswer } from '../understanding/understand.ts';
import { logStep, seal, takeEarlierRun, variablesUsedBy } from '../undo-log.ts';

export async function runToolCall(
  turn: Turn,
  context: StepContext,
  step: InstructionOf<'callTool'>,
): Promise<Outcome> {
  const { frame, agent, input } = context;
  const { state } = turn;
  const asked = input.kind === 'confirmation' ? input.asked : undefined;
  const given = argumentsOf({ ...state, message: asked?.message ?? state.message }, step);
  const call = await completeCall(turn, context, step, given, asked);
  if ('status' in call) return { kind: 'callEnded', ending: call };
  const done = takeEarlierRun(frame, step, call.args);
  if (done?.result) {
    state.results[step.result] = done.result;
    logStep(turn, context, step, { done });
    return NEXT;
  }

  const question = confirmationQuestion(turn, call, step.confirm);
  if (question !== undefined) {
    const answer = answerTo(input, call);
    if (answer === undefined) return askToConfirm(turn, frame, call, question);
    if (answer === 'no') return decline(turn, context, step);
  }

  const { ending } = await runTool(turn, agent, call);
  const result = ending.status === 'success' ? resultOf(ending) : undefined;
  if (question !== undefined) seal(turn, step);
  else logStep(turn, context, step, result && { done: { inputs: call.args, result } });
  if (turn.signal.aborted && ending.status === 'error') return { kind: 'end', ending: CANCELLED };
  const isAgent = call.tool.origin.kind === 'agent';
  return { kind: 'callEnded', ending: isAgent ? { ...ending, apology: 'no_answer' } : ending };
}

/** Reads an answer to a confirmation that is neither yes nor no. Any value in it is a correction. */
export async function readForConfirmation(turn: Turn, place: Place): Promise<Meaning> {
  const lookahead = { ...lookaheadFrom(turn.bot, turn.state, place.index), claims: [] };
  const meaning = await readAnswer(turn, place, { lookahead, isConfirming: true });
  if (meaning.intent !== 'continue') return meaning;
  return { ...meaning, extracted: { ...meaning.extracted, corrects: true } };
}

export function runAgentCall(turn: Turn, place: Place, step: InstructionOf<'callAgent'>): Outcome {
  const { state } = turn;
  const inputs = variablesUsedBy(turn.bot, step).map((variable) => readArg(state, variable));
  const isDone = takeEarlierRun(place.frame, step, inputs) && state.results[step.result]?.success;
  logStep(turn, place, step, { done: { inputs } });
  if (isDone) return NEXT;
  return passArguments(turn, step.agent, step) ?? { kind: 'call', agent: step.agent };
}

export function runSubflowCall(
  turn: Turn,
  place: Place,
  step: InstructionOf<'callSubflow'>,
): Outcome {
  logStep(turn, place, step);
  return (
    passArguments(turn, place.agent.name, step) ?? { kind: 'jump', to: step.to, subflow: 'call' }
  );
}

function decline(turn: Turn, place: Place, step: InstructionOf<'callTool'>): Outcome {
  recordResult(turn, step.tool, DECLINED);
  if (step.testsDeclined) {
    logStep(turn, place, step);
    return NEXT;
  }
  sayPhrase(turn, place.agent.name, 'cancelled');
  return { kind: 'end', ending: CANCELLED };
}

function argumentsOf(state: State, { args }: { args: Argument[] }): JsonObject {
  return Object.fromEntries(args.map(({ name, value }) => [name, evaluate(state, value)]));
}

/** Writes a call's arguments to the receiver's args. If one is invalid, it returns the failure. */
function passArguments(
  turn: Turn,
  receiver: string,
  step: InstructionOf<'callAgent' | 'callSubflow'>,
): Outcome | undefined {
  const values = argumentsOf(turn.state, step);
  for (const { name, variable } of agentNamed(turn.bot, receiver).args) {
    const value = own(values, name);
    const error = value === undefined ? undefined : writeArg(turn, variable, value, 'caller');
    if (error === undefined) continue;
    turn.warn(`${step.span.file}:${step.span.line}: ${error}`);
    return { kind: 'callEnded', ending: { status: 'error', message: error } };
  }
  return undefined;
}
