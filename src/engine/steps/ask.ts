import type { Json, JsonSchema } from '../../json/json.ts';
import { takesList, type Choice, type Offer } from '../../program/choices.ts';
import { isSensitive } from '../../program/hidden.ts';
import type { InstructionOf } from '../../program/instruction.ts';
import { readArg, writeArg } from '../args.ts';
import { offerOf, schemaOfTitles } from '../choices.ts';
import { evaluateTitles, holds } from '../evaluate.ts';
import { expectedOf, titleOfMember } from '../languages.ts';
import type { Place } from '../place.ts';
import { apologise, noteMiss, phrase, say, sayInTask, wording } from '../speech.ts';
import { userWords } from '../state.ts';
import { NEXT, REPEAT, type FallbackReply, type Outcome, type StepContext } from '../step.ts';
import { revealing, undecidable } from '../trust/secrets.ts';
import { traceReading, traceStep, type Turn } from '../turn.ts';
import { needsPerson } from '../understanding/candidates.ts';
import { lookaheadFrom } from '../understanding/lookahead.ts';
import { resolveValue } from '../understanding/resolve.ts';
import type { Meaning } from '../understanding/situation.ts';
import { readAnswer, readClaims, understand } from '../understanding/understand.ts';
import { logStep, takeEarlierRun } from '../undo-log.ts';
import {
  declinesOffer,
  isStillInDoubt,
  keepIfOffered,
  MAX_BUTTONS,
  offerAccepted,
  pageOf,
  saysMore,
  wordsPicked,
} from './choose.ts';

type Ask = InstructionOf<'ask'>;

const MAX_LISTED_LENGTH = 60;

/** The `ask` step: it goes on once its arg has a valid value, and asks until then. */
export async function runAsk(turn: Turn, context: StepContext, step: Ask): Promise<Outcome> {
  const { frame, input } = context;
  const { state } = turn;
  if (frame.tries[step.id] && !frame.wait) forgetLastAnswer(turn, context, step);
  if (step.optional && isSkipped(turn, context, step)) {
    logStep(turn, context, step, { done: { inputs: null } });
    return NEXT;
  }
  const offer = step.choices && offerOf(turn, step.variable, step.choices);
  if (offer?.choices.length === 0) return offerNothing(turn, context, step, offer);
  if (input.kind === 'unmatched') return unanswered(turn, context, step, input.reply);
  const wait = frame.wait?.for === 'value' ? frame.wait : undefined;
  const isSecretGiven = wait?.secret !== undefined && readArg(state, step.variable) !== null;
  if (
    input.kind === 'answer' &&
    wait &&
    !isSecretGiven &&
    Object.keys(input.extracted.args).length === 0
  ) {
    if (declinesOffer(turn)) delete wait.among;
    else if (offer && saysMore(turn, offer.choices)) wait.page = (wait.page ?? 0) + 1;
    else return unanswered(turn, context, step);
  }

  if (!offer || !isStillInDoubt(turn, step, offer.choices)) resolveProposal(turn, step);
  if (offer) keepIfOffered(turn, step, offer.choices);
  if (readArg(state, step.variable) !== null) {
    if (await meetsUntil(turn, context, step)) {
      logStep(turn, context, step);
      if (isSensitive(turn.bot, step.variable)) frame.tries[step.id] = 1;
      return NEXT;
    }
    const objection = step.retry ? wording(turn, step.retry) : phrase(turn, 'rejected');
    return reject(turn, context, step, objection);
  }
  const doubt = state.values[step.variable]?.doubt;
  writeArg(turn, step.variable, null, 'user');
  if (doubt?.length === 0)
    return missed(turn) ?? reject(turn, context, step, typeObjection(turn, step));
  return askQuestion(turn, context, step, { doubt, choices: offer?.choices });
}

/** A loop that comes back for a PIN wants another, and must not send the wrong one again. */
function forgetLastAnswer(turn: Turn, place: Place, step: Ask): void {
  const { variable } = step;
  const { value = null, from, sealed } = turn.state.values[variable] ?? {};
  if (from !== 'user' || sealed === undefined) return;
  writeArg(turn, variable, null, 'user');
  logStep(turn, place, step, { uses: [], undo: { variable, value, from, sealed } });
}

export async function readForAsk(turn: Turn, place: Place, step: Ask): Promise<Meaning> {
  const { agent, frame, index } = place;
  const lookahead = lookaheadFrom(turn.bot, turn.state, index);
  // A message that came before the question may still hold values.
  if (frame.wait?.for !== 'value') {
    return understand(turn, agent, { task: { agent, lookahead }, candidates: [] });
  }
  if (turn.secretAnswer?.variable === step.variable) {
    writeArg(turn, step.variable, turn.secretAnswer.value, 'user');
    traceReading(turn, agent.name, { by: 'local', intent: 'continue' });
    return { intent: 'continue', extracted: { args: {}, claims: {} }, requests: [] };
  }
  const choices = step.choices && offerOf(turn, step.variable, step.choices).choices;
  const chosen =
    offerAccepted(turn) ??
    (choices
      ? wordsPicked(turn, frame.wait.question, step, choices)
      : buttonsOf(turn, step).find(({ title }) => title === turn.state.message?.click)?.value);
  const skips = step.optional === true && saysSkip(turn, step);
  if (
    chosen !== undefined ||
    skips ||
    declinesOffer(turn) ||
    (choices && saysMore(turn, choices))
  ) {
    traceReading(turn, agent.name, { by: 'exact', intent: 'continue' });
    const args = chosen === undefined ? {} : { [step.variable]: chosen };
    return { intent: 'continue', extracted: { args, claims: {} }, requests: [] };
  }
  const { variable, name } = step;
  // A sensitive arg is not open to the readers, but they must know that the question wants a value.
  const unfillable = {
    label: `${agent.name}.${name}`,
    name,
    variable,
    schema: schemaOf(turn, step),
  };
  const asked = frame.wait.secret
    ? unfillable
    : lookahead.args.find((arg) => arg.variable === variable);
  return readAnswer(turn, place, { lookahead, asked });
}

/** With a `doubt`, it asks which of those is meant. A list of choices stays on its page. */
function askQuestion(
  turn: Turn,
  { frame, agent }: Place,
  step: Ask,
  { doubt, choices }: { doubt?: string[]; choices?: Choice[] },
): Outcome {
  const wait = frame.wait?.for === 'value' ? frame.wait : undefined;
  const among = doubt ?? wait?.among;
  const titles = among ?? (choices ?? buttonsOf(turn, step)).map(({ title }) => title);
  const { buttons, page } = choices
    ? pageOf(turn, titles, doubt ? 0 : (wait?.page ?? 0))
    : { buttons: titles, page: 0 };
  const stock = phrase(turn, 'ask', { arg: step.name.replaceAll('_', ' ') });
  const text = step.text ? wording(turn, step.text) : stock;
  const question = sayInTask(turn, agent.name, {
    text: among ? phrase(turn, among.length === 1 ? 'did_you_mean' : 'which') : text,
    buttons: step.optional ? [...buttons, phrase(turn, 'skip')] : buttons,
  });
  const shown = (choices ?? among?.length === 1) && {
    ...(page > 0 && { page }),
    ...(among && { among }),
  };
  const invalidAnswers = wait?.invalidAnswers ?? 0;
  const secret = isSensitive(turn.bot, step.variable) && { secret: step.variable };
  return { kind: 'wait', wait: { for: 'value', question, invalidAnswers, ...shown, ...secret } };
}

/** An empty list is no fault of the author's. The user is told of it, unless the step is optional. */
function offerNothing(turn: Turn, place: Place, step: Ask, { error }: Offer): Outcome {
  if (error !== undefined) return { kind: 'fail', span: step.span, cause: error };
  if (step.optional) {
    writeArg(turn, step.variable, null, 'user');
    // It is not logged as done, since a correction may fill the list.
    logStep(turn, place, step);
    return NEXT;
  }
  apologise(turn, place.agent.name, 'no_choices');
  const message = `There was no ${step.name} to choose.`;
  return { kind: 'end', ending: { status: 'error', message, outcome: 'gave_up' } };
}

/** What the user said for the arg before its choices were known can be settled now. */
function resolveProposal(turn: Turn, { variable }: Ask): void {
  const proposed = turn.state.values[variable]?.proposed;
  if (proposed === undefined) return;
  const { value, doubt, title } = resolveValue(turn, variable, proposed);
  writeArg(turn, variable, value, 'user', { doubt, title });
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
  const isNo = isClearNo(words) && !declinesOffer(turn) && schemaOf(turn, step).type !== 'boolean';
  return isNo || isSkipping(words) || isSameWording(words, phrase(turn, 'skip'));
}

async function meetsUntil(turn: Turn, place: Place, step: Ask): Promise<boolean> {
  if (!step.until) return true;
  await readClaims(turn, place, step.until);
  const real = revealing(turn);
  const isMet = holds(real, step.until) && undecidable(real, step.until) === undefined;
  traceStep(turn, place.agent, step, isMet);
  return isMet;
}

function unanswered(turn: Turn, place: Place, step: Ask, reply?: FallbackReply): Outcome {
  const hasFallback = reply !== undefined || (place.agent.type === 'flow' && place.agent.fallback);
  if (!hasFallback) return missed(turn) ?? reject(turn, place, step, typeObjection(turn, step));
  return missed(turn) ?? countInvalidAnswer(turn, place, step) ?? { kind: 'fallback', reply };
}

/** After too many misses, the fallback fetches a person, and the question stays open. */
function missed(turn: Turn): Outcome | undefined {
  noteMiss(turn);
  return needsPerson(turn) ? { kind: 'fallback' } : undefined;
}

function reject(turn: Turn, place: Place, step: Ask, objection: string): Outcome {
  say(turn, place.agent.name, objection);
  writeArg(turn, step.variable, null, 'user');
  return countInvalidAnswer(turn, place, step) ?? REPEAT;
}

/** After the last of the step's `tries`, it returns the outcome that ends the agent. */
function countInvalidAnswer(turn: Turn, { frame, agent }: Place, step: Ask): Outcome | undefined {
  if (frame.wait?.for !== 'value') return undefined;
  // None of those may be meant, so all the choices are shown again.
  delete frame.wait.among;
  frame.wait.invalidAnswers += 1;
  if (frame.wait.invalidAnswers < step.tries) return undefined;
  apologise(turn, agent.name, 'gave_up');
  const message = `No valid ${step.name} was given.`;
  return { kind: 'end', ending: { status: 'error', message, outcome: 'gave_up' } };
}

/** If the step has an `until`, its `retry` text is about that, and not about the type. */
function typeObjection(turn: Turn, step: Ask): string {
  if (step.retry && !step.until) return wording(turn, step.retry);
  const choices = step.choices && offerOf(turn, step.variable, step.choices).choices;
  const expected = choices
    ? expectedAmong(turn, step, choices)
    : expectedOf(turn.bot, schemaOf(turn, step));
  return expected === undefined ? phrase(turn, 'fallback') : phrase(turn, 'invalid', { expected });
}

/** How many may be picked, and which. Titles that would not read as one short list are left to the buttons. */
function expectedAmong(turn: Turn, step: Ask, choices: Choice[]): string | undefined {
  const titles = choices.map(({ title }) => title).join(' ');
  const isShort = titles.length <= MAX_LISTED_LENGTH && !titles.includes(',');
  const items = isShort ? schemaOfTitles(choices, false) : {};
  const list = { ...schemaOf(turn, step), items, description: null };
  const counted = takesList(turn.bot, step.variable) ? expectedOf(turn.bot, list) : undefined;
  return counted ?? expectedOf(turn.bot, items);
}

function buttonsOf(turn: Turn, step: Ask): Choice[] {
  // A click would show the value.
  if (isSensitive(turn.bot, step.variable)) return [];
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
  return members.map((value) => ({ title: titleOfMember(turn.bot, value), value }));
}

function schemaOf(turn: Turn, step: Ask): JsonSchema {
  return turn.bot.variables.get(step.variable)?.schema ?? {};
}
