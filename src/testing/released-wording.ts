import { CONFIRMS_ITSELF } from '../engine/agents/llm-prompt.ts';
import type { State } from '../engine/state.ts';
import { ASKED_TWICE } from '../engine/understanding/prompt.ts';
import { DEFAULT_LANGUAGE } from '../language/packs.ts';
import { inEnglish, titleInEnglish } from './english-wording.ts';

/*
 * Users' tests and recordings quote the runtime's own words, and must still pass when those change.
 * So they are also compared with what an earlier release would have said.
 */

const { cancelled, declined, nothing_to_cancel, okay } = DEFAULT_LANGUAGE.phrases;

const EARLIER_WORDING: [now: string, then: string][] = [
  [cancelled, "Okay, I've cancelled that."],
  [declined, "Okay, I've cancelled that."],
  [nothing_to_cancel, okay],
  [CONFIRMS_ITSELF, ''],
  [ASKED_TWICE, ''],
];

export function inEarlierWording(text: string): string {
  return inEarlierEnglish(inEnglish(text));
}

function inEarlierEnglish(text: string): string {
  return EARLIER_WORDING.reduce((result, [now, then]) => result.replaceAll(now, then), text);
}

/**
 * The messages without the runtime's asides, which 0.1.0 did not have, and in its words. One that
 * the test quotes stays as it is: an author may have written what is now a stock phrase.
 */
export function earlierMessages(messages: string[], state: State, quoted: string[] = []): string[] {
  const asides = state.transcript.flatMap((entry) =>
    entry.kind === 'bot' && entry.isAside ? entry.text : [],
  );
  // No released conversation had a language of its own.
  const reworded = state.language ? inEarlierEnglish : inEarlierWording;
  return messages
    .filter((text) => !asides.includes(text))
    .map((text) => (quoted.includes(text) ? text : reworded(text)));
}

export function earlierButtons(titles: string[], state: State): string[] {
  return state.language ? titles : titles.map(titleInEnglish);
}
