import type { JsonObject } from '../../json/json.ts';
import {
  isCorrecting,
  isSmallTalk,
  isStalling,
  isSurelyCorrecting,
} from '../../language/yes-no.ts';
import type { OpenArg } from './lookahead.ts';
import { isForName, nameAnswered, nameInSentence } from './names.ts';
import { isEmpty, isNamedIn, isTyped } from './open-arg.ts';
import type { Expectation, Reading, Task } from './situation.ts';
import { typedArgsIn } from './typed-args.ts';

const LONGEST_WITH_A_NAME = 500;

/** The args that a message gives or corrects, by their types, their names and the open question. */
export function argsOffline(reading: Reading, task: Task, text: string): JsonObject {
  if (isStalling(text)) return {};
  const { args } = task.lookahead;
  const asked = task.asked ?? argAskedFor(reading, task);
  const corrects = task.isConfirming === true || isCorrecting(text);
  const asksForText = asked !== undefined && !isTyped(asked);
  const asksForName = asksForText && isForName(asked, task.question);
  // "12 Main Street" is all one answer, and its number is no one else's.
  if (asksForText && !asksForName && !isSurelyCorrecting(text))
    return { [asked.variable]: text.trim() };

  const { values, rest } = typedArgsIn(reading, args, text, { asked, corrects });
  const forName = asksForName ? asked : argForName(reading, args, text, corrects);
  const name = forName && nameFor(forName, task, { text, rest }, { asked, corrects });
  if (forName && name !== undefined) values[forName.variable] = name;
  if (Object.keys(values).length > 0) return values;
  if (!corrects) return {};

  // "Change the amount" asks to be asked again.
  const doubted = args.filter((arg) => !isEmpty(reading, arg) && isNamedIn(text, arg));
  if (doubted.length > 0)
    return Object.fromEntries(doubted.map(({ variable }) => [variable, null]));

  // It only sounded like a correction, as "wrong size" does.
  if (!asksForText) return {};
  if (!asksForName) return { [asked.variable]: text.trim() };
  const answer = isSmallTalk(text) ? undefined : nameAnswered(text, task);
  return answer === undefined ? {} : { [asked.variable]: answer };
}

/** The arg that a name is for when none was asked for: the one mentioned, or the only one open. */
function argForName(
  reading: Reading,
  args: OpenArg[],
  text: string,
  corrects: boolean,
): OpenArg | undefined {
  const names = args.filter((arg) => !isTyped(arg) && isForName(arg));
  const mentioned = names.filter((arg) => isNamedIn(text, arg));
  const open = names.filter((arg) => corrects || isEmpty(reading, arg));
  return [mentioned, open].find((each) => each.length === 1)?.[0];
}

/** The name in the `rest` of a message. The less it is expected, the more it must look like one. */
function nameFor(
  arg: OpenArg,
  task: Task,
  { text, rest }: { text: string; rest: string },
  { asked, corrects }: Expectation,
): string | undefined {
  if (rest.length > LONGEST_WITH_A_NAME || isSmallTalk(rest)) return undefined;
  const isAnswer = arg === asked && !corrects;
  const isLikely = isAnswer || corrects || rest !== text;
  return (
    (isAnswer ? nameAnswered(rest, task) : undefined) ?? nameInSentence(rest, task, { isLikely })
  );
}

/** What a `user` step is most likely after: an arg that its question names, or one read next. */
function argAskedFor(
  reading: Reading,
  { lookahead, question, isConfirming }: Task,
): OpenArg | undefined {
  if (question === undefined || isConfirming || lookahead.claims.length > 0) return undefined;
  const isNamed = (arg: OpenArg): boolean => isNamedIn(question, arg);
  const isRead = ({ variable }: OpenArg): boolean => lookahead.reads.includes(variable);
  const empty = lookahead.args.filter((arg) => isEmpty(reading, arg));
  return (
    empty.find(isNamed) ??
    empty.find(isRead) ??
    lookahead.args.find(isNamed) ??
    empty[0] ??
    lookahead.args.find(isRead)
  );
}
