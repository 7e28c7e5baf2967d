import type { Json, JsonSchema } from '../../json/json.ts';
import { show } from '../../json/show.ts';
import type { InstructionOf } from '../../program/instruction.ts';
import { readArg, writeArg } from '../args.ts';
import { evaluateText, evaluateTitles, holds } from '../evaluate.ts';
import type { Place } from '../place.ts';
import { apologise, phrase, say, sayInTask } from '../speech.ts';
import { userWords } from '../state.ts';
import { NEXT, REPEAT, type FallbackReply, type Outcome, type StepContext } from '../step.ts';
import { traceStep, type Turn } from '../turn.ts';
import { lookaheadFrom } from '../understanding/lookahead.ts';
import type { Meaning } from '../understanding/situation.ts';
import { readAnswer, readClaims, understand } from '../understanding/understand.ts';
import { logStep, takeEarlierRun } from '../undo-log.ts';

type Ask = InstructionOf<'ask'>;

const MAX_BUTTONS = 10;

/** The `ask` step: it goes on once its arg has a valid value, and asks until then. */
export async function runAsk(turn: Turn, context: StepContext, step: Ask): Promise<Outcome> {
  const { frame, agent, input } = context;
  const { state } = turn;
  if (step.optional && isSkipped(turn, context, step)) {
    logStep(turn, context, step, { done: { inputs: null } });
    return NEXT;
  }
  if (input.kind === 'unmatched') return unanswered(turn, context, step, input.reply);
  if (input.kind === 'answer' && frame.wait?.for === 'value') {
    if (Object.keys(input.extracted.args).length === 0) return unanswered(turn, context, step);
  }

  const doubt = state.values[step.variable]?.doubt;
  if (readArg(state, step.variable) !== null) {
    if (await meetsUntil(turn, context, step)) {
      logStep(turn, context, step);
      return NEXT;
    }
    const objection = step.retry ? evaluateText(turn, step.retry) : phrase(turn, 'rejected');
    return reject(turn, context, step, objection);
  }
  if (doubt?.length === 0) return reject(turn, context, step, typeObjection(turn, step));

  writeArg(turn, step.variable, null, 'user');
  const stock = phrase(turn, 'ask', { arg: step.name.replaceAll('_', ' ') });
  const text = step.text ? evaluateText(turn, step.text) : stock;
  const titles = doubt ?? choicesOf(turn, step).map(({ title }) => title);
  const question = sayInTask(turn, agent.name, {
    text: doubt ? phrase(turn, 'which') : text,
    buttons: step.optional ? [...titles, phrase(turn, 'skip')] : titles,
  });
  const invalidAnswers = frame.wait?.for === 'value' ? frame.wait.invalidAnswers : 0;
  return { kind: 'wait', wait: { for: 'value', question, invalidAnswers } };
}

export async function readForAsk(turn: Turn, place: Place, step: Ask): Promise<Meaning> {
  const { agent, frame, index } = place;
  const lookahead = lookaheadFrom(turn.bot, turn.state, index);
  // A message that came before the question may still hold values.
  if (frame.wait?.for !== 'value') {
    return understand(turn, agent, { task: { agent, lookahead }, candidates: [] });
  }
  const chosen = choicesOf(turn, step).find(({ title }) => title === turn.state.message?.click);
  if (chosen) {
    const extracted = { args: { [step.variable]: chosen.value }, claims: {} };
    return { intent: 'continue', extracted, requests: [] };
  }
  if (step.optional && saysSkip(turn, step)) {
    return { intent: 'continue', extracted: { args: {}, claims: {} }, requests: [] };
  }
  const asked = lookahead.args.find(({ variable }) => variable === step.variable);
  return readAnswer(turn, place, { lookahead, asked });
}

/** Whether the user skips it now, or did before a correction took the flow back. */
function isSkipped(turn: Turn, { frame, input }: StepContext, step: Ask): boolean {
  if (readArg(turn.state, step.variable) !== null) return false;
  if (frame.wait?.for !== 'value') return takeEarlierRun(frame, step, null) !== undefined;
  return input.kind === 'answer' && saysSkip(turn, step);
}

function saysSkip(turn: Turn, step: Ask): boolean {
  const { isSkipping, isClearNo, isSameWording } = turn.reader.language;
  const words = userWords(turn.state);
  const isNo = isClearNo(words) && schemaOf(turn, step).type !== 'boolean';
  return isNo || isSkipping(words) || isSameWording(words, phrase(turn, 'skip'));
}

async function meetsUntil(turn: Turn, place: Place, step: Ask): Promise<boolean> {
  if (!step.until) return true;
  await readClaims(turn, place, step.until);
  const isMet = holds(turn, step.until);
  traceStep(turn, place.agent, step, isMet);
  return isMet;
}

function unanswered(turn: Turn, place: Place, step: Ask, reply?: FallbackReply): Outcome {
  const hasFallback = reply !== undefined || (place.agent.type === 'flow' && place.agent.fallback);
  if (!hasFallback) return reject(turn, place, step, typeObjection(turn, step));
  return countInvalidAnswer(turn, place, step) ?? { kind: 'fallback', reply };
}

function reject(turn: Turn, place: Place, step: Ask, objection: string): Outcome {
  say(turn, place.agent.name, objection);
  writeArg(turn, step.variable, null, 'user');
  return countInvalidAnswer(turn, place, step) ?? REPEAT;
}

/** After the last of the step's `tries`, it returns the outcome that ends the agent. */
function countInvalidAnswer(turn: Turn, { frame, agent }: Place, step: Ask): Outcome | undefined {
  if (frame.wait?.for !== 'value') return undefined;
  frame.wait.invalidAnswers += 1;
  if (frame.wait.invalidAnswers < step.tries) return undefined;
  apologise(turn, agent.name, 'gave_up');
  return { kind: 'end', ending: { status: 'error', message: `No valid ${step.name} was given.` } };
}

/** If the step has an `until`, its `retry` text is about that, and not about the type. */
function typeObjection(turn: Turn, step: Ask): string {
  if (step.retry && !step.until) return evaluateText(turn, step.retry);
  const expected = turn.reader.language.describeType(schemaOf(turn, step));
  return expected === undefined ? phrase(turn, 'fallback') : phrase(turn, 'invalid', { expected });
}

function choicesOf(turn: Turn, step: Ask): { title: string; value: Json }[] {
  const schema = schemaOf(turn, step);
  const titles = evaluateTitles(turn, step.buttons);
  if (schema.type === 'boolean' && (titles.length === 0 || titles.length === 2)) {
    const [yes = phrase(turn, 'yes'), no = phrase(turn, 'no')] = titles;
    const valueOf = (title: string, otherwise: boolean): Json =>
      turn.reader.find(title, schema)[0]?.readings[0]?.value ?? otherwise;
    return [
      { title: yes, value: valueOf(yes, true) },
      { title: no, value: valueOf(no, false) },
    ];
  }
  if (titles.length > 0) return titles.map((title) => ({ title, value: title }));
  const members =
    Array.isArray(schema.enum) && schema.enum.length <= MAX_BUTTONS ? schema.enum : [];
  return members.map((value) => ({ title: show(value), value }));
}

function schemaOf(turn: Turn, step: Ask): JsonSchema {
  return turn.bot.variables.get(step.variable)?.schema ?? {};
}
