import { show } from '../../json/show.ts';
import { isFiller, termsOf, wordsOf } from '../../language/terms.ts';
import { isDeniedAt, isSmallTalk } from '../../language/yes-no.ts';
import type { OpenArg } from './lookahead.ts';
import type { Task } from './situation.ts';

const ABOUT_A_NAME =
  /^(?:name|who|whom|recipient|payee|person|customer|city|town|country|destination)$/;
const CAPITALISED = /\p{Lu}[\p{L}\p{M}'’-]*(?:\.? \p{Lu}[\p{L}\p{M}'’-]*){0,3}/gu;
const LEAD_IN =
  /^(?:(?:no|oh|sorry|actually|wait|well|i meant|it['’]?s|it is|i['’]m|i am|my name is|(?:send|make|change) it|to|for)\b[\s,]*)+/i;
const NEVER_A_NAME =
  /^(?:i|no|not|yes|ok|okay|actually|sorry|wait|make|change|instead|me|myself|someone|somebody|(?:mon|tues|wednes|thurs|fri|satur|sun)day)$/;
const NO_ANSWER = /^(?:i|not|no idea|no one|nobody|dunno|go back)(?: |$)|\bdo not\b/;
const AFTER_A_POINTER =
  /\b(?:to|for|meant|pay)\s+(?:my\s+)?([\p{L}'’-]+(?: [\p{L}'’-]+)??)(?:\s+(?:please|instead))?\s*(?:[,.!]|$)/iu;
const BEFORE_A_DENIED_NAME = /^,? (?:not|instead of|rather than) \p{Lu}/u;
const MOST_WORDS = 4;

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

function withoutLeadIn(text: string): string {
  return text
    .trim()
    .replace(LEAD_IN, '')
    .replace(/(?:[\s,.!]|\b(?:please|instead)\b){1,20}$/i, '');
}

/** A short answer to a question for a name, in any case. */
export function nameAnswered(text: string, task: Task): string | undefined {
  const [answer = ''] = withoutLeadIn(text.replace(/^[\s,]+/, '')).split(/\s*,/);
  const words = wordsOf(answer);
  const isSentence = words.length > MOST_WORDS || /\?|\b(?:to|for)\b/.test(answer);
  if (isSentence || NO_ANSWER.test(words.join(' '))) return undefined;

  const known = vocabularyOf(task);
  // Will and May are names too.
  const isOneCapitalised = /^\p{Lu}\p{L}+$/u.test(answer);
  return isOneCapitalised || words.some((word) => couldBeName(word, known)) ? answer : undefined;
}

/** The only name in a sentence. In lower case, it counts only where a name is likely. */
export function nameInSentence(
  text: string,
  task: Task,
  { isLikely }: { isLikely: boolean },
): string | undefined {
  const known = vocabularyOf(task);
  const isName = (words: string): boolean =>
    words !== '' && wordsOf(words).every((word) => couldBeName(word, known));

  const [only, ...others] = capitalisedIn(text)
    .map((words) => words.filter(isName).join(' '))
    .filter(Boolean);
  if (only) return others.length === 0 ? only : undefined;
  const pointedAt = isLikely ? AFTER_A_POINTER.exec(text)?.[1] : undefined;
  return pointedAt !== undefined && isName(pointedAt) ? pointedAt : undefined;
}

/** Each run of capitalised words. A sentence's first word counts only as in "Bob, not Ann". */
function capitalisedIn(text: string): string[][] {
  return [...text.matchAll(CAPITALISED)]
    .filter(({ index }) => !isDeniedAt(text, index))
    .map(({ 0: run, index }) => {
      const isContrasted = BEFORE_A_DENIED_NAME.test(text.slice(index + run.length));
      return run.split(' ').slice(index === 0 && !isContrasted ? 1 : 0);
    });
}

function vocabularyOf({ agent, lookahead }: Task): Set<string> {
  const texts = [agent.name, agent.description, ...lookahead.args.map(({ name }) => name)];
  return new Set(texts.flatMap(termsOf));
}

function couldBeName(word: string, known: Set<string>): boolean {
  return (
    !isFiller(word) && !NEVER_A_NAME.test(word) && !termsOf(word).some((term) => known.has(term))
  );
}
