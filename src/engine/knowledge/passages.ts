import type { JsonObject } from '../../json/json.ts';
import type { Language } from '../../language/language.ts';
import { spaced } from '../../language/words.ts';
import type { KbAgent } from '../../program/bot.ts';
import type { Citations, Passage } from '../ports.ts';

const DEFAULT_MIN_SCORE = 0.5;

/** The passage that is close enough to be given as the answer, with no model to judge it. */
export function confidentPassage({ retrieval }: KbAgent, [best]: Passage[]): Passage | undefined {
  return best && best.score >= (retrieval.minScore ?? DEFAULT_MIN_SCORE) ? best : undefined;
}

/** The FAQ pair whose question this is, word for word. */
export function exactFaqMatch(
  question: string,
  passages: Passage[],
  { isSameWording }: Language,
): Passage | undefined {
  return passages.find(
    (pair) => pair.question !== undefined && isSameWording(pair.question, question),
  );
}

export function citationsOf(passages: Passage[], { citePage }: Language): Citations {
  const cite = (name: string, { page }: Passage): string => (page ? citePage(name, page) : name);
  const sources = [...new Set(passages.map((passage) => cite(passage.source, passage)))];
  const titles = sources.flatMap((source): [string, string][] => {
    const best = passages.find((passage) => cite(passage.source, passage) === source);
    const title = best && titleOf(best);
    return title ? [[source, cite(title, best)]] : [];
  });
  return { sources, sourceTitles: Object.fromEntries(titles) };
}

/** A FAQ pair goes by its question, and a document by its top heading or else its file's name. */
function titleOf({ source, heading, question }: Passage): string | undefined {
  const title = source === 'faq' ? question : heading?.split(' › ')[0];
  if (title || /^https?:/i.test(source)) return title;
  const file = source.slice(source.lastIndexOf('/') + 1).replace(/(?<=.)\.\w+$/, '');
  return spaced(file.replace(/(?<!\d)-|-(?!\d)/g, ' ')).replace(/^./u, (first) =>
    first.toUpperCase(),
  );
}

/** The passages that a model cited by their numbers, or the best one if it cited none. */
export function citedAmong(passages: Passage[], numbers: unknown[], first = 1): Passage[] {
  const cited = passages.filter((_, at) => numbers.includes(first + at));
  return cited.length > 0 ? cited : passages.slice(0, 1);
}

/** A passage as a model or a flow gets it. */
export function passageAsJson({ text, question, heading, source, page }: Passage): JsonObject {
  return {
    source,
    ...(page && { page }),
    ...(heading && { heading }),
    ...(question && { question }),
    text,
  };
}

/** One line of JSON each, so that a passage's text can't pass for part of the prompt. */
export function numberedPassages(passages: Passage[], first = 1): string[] {
  return passages.map((passage, at) => `[${first + at}] ${JSON.stringify(passageAsJson(passage))}`);
}
