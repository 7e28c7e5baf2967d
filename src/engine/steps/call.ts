import type { JsonObject } from '../../json/json.ts';
import { agentNamed } from '../../program/bot.ts';
import type { Argument, InstructionOf } from '../../program/instruction.ts';
import { parseArg, readArg, writeArg } from '../args.ts';
import { evaluate } from '../evaluate.ts';
import type { Place } from '../place.ts';
import { sayAside, tellOfRefusal } from '../speech.ts';
import { readResult, writeResult, type Confirmation } from '../state.ts';
import {
  CANCELLED,
  NEXT,
  resultOf,
  type Outcome,
  type StepContext,
  type StepInput,
} from '../step.ts';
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
  const call = await completeCall(turn, context, step, argumentsOf(turn, step), settledCall(input));
  if ('status' in call) return { kind: 'callEnded', ending: call };
  const done = takeEarlierRun(frame, step, call.args);
  if (done?.result) {
    writeResult(state, step.result, done.result);
    logStep(turn, context, step, { done });
    return NEXT;
  }

  const question = confirmationQuestion(turn, call, step);
  if (question !== undefined) {
    const answer = answerTo(input, call, question);
    if (answer === 'no') return decline(turn, context, step);
    if (answer === 'unclear') sayAside(turn, agent.name, 'yes_or_no');
    if (answer !== 'yes') return askToConfirm(turn, frame, call, question);
  }

  const { ending, mayHaveActed } = await runTool(turn, agent, { ...call, confirmed: question });
  const result = ending.status === 'success' ? resultOf(ending) : undefined;
  if (question || (call.tool.once && mayHaveActed)) seal(turn, step);
  else logStep(turn, context, step, result && { done: { inputs: call.args, result } });
  if (turn.signal.aborted && ending.status === 'error') return { kind: 'end', ending: CANCELLED };
  const isAgent = call.tool.origin.kind === 'agent';
  return { kind: 'callEnded', ending: isAgent ? { ...ending, apology: 'no_answer' } : ending };
}

/** The call that the user was asked about, unless their answer may have changed its arguments. */
function settledCall(input: StepInput): Confirmation | undefined {
  if (input.kind !== 'confirmation') return undefined;
  return input.answer === 'corrected' || input.answer === 'unclear' ? undefined : input.asked;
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
  const isDone =
    takeEarlierRun(place.frame, step, inputs) && readResult(state, step.result)?.success;
  logStep(turn, place, step, { done: { inputs } });
  if (isDone) return NEXT;
  const { args, failure } = argumentsFor(turn, step.agent, step);
  return failure ?? { kind: 'call', agent: step.agent, args };
}

export function runSubflowCall(
  turn: Turn,
  place: Place,
  step: InstructionOf<'callSubflow'>,
): Outcome {
  logStep(turn, place, step);
  const { args, failure } = argumentsFor(turn, place.agent.name, step);
  if (failure) return failure;
  for (const [variable, value] of Object.entries(args)) writeArg(turn, variable, value, 'caller');
  return { kind: 'jump', to: step.to, subflow: 'call' };
}

function decline(turn: Turn, place: Place, step: InstructionOf<'callTool'>): Outcome {
  recordResult(turn, step.tool, DECLINED);
  if (step.testsDeclined) {
    logStep(turn, place, step);
    return NEXT;
  }
  tellOfRefusal(turn, place.agent.name);
  return { kind: 'end', ending: CANCELLED };
}

function argumentsOf(turn: Turn, { args }: { args: Argument[] }): JsonObject {
  return Object.fromEntries(args.map(({ name, value }) => [name, evaluate(turn, value)]));
}

/** A call's arguments by the receiver's variables, or the call's failure if one is invalid. */
function argumentsFor(
  turn: Turn,
  receiver: string,
  step: InstructionOf<'callAgent' | 'callSubflow'>,
): { args: JsonObject; failure?: Outcome } {
  const given = argumentsOf(turn, step);
  const args: JsonObject = {};
  for (const { name, variable } of agentNamed(turn.bot, receiver).args) {
    if (!Object.hasOwn(given, name)) continue;
    const { value, error } = parseArg(turn, variable, given[name] ?? null);
    args[variable] = value;
    if (error === undefined) continue;
    turn.warn(`${step.span.file}:${step.span.line}: ${error}`);
    return { args, failure: { kind: 'callEnded', ending: { status: 'error', message: error } } };
  }
  return { args };
}
