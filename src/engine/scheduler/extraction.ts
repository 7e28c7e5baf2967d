import { indexOf } from '../../program/bot.ts';
import { isSensitive } from '../../program/hidden.ts';
import { asksFor, isSame, readArg, writeArg } from '../args.ts';
import { wasPicked } from '../choices.ts';
import { placeOf } from '../place.ts';
import type { Extracted } from '../request.ts';
import { sayPhrase } from '../speech.ts';
import { currentTask } from '../state.ts';
import type { Turn } from '../turn.ts';
import type { ResolvedValue } from '../understanding/pick.ts';
import { resolveToOffer, resolveValue } from '../understanding/resolve.ts';
import { firstUseOf, isSealed, MAX_UNDO_ENTRIES, wasAsked } from '../undo-log.ts';
import { goTo, runningAgent } from './stack.ts';

/* Writes what was extracted from a message, and takes the task back if that was a correction. */

/** Returns whether the task went back to an earlier step. */
export function applyExtraction(turn: Turn, extracted: Extracted): boolean {
  const { claims, corrects } = extracted;
  const { state } = turn;
  const agent = runningAgent(turn);
  if (state.message) state.message.claims = { ...claims };
  state.misses = 0;

  const given = resolveAll(turn, extracted).map(([variable, resolved]) => {
    const old = readArg(state, variable);
    const isChange = !isSame(old, resolved.value);
    return {
      ...resolved,
      variable,
      old,
      isChange,
      isTooLate: isChange && isSealed(turn, variable),
      // With no `ask` to go back to, a choice stays until the user names another.
      isRefused:
        resolved.proposed !== undefined &&
        wasPicked(state.values[variable]) &&
        !asksFor(turn, variable),
    };
  });
  if (given.some(({ isTooLate }) => isTooLate)) sayPhrase(turn, agent, 'too_late');
  else if (given.some(({ isRefused }) => isRefused)) sayPhrase(turn, agent, 'rejected');

  const accepted = given.filter(({ isTooLate, isRefused }) => !isTooLate && !isRefused);
  for (const each of accepted) writeArg(turn, each.variable, each.value, 'user', each);
  // A branch that the author wrote for these words comes before the runtime's own repair.
  const isCorrection = corrects === true && !Object.values(claims).includes(true);
  const corrected = accepted.filter(
    ({ variable, isChange }) => isChange && (isCorrection || wasAsked(turn, variable)),
  );
  const variables = corrected.map(({ variable }) => variable);
  const hasGoneBack = goBack(turn, variables);
  const replaced = corrected.filter(
    ({ variable, old }) => old !== null && !isSensitive(turn.bot, variable),
  );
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

/** Each value is resolved as if those before it were written, since a date may count from another. */
function resolveAll(turn: Turn, { args, unsure }: Extracted): [string, ResolvedValue][] {
  const values = { ...turn.state.values };
  const draft = { ...turn, state: { ...turn.state, values } };
  // A reader may have seen the words, so they can only clear a sensitive arg.
  const given = Object.entries(args).filter(
    ([variable, words]) => words === null || !isSensitive(turn.bot, variable),
  );
  return given.map(([variable, words]) => {
    const resolved = (variable === unsure ? resolveToOffer : resolveValue)(draft, variable, words);
    values[variable] = { value: resolved.value, from: 'user' };
    return [variable, resolved];
  });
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
      // What the user has said since then is kept, but not a secret: it was for a later step.
      if (
        undo &&
        (values[undo.variable]?.from !== 'user' || isSensitive(turn.bot, undo.variable))
      ) {
        writeArg(turn, undo.variable, undo.value, undo.from, undo);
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
