import type { Json, JsonSchema } from '../../json/json.ts';
import { show } from '../../json/show.ts';
import type { InstructionOf } from '../../program/instruction.ts';
import { readArg, writeArg } from '../args.ts';
import { evaluateText, holds } from '../evaluate.ts';
import { applyExtraction } from '../hear.ts';
import { advance, type Place } from '../place.ts';
import { apologise, awaitUser, phrase, say, speak } from '../speech.ts';
import { finish } from '../stack.ts';
import { traceStep } from '../trace.ts';
import type { Progress, Turn } from '../turn.ts';
import { lookaheadFrom } from '../understanding/lookahead.ts';
import type { Meaning } from '../understanding/situation.ts';
import { understand } from '../understanding/understand.ts';
import { leaveFootprint } from '../undo-log.ts';
import { queueForLater } from './dispatch.ts';
import { fallBack } from './fallback.ts';
import { settleClaims } from './flow.ts';
import { leaveScript, readAnswer } from './repair.ts';

type Ask = InstructionOf<'ask'>;

const MOST_BUTTONS = 10;

/** The `ask` step: it goes on once its arg holds a value that fits, and asks until then. */
export async function ask(turn: Turn, place: Place, step: Ask): Promise<Progress> {
  const { frame, agent } = place;
  const { state } = turn;
  const isUnread = turn.unread === 'new';
  // An ensemble or llm agent that needn't ask keeps the message for its own work.
  if (agent.type === 'flow' || frame.asking) turn.unread = false;

  if (isUnread && (frame.asking || agent.type === 'flow')) {
    const meaning = await read(turn, place, step);
    if (meaning.intent === 'none') return notAnswered(turn, place, step, meaning);
    if (meaning.intent !== 'continue') return leaveScript(turn, place, meaning);
    queueForLater(turn, meaning.requests);
    if (applyExtraction(turn, meaning.heard)) return 'go-on';
    if (frame.asking && Object.keys(meaning.heard.args).length === 0) {
      return notAnswered(turn, place, step, { intent: 'none' });
    }
  }

  const doubt = state.values[step.variable]?.doubt;
  if (readArg(state, step.variable) !== null) {
    if (step.until) await settleClaims(turn, place, step.until);
    const isAccepted = !step.until || holds(state, step.until);
    if (step.until) traceStep(turn, place, step, isAccepted);
    if (isAccepted) {
      leaveFootprint(turn, place, step);
      return advance(place);
    }
    const objection = step.retry ? evaluateText(state, step.retry) : phrase(turn, 'rejected');
    return refuse(turn, place, step, objection);
  }
  if (doubt?.length === 0) return refuse(turn, place, step, objectionToType(turn, step));

  writeArg(turn, step.variable, null, 'user');
  frame.asking ??= { refused: 0 };
  delete frame.interrupted;
  const usual = phrase(turn, 'ask', { arg: step.name.replaceAll('_', ' ') });
  const text = step.text ? evaluateText(state, step.text) : usual;
  const buttons = choicesOf(turn, step).map(({ title }) => title);
  speak(
    turn,
    agent.name,
    doubt ? { text: phrase(turn, 'which'), buttons: doubt } : { text, buttons },
  );
  return awaitUser(turn, frame);
}

async function read(turn: Turn, place: Place, step: Ask): Promise<Meaning> {
  const { agent, frame, index } = place;
  const lookahead = lookaheadFrom(turn.bot, turn.state, index);
  // The message came before the question, but may hold values all the same.
  if (!frame.asking) return understand(turn, agent, { task: { agent, lookahead }, candidates: [] });

  const chosen = choicesOf(turn, step).find(({ title }) => title === turn.state.message?.click);
  if (chosen) {
    return {
      intent: 'continue',
      heard: { args: { [step.variable]: chosen.value }, claims: {} },
      requests: [],
    };
  }
  const asked = lookahead.args.find(({ variable }) => variable === step.variable);
  return readAnswer(turn, place, { lookahead, asked });
}

async function notAnswered(
  turn: Turn,
  place: Place,
  step: Ask,
  { reply }: Extract<Meaning, { intent: 'none' }>,
): Promise<Progress> {
  const { frame, agent } = place;
  if (!reply && !(agent.type === 'flow' && agent.fallback)) {
    return refuse(turn, place, step, objectionToType(turn, step));
  }
  if (isOutOfTries(turn, place, step)) return 'go-on';
  frame.interrupted = true;
  await fallBack(turn, agent, reply);
  return 'go-on';
}

function refuse(turn: Turn, place: Place, step: Ask, objection: string): Progress {
  say(turn, place.agent.name, objection);
  writeArg(turn, step.variable, null, 'user');
  isOutOfTries(turn, place, step);
  return 'go-on';
}

/** Counts an answer that would not do, and ends the agent after the last. */
function isOutOfTries(turn: Turn, { frame, agent }: Place, step: Ask): boolean {
  if (!frame.asking) return false;
  frame.asking.refused += 1;
  if (frame.asking.refused < step.tries) return false;
  apologise(turn, agent.name, 'gave_up');
  finish(turn, { status: 'error', message: `No valid ${step.name} was given.` });
  return true;
}

/** Beside an `until`, `retry` is about that, and would be wrong here. */
function objectionToType(turn: Turn, step: Ask): string {
  if (step.retry && !step.until) return evaluateText(turn.state, step.retry);
  const expected = turn.reader.language.describeType(schemaOf(turn, step));
  return expected === undefined ? phrase(turn, 'fallback') : phrase(turn, 'invalid', { expected });
}

function choicesOf(turn: Turn, step: Ask): { title: string; value: Json }[] {
  const schema = schemaOf(turn, step);
  const titles = step.buttons.map((title) => evaluateText(turn.state, title));
  if (schema.type === 'boolean' && (titles.length === 0 || titles.length === 2)) {
    const [yes = phrase(turn, 'yes'), no = phrase(turn, 'no')] = titles;
    const said = (title: string, otherwise: boolean): Json =>
      turn.reader.find(title, schema)[0]?.readings[0]?.value ?? otherwise;
    return [
      { title: yes, value: said(yes, true) },
      { title: no, value: said(no, false) },
    ];
  }
  if (titles.length > 0) return titles.map((title) => ({ title, value: title }));
  const members =
    Array.isArray(schema.enum) && schema.enum.length <= MOST_BUTTONS ? schema.enum : [];
  return members.map((value) => ({ title: show(value), value }));
}

function schemaOf(turn: Turn, step: Ask): JsonSchema {
  return turn.bot.variables.get(step.variable)?.schema ?? {};
}
