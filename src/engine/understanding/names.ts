import { show } from '../../spec/show.ts';
import { isFiller, termsOf, wordsOf } from '../../spec/terms.ts';
import type { OpenArg } from './openings.ts';
import type { Task } from './situation.ts';
import { isSmallTalk } from './yes-no.ts';

const ABOUT_A_NAME =
  /^(?:name|who|whom|recipient|payee|person|customer|city|town|country|destination)$/;
const CAPITALISED = /\p{Lu}[\p{L}\p{M}'’-]*(?:\.? \p{Lu}[\p{L}\p{M}'’-]*){0,3}/gu;
const LEAD_IN =
  /^(?:(?:no|oh|sorry|actually|wait|well|i meant|it['’]?s|it is|i['’]m|i am|my name is|(?:send|make|change) it|to|for)\b[\s,]*)+/i;
const NEVER_A_NAME =
  /^(?:i|no|not|yes|ok|okay|actually|sorry|wait|make|change|instead|me|myself|someone|somebody|(?:mon|tues|wednes|thurs|fri|satur|sun)day)$/;

/** Whether the arg holds the name of a person or a place, by what its author wrote. */
export function isForName({ name, schema }: OpenArg, question = ''): boolean {
  const words = [
    ...wordsOf(`${name} ${show(schema.description ?? null)}`),
    ...wordsOf(question).filter((word) => word.startsWith('who')),
  ];
  return words.some((word) => ABOUT_A_NAME.test(word));
}

/** A few capitalised words and nothing else, none of them the bot's own. */
export function isBareName(text: string, vocabulary: string[]): boolean {
  const known = new Set(vocabulary.flatMap(termsOf));
  const [name] = text.match(CAPITALISED) ?? [];
  return (
    name === text.trim() &&
    !isSmallTalk(text) &&
    wordsOf(text).every((word) => couldBeName(word, known))
  );
}

export function withoutLeadIn(text: string): string {
  return text
    .trim()
    .replace(LEAD_IN, '')
    .replace(/(?:[\s,.!]|\b(?:please|instead)\b){1,20}$/i, '');
}

/**
 * The name in a message from which typed values have been cut. In lower case, it counts only as the
 * answer to a question, or after "to" or "for" where a name is likely.
 */
export function nameIn(
  text: string,
  { isAsked, isLikely, task }: { isAsked: boolean; isLikely: boolean; task: Task },
): string | undefined {
  if (text.length > 500 || isSmallTalk(text)) return undefined;
  const { name, description } = task.agent;
  const known = new Set(
    [name, description, ...task.openings.args.map((arg) => arg.name)].flatMap(termsOf),
  );
  const isName = (words: string): boolean =>
    words !== '' && wordsOf(words).every((word) => couldBeName(word, known));

  const [answer = ''] = withoutLeadIn(text.replace(/^[\s,]+/, '')).split(/\s*,/);
  const isShort = wordsOf(answer).length <= 4 && !answer.includes('?');
  // Will and May are names too.
  const isNameLike =
    /^\p{Lu}\p{L}+$/u.test(answer) || wordsOf(answer).some((word) => couldBeName(word, known));
  if (isAsked && isShort && isNameLike && !/\b(?:to|for)\b/.test(answer)) {
    return answer;
  }
  const inSentence = [...text.matchAll(CAPITALISED)]
    .filter(({ index }) => !/\b(?:not|instead of)\s*$/i.test(text.slice(0, index)))
    .map(({ 0: run, index }) =>
      run
        .split(' ')
        .slice(index === 0 ? 1 : 0)
        .filter(isName)
        .join(' '),
    )
    .filter(Boolean);
  if (inSentence.length > 0) return inSentence.length === 1 ? inSentence[0] : undefined;

  const afterTo =
    /\b(?:to|for|meant|pay)\s+(?:my\s+)?([\p{L}'’-]+(?: [\p{L}'’-]+)??)(?:\s+(?:please|instead))?\s*(?:[,.!]|$)/iu.exec(
      text,
    )?.[1];
  return (isLikely || isAsked) && afterTo !== undefined && isName(afterTo) ? afterTo : undefined;
}

function couldBeName(word: string, known: Set<string>): boolean {
  return (
    !isFiller(word) && !NEVER_A_NAME.test(word) && !termsOf(word).some((term) => known.has(term))
  );
}
