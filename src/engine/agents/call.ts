import type { JsonObject } from '../../json/json.ts';
import { agentNamed } from '../../program/bot.ts';
import type { InstructionOf } from '../../program/instruction.ts';
import { readArg, writeArg } from '../args.ts';
import { evaluate } from '../evaluate.ts';
import { applyExtraction } from '../hear.ts';
import { advance, goTo, type Place } from '../place.ts';
import { sayPhrase } from '../speech.ts';
import { CANCELLED, comeBack, enter, finish, resultOf } from '../stack.ts';
import type { State } from '../state.ts';
import { answerTo, askToConfirm, DECLINED, questionBefore } from '../tools/confirm.ts';
import { completeCall } from '../tools/infer.ts';
import { recordResult, runTool } from '../tools/tool.ts';
import type { Progress, Turn } from '../turn.ts';
import { lookaheadFrom } from '../understanding/lookahead.ts';
import { doneBefore, leaveFootprint, seal, variablesUsedBy } from '../undo-log.ts';
import { queueForLater } from './dispatch.ts';
import { leaveScript, readAnswer } from './repair.ts';

export async function callTool(
  turn: Turn,
  place: Place,
  step: InstructionOf<'callTool'>,
): Promise<Progress> {
  const { frame, agent } = place;
  const { state } = turn;
  // An answer to a confirmation is not the message that the steps are about.
  const message = frame.confirming?.message ?? state.message;
  const call = await completeCall(turn, place, step, argumentsOf({ ...state, message }, step));
  if ('status' in call) {
    comeBack(turn, place, call);
    return 'go-on';
  }
  const done = doneBefore(frame, step, call.args);
  if (done?.result) {
    state.results[step.result] = done.result;
    leaveFootprint(turn, place, step, { done });
    return advance(place);
  }

  const question = questionBefore(turn, call, step.confirm);
  const answer = question === undefined ? 'yes' : answerTo(turn, frame, call);
  if (answer === undefined) return askToConfirm(turn, frame, call, question ?? '');
  const repaired = answer === 'other' ? await repairAtConfirmation(turn, place) : undefined;
  if (message && !state.stack.at(-1)?.interrupted) state.message = message;
  if (repaired) return repaired;
  if (answer !== 'yes') return decline(turn, place, step);

  const { ending } = await runTool(turn, agent, call);
  const result = ending.status === 'success' ? resultOf(ending) : undefined;
  if (question !== undefined) seal(turn, step);
  else leaveFootprint(turn, place, step, result && { done: { inputs: call.args, result } });
  if (turn.signal.aborted && ending.status === 'error') finish(turn, CANCELLED);
  else
    comeBack(turn, place, {
      ...ending,
      ...(call.tool.origin.kind === 'agent' && { apology: 'no_answer' }),
    });
  return 'go-on';
}

export function callAgent(turn: Turn, place: Place, step: InstructionOf<'callAgent'>): Progress {
  const { state } = turn;
  const inputs = variablesUsedBy(turn.bot, step).map((variable) => readArg(state, variable));
  const isDone = doneBefore(place.frame, step, inputs) && state.results[step.result]?.success;
  leaveFootprint(turn, place, step, { done: { inputs } });
  if (isDone) return advance(place);
  if (passArguments(turn, place, step.agent, step)) enter(turn, step.agent, 'called');
  return 'go-on';
}

export function callSubflow(
  turn: Turn,
  place: Place,
  step: InstructionOf<'callSubflow'>,
): Progress {
  leaveFootprint(turn, place, step);
  if (!passArguments(turn, place, place.agent.name, step)) return 'go-on';
  place.frame.returns.push(step.id);
  return goTo(place, step.to);
}

/** Neither yes nor no: a correction, or something else first. Undefined if it is a refusal after all. */
async function repairAtConfirmation(turn: Turn, place: Place): Promise<Progress | undefined> {
  const lookahead = { ...lookaheadFrom(turn.bot, turn.state, place.index), claims: [] };
  const meaning = await readAnswer(turn, place, { lookahead, isConfirming: true });
  if (meaning.intent !== 'continue' && meaning.intent !== 'none') {
    return leaveScript(turn, place, meaning);
  }
  const before = JSON.stringify(turn.state.values);
  if (meaning.intent === 'continue') {
    queueForLater(turn, meaning.requests);
    applyExtraction(turn, { ...meaning.heard, corrects: true });
  }
  const isUnchanged = JSON.stringify(turn.state.values) === before;
  return isUnchanged && turn.reader.language.isNegated(turn.state.message?.text ?? '')
    ? undefined
    : 'go-on';
}

function decline(turn: Turn, place: Place, step: InstructionOf<'callTool'>): Progress {
  recordResult(turn, step.tool, DECLINED);
  if (step.testsDeclined) {
    leaveFootprint(turn, place, step);
    return advance(place);
  }
  sayPhrase(turn, place.agent.name, 'cancelled');
  finish(turn, CANCELLED);
  return 'go-on';
}

function argumentsOf(state: State, { args }: Pick<InstructionOf<'callTool'>, 'args'>): JsonObject {
  return Object.fromEntries(args.map(({ name, value }) => [name, evaluate(state, value)]));
}

/** Returns whether they all fit. If not, the call has failed. */
function passArguments(
  turn: Turn,
  place: Place,
  receiver: string,
  step: InstructionOf<'callAgent' | 'callSubflow'>,
): boolean {
  const values = new Map(Object.entries(argumentsOf(turn.state, step)));
  for (const { name, variable } of agentNamed(turn.bot, receiver).args) {
    const value = values.get(name);
    const complaint = value === undefined ? undefined : writeArg(turn, variable, value, 'caller');
    if (complaint === undefined) continue;
    turn.warn(`${step.span.file}:${step.span.line}: ${complaint}`);
    comeBack(turn, place, { status: 'error', message: complaint });
    return false;
  }
  return true;
}
