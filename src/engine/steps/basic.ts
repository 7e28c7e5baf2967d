import type { JsonObject } from '../../json/json.ts';
import { show } from '../../json/show.ts';
import { instructionAt } from '../../program/bot.ts';
import { effectsOf } from '../../program/effects.ts';
import { isSensitive } from '../../program/hidden.ts';
import type { InstructionOf } from '../../program/instruction.ts';
import { isSame, writeArg } from '../args.ts';
import { evaluate, evaluateTitles, evaluateWords, holds } from '../evaluate.ts';
import type { Place } from '../place.ts';
import { parseSessionValue } from '../session.ts';
import { sayInTask } from '../speech.ts';
import type { Question } from '../state.ts';
import { NEXT, type Outcome } from '../step.ts';
import { evaluateShown, placeholderIn, revealing, undecidable } from '../trust/secrets.ts';
import { isConcurrent, traceStep, type Turn } from '../turn.ts';
import { readClaims } from '../understanding/understand.ts';
import { logStep, takeEarlierRun } from '../undo-log.ts';

/* The steps that neither wait nor call: `bot`, `set`, `if`, `next` and `return`. */

export function runSay(turn: Turn, place: Place, step: InstructionOf<'say'>): Outcome {
  const words = questionOf(turn, step);
  const { text } = words;
  const isQuestion = effectsOf(instructionAt(place.agent, place.index + 1)).wait?.always;
  if (!takeEarlierRun(place.frame, step, text) || isQuestion) {
    sayInTask(turn, place.agent.name, words);
  }
  logStep(turn, place, step, { done: { inputs: text } });
  return NEXT;
}

export function questionOf(turn: Turn, { id, text, buttons }: InstructionOf<'say'>): Question {
  return { ...evaluateWords(turn, text), buttons: evaluateTitles(turn, buttons), step: id };
}

export function runSet(turn: Turn, place: Place, step: InstructionOf<'set'>): Outcome {
  const { variable, span } = step;
  const { value, from, sealed } = turn.state.values[variable] ?? { value: null, from: 'bot' };
  const revealed = revealing(turn);
  const { shown, real } = evaluateShown(turn, revealed, step.value);
  const cause =
    undecidable(revealed, step.value) ??
    (isSensitive(turn.bot, variable) || isSame(shown, real)
      ? writeArg(turn, variable, real, 'bot')
      : writeArg(turn, variable, shown, 'bot', { sealed: turn.ports.vault.seal(real) }));
  if (cause !== undefined) return { kind: 'fail', span, cause };
  logStep(turn, place, step, { undo: { variable, value, from, ...(sealed && { sealed }) } });
  return NEXT;
}

/** `check` has shown that the values come from literals and tools alone. No correction undoes them. */
export function runSetSession(
  turn: Turn,
  place: Place,
  step: InstructionOf<'setSession'>,
): Outcome {
  if (isConcurrent(turn)) {
    const cause = 'A session value can\'t be set inside a loop that has "concurrency".';
    return { kind: 'fail', span: step.span, cause };
  }
  const revealed = revealing(turn);
  const values: JsonObject = {};
  for (const { name, value: expression, span } of step.values) {
    const doubt = undecidable(revealed, expression);
    if (doubt !== undefined) return { kind: 'fail', span, cause: doubt };
    const { value, error } = parseSessionValue(
      turn.bot,
      name,
      evaluateShown(turn, revealed, expression).shown,
    );
    if (error !== undefined) return { kind: 'fail', span, cause: `session.${name} ${error}` };
    // Every customer would get the same one.
    const hidden = placeholderIn(turn.bot, value);
    if (hidden !== undefined) {
      const cause = `session.${name} would hold the placeholder ${hidden}. Have the tool return an id that is no secret.`;
      return { kind: 'fail', span, cause };
    }
    values[name] = value;
  }
  logStep(turn, place, step);
  return { kind: 'setSession', values };
}

export async function runBranch(
  turn: Turn,
  place: Place,
  step: InstructionOf<'branch'>,
): Promise<Outcome> {
  await readClaims(turn, place, step.condition);
  logStep(turn, place, step);
  const real = revealing(turn);
  const cause = undecidable(real, step.condition);
  if (cause !== undefined) return { kind: 'fail', span: step.span, cause };
  const taken = holds(real, step.condition) && takeTry(place, step);
  traceStep(turn, place.agent, step, taken);
  return taken ? NEXT : { kind: 'jump', to: step.otherwise };
}

export function runJump(turn: Turn, place: Place, step: InstructionOf<'jump'>): Outcome {
  const taken = takeTry(place, step);
  if (step.tries !== undefined) traceStep(turn, place.agent, step, taken);
  if (!taken) return NEXT;
  return { kind: 'jump', to: step.to, ...(step.leavesSubflows && { subflow: 'leave' }) };
}

export function runReturn(turn: Turn, { status, message }: InstructionOf<'return'>): Outcome {
  const result = message ? evaluate(turn, message) : null;
  const fields = status === 'success' && result !== null && { fields: { result } };
  return { kind: 'return', ending: { status, message: show(result), ...fields } };
}

function takeTry({ frame }: Place, { id, tries }: InstructionOf<'branch' | 'jump'>): boolean {
  if (tries === undefined) return true;
  const used = frame.tries[id] ?? 0;
  if (used < tries) frame.tries[id] = used + 1;
  return used < tries;
}
