import type { Json } from '../../json/json.ts';
import { validationError } from '../../json/validate.ts';
import type { Found } from '../../language/values/spans.ts';
import { indexOf } from '../../program/bot.ts';
import { isSame, parseArg, readArg, writeArg } from '../args.ts';
import { placeOf } from '../place.ts';
import { sayPhrase } from '../speech.ts';
import { currentTask, type Extracted, type Value } from '../state.ts';
import type { Turn } from '../turn.ts';
import { firstUseOf, isSealed, MAX_UNDO_ENTRIES, wasAsked } from '../undo-log.ts';
import { goTo, runningAgent } from './stack.ts';

/* Writes what was extracted from a message, and takes the task back if that was a correction. */

type ResolvedValue = Pick<Value, 'value' | 'doubt'>;

/** Returns whether the task went back to an earlier step. */
export function applyExtraction(turn: Turn, { args, claims, corrects }: Extracted): boolean {
  const { state } = turn;
  const agent = runningAgent(turn);
  if (state.message) state.message.claims = { ...claims };
  state.misses = 0;

  const given = Object.entries(args).map(([variable, words]) => {
    const { value, doubt } = resolveValue(turn, variable, words);
    const old = readArg(state, variable);
    const isChange = !isSame(old, value);
    return {
      variable,
      old,
      value,
      doubt,
      isChange,
      isTooLate: isChange && isSealed(turn, variable),
    };
  });
  if (given.some(({ isTooLate }) => isTooLate)) sayPhrase(turn, agent, 'too_late');

  const accepted = given.filter(({ isTooLate }) => !isTooLate);
  for (const { variable, value, doubt } of accepted)
    writeArg(turn, variable, value, 'user', { doubt });
  // A branch that the author wrote for these words comes before the runtime's own repair.
  const isCorrection = corrects === true && !Object.values(claims).includes(true);
  const corrected = accepted.filter(
    ({ variable, isChange }) => isChange && (isCorrection || wasAsked(turn, variable)),
  );
  const variables = corrected.map(({ variable }) => variable);
  const hasGoneBack = goBack(turn, variables);
  const replaced = corrected.filter(({ old }) => old !== null);
  const [root] = currentTask(state.stack);
  // Only the latest values can be taken back.
  if (!hasGoneBack) delete root?.beforeCorrection;
  if (root && hasGoneBack && replaced.length > 0) {
    root.beforeCorrection = Object.fromEntries(
      replaced.map(({ variable, old }) => [variable, old]),
    );
  }
  if (hasGoneBack && corrected.every(({ value }) => value !== null)) {
    sayPhrase(turn, agent, 'corrected');
  }
  return hasGoneBack;
}

/** The value that the words give, or else what they could mean. */
function resolveValue(turn: Turn, variable: string, words: Json): ResolvedValue {
  const schema = turn.bot.variables.get(variable)?.schema;
  if (!schema || words === null) return { value: words };
  const valid = ({ readings }: Found): Found['readings'] =>
    readings.filter(({ value }) => validationError(value, schema) === undefined);

  const written = turn.reader.find(turn.state.message?.text ?? '', schema).map(valid);
  // A model's "10:30" is not ambiguous when the user wrote "10:30 am".
  if (written.some(([only, ...others]) => only?.value === words && others.length === 0)) {
    return { value: words };
  }

  const readings = typeof words === 'string' ? turn.reader.find(words, schema).flatMap(valid) : [];
  const { value, error } = parseArg(turn, variable, readings[0]?.value ?? words);
  if (error !== undefined) return { value: null, doubt: [] };

  // A model that turned "03/04" into a date has guessed.
  const sources = written.filter((each) => each.some((reading) => isSame(reading.value, value)));
  const guessedFrom = sources.every((each) => each.length > 1) ? sources[0] : undefined;
  const alternatives = readings.length > 1 ? readings : guessedFrom;
  if (!alternatives) return { value };
  return { value: null, doubt: [...new Set(alternatives.map(({ title }) => title))] };
}

/** Takes the task back to the earliest step that used one of these. Returns whether there was one. */
function goBack(turn: Turn, variables: string[]): boolean {
  const { stack, values } = turn.state;
  for (const frame of currentTask(stack)) {
    const firstUses = variables.map((variable) => firstUseOf(frame, variable));
    const earliest = frame.undoLog.find((entry) => firstUses.includes(entry));
    if (!earliest?.place) continue;

    const callees = stack.splice(stack.indexOf(frame) + 1);
    const undone = frame.undoLog.splice(frame.undoLog.indexOf(earliest));
    for (const { undo } of [...undone, ...callees.flatMap(({ undoLog }) => undoLog)].reverse()) {
      // What the user has said since then is kept.
      if (undo && values[undo.variable]?.from !== 'user') {
        writeArg(turn, undo.variable, undo.value, undo.from);
      }
    }
    const reusable = undone.filter(({ done }) => done);
    frame.undone = [...reusable, ...frame.undone].slice(0, MAX_UNDO_ENTRIES);
    Object.assign(frame, structuredClone(earliest.place));
    const place = placeOf(turn.bot, frame);
    goTo(place, indexOf(place.agent, earliest.at));
    return true;
  }
  return false;
}
