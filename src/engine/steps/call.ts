import { shortHash } from '../../collections.ts';
import { own, type JsonObject } from '../../json/json.ts';
import { agentNamed } from '../../program/bot.ts';
import { isSensitive } from '../../program/hidden.ts';
import type { Instruction, InstructionOf } from '../../program/instruction.ts';
import { parseArg, readArg, writeArg } from '../args.ts';
import type { Place } from '../place.ts';
import { readResult, writeResult } from '../results.ts';
import { say, sayAside, skipApology, tellOfRefusal } from '../speech.ts';
import type { Confirmation } from '../state.ts';
import {
  CANCELLED,
  NEXT,
  resultOf,
  type Ending,
  type Outcome,
  type StepContext,
  type StepInput,
} from '../step.ts';
import { answerTo, askToConfirm, confirmationQuestion, DECLINED } from '../tools/confirm.ts';
import { completeCall } from '../tools/infer.ts';
import { otherwiseBefore, recordResult, refuseCall, runTool } from '../tools/run.ts';
import { evaluateArguments } from '../trust/secrets.ts';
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
  const call = await completeCall(
    turn,
    context,
    step,
    evaluateArguments(turn, step.args),
    settledCall(input),
  );
  if ('status' in call) return { kind: 'callEnded', ending: call };
  const otherwise = otherwiseBefore(turn, call);
  if (otherwise) return otherwise;
  const refusal = refuseCall(turn, agent, call);
  if (refusal) return refused(turn, context, step, refusal);
  const inputs = call.revealed ? [call.args, sealedInputsOf(turn, step)] : call.args;
  const done = takeEarlierRun(frame, step, inputs);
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
  else logStep(turn, context, step, result && { done: { inputs, result } });
  const isAgent = call.tool.origin.kind === 'agent';
  return { kind: 'callEnded', ending: isAgent ? { ...ending, apology: 'no_answer' } : ending };
}

/** A placeholder stays the same when its value changes, but a sealed value does not. */
function sealedInputsOf({ bot, state }: Turn, step: Instruction): string[] {
  const sealed = variablesUsedBy(bot, step).flatMap(
    (variable) => state.values[variable]?.sealed ?? [],
  );
  return sealed.map(shortHash);
}

/** If no step handles the refusal, the user is told its reason, and not that something went wrong. */
function refused(
  turn: Turn,
  place: Place,
  step: InstructionOf<'callTool'>,
  ending: Ending,
): Outcome {
  logStep(turn, place, step);
  if (step.testsRefused) return NEXT;
  if (!step.tested) {
    say(turn, place.agent.name, ending.message);
    skipApology(turn);
  }
  return { kind: 'callEnded', ending: { ...ending, outcome: 'gave_up' } };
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
  const values = variablesUsedBy(turn.bot, step).map((variable) => readArg(state, variable));
  const inputs = [...values, ...sealedInputsOf(turn, step)];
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

/** A call's arguments by the receiver's variables, or the call's failure if one is invalid. */
function argumentsFor(
  turn: Turn,
  receiver: string,
  step: InstructionOf<'callAgent' | 'callSubflow'>,
): { args: JsonObject; failure?: Outcome } {
  const given = evaluateArguments(turn, step.args);
  const args: JsonObject = {};
  for (const { name, variable } of agentNamed(turn.bot, receiver).args) {
    if (!Object.hasOwn(given.args, name)) continue;
    // Only an arg that seals a value again may get the real one.
    const real = isSensitive(turn.bot, variable) ? own(given.revealed, name) : undefined;
    const { value, error } = parseArg(turn, variable, real ?? given.args[name] ?? null);
    args[variable] = value;
    if (error === undefined) continue;
    turn.warn(`${step.span.file}:${step.span.line}: ${error}`);
    return { args, failure: { kind: 'callEnded', ending: { status: 'error', message: error } } };
  }
  return { args };
}
