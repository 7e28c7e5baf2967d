import { memo } from '../../collections.ts';
import type { Language } from '../../language/language.ts';
import { isTitleCase, tokensOf } from '../../language/names.ts';
import type { OpenArg } from './lookahead.ts';
import { isTyped } from './arg-profile.ts';
import { extractOffline } from './offline-args.ts';
import { requestOffline } from './offline-routing.ts';
import { textsOf } from './rank.ts';
import { verdicts, type Meaning, type Situation } from './situation.ts';

const MAX_LENGTH_OF_A_NAME = 60;

/** Every example of every member is compared with every message, so each is normalized once. */
const wordingsOf = memo(({ normalize }: Language) =>
  memo((examples: string[]) => new Set(examples.map(normalize))),
);

/** Routes a click, or a message that repeats an example word for word. Neither needs a model. */
export function exactRequest(situation: Situation): Meaning | undefined {
  const { text, isClick, task, options, reader } = situation;
  const { language } = reader;
  const said = language.normalize(text);
  const isSaid = (example: string): boolean => language.normalize(example) === said;
  const [only, ...others] = options.filter(
    ({ agent, passages, lookahead }) =>
      wordingsOf(language)(agent.examples).has(said) ||
      passages.some(({ question }) => question !== undefined && isSaid(question)) ||
      (isClick && lookahead.clicks.some(isSaid)),
  );
  if (only && others.length === 0) {
    return { intent: 'route', requests: [requestOffline(situation, only, text)] };
  }
  const startedByExample = task?.question === undefined && task?.agent.examples.some(isSaid);
  if (!task || !(isClick || startedByExample)) return undefined;
  return { intent: 'continue', extracted: extractOffline(situation, task, text), requests: [] };
}

/** Reads a click, an example or a bare value as an answer to the task. It needs no passages. */
export function exactAnswer(situation: Situation): Meaning | undefined {
  const { text, isClick, task, options, reader } = situation;
  if (!task) return undefined;
  const isSaid = (example: string): boolean => reader.language.isSameWording(example, text);
  const { lookahead, asked } = task;
  const made = lookahead.claims.filter(({ examples }) => examples.some(isSaid)).map(({ id }) => id);
  const claims = verdicts(lookahead, made);
  if (asked && isBareValue(situation, asked)) {
    return {
      intent: 'continue',
      extracted: { args: { [asked.variable]: text.trim() }, claims },
      requests: [],
    };
  }
  const hasNothingToLearn = lookahead.claims.length + lookahead.args.length + options.length === 0;
  const isChoice = made.length > 0 || (isClick && lookahead.clicks.some(isSaid));
  if (asked || !(isChoice || hasNothingToLearn)) return undefined;
  const { args } = extractOffline(situation, { ...task, question: undefined }, text);
  return { intent: 'continue', extracted: { args, claims }, requests: [] };
}

function isBareValue({ text, reader, options }: Situation, asked: OpenArg): boolean {
  const { language } = reader;
  if (language.isAtALoss(text)) return false;
  if (!isTyped(asked)) {
    if (asked.schema.type !== undefined && asked.schema.type !== 'string') return false;
    const own = new Set(options.flatMap(textsOf).flatMap(language.termsOf));
    return (
      text.length <= MAX_LENGTH_OF_A_NAME &&
      /^[\p{L}\p{M} '’-]+$/u.test(text.trim()) &&
      isTitleCase(text, language) &&
      !language.isSmallTalk(text) &&
      !language.wordsOf(text).some(language.isStopWord) &&
      tokensOf(text, own, language).every(({ kind }) => kind === 'content')
    );
  }
  const [found, ...others] = reader.find(text, asked.schema);
  const isAlone = found !== undefined && !found.isLoose && language.frames.isAlone(text, found);
  return isAlone && others.length === 0 && !text.includes('?');
}
