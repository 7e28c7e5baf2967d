import { wordsOf } from './terms.ts';

const anyOf = (phrases: string): string =>
  `(?:${phrases
    .trim()
    .split(/\s*,\s*/)
    .join('|')})`;

const YES = anyOf(`y, yes, yeah, yep, yup, sure, ok, okay, correct, right, confirm, confirmed,
  i confirm, absolutely, definitely, certainly, of course, go ahead, proceed, do it, please do,
  run it, send it, sounds good, that s right, that is right, that s correct, that is correct,
  sí, si, oui, ja, sim, да, はい, 是, 是的, 好, 好的, 确认`);
const NO = anyOf(`n, no, nope, nah, no way, not now, not really, do not, do not do it,
  i do not think so, nothing, nothing else, that s all, that is all, non, nein, não, нет, いいえ,
  不, 不要, 不是`);
const CANCEL =
  anyOf(`cancel, stop, abort, quit, exit, never mind, nevermind, forget it, forget about it,
  i changed my mind, i have changed my mind, i ve changed my mind, cancel that, cancel it,
  cancel this, stop it, stop that`);
const COURTESY = anyOf('please, thanks, thank you');

/** The whole message is such phrases and courtesies, so "yes, but not now" is none of them. */
function madeOf(phrase: string, filler: string): (text: string) => boolean {
  const whole = new RegExp(`^(?:(?:${phrase}|${filler}) )+$`, 'u');
  const some = new RegExp(`(?:^| )${phrase} `, 'u');
  return (text) => {
    const words = wordsOf(text);
    const spaced = `${words.join(' ')} `;
    return words.length <= 12 && whole.test(spaced) && some.test(spaced);
  };
}

const isYesInWords = madeOf(YES, COURTESY);

/** "Yes?" and "yes…" doubt, and a symbol beside the word may mean anything. */
export function isClearYes(text: string): boolean {
  return /^[\p{L}\p{M}\s,.!'’。！，]+$/u.test(text) && !text.includes('..') && isYesInWords(text);
}

export const isClearNo = madeOf(NO, `${COURTESY}|${CANCEL}`);
export const isCancelling = madeOf(CANCEL, `${COURTESY}|${NO}|actually|oh|just`);
export const isGreeting = madeOf(
  anyOf('hi, hello, hey, help, good morning, good afternoon, good evening'),
  'there',
);
export const isFarewell = madeOf(anyOf('bye, goodbye, good night, see you'), `${COURTESY}|ok|okay`);
export const isThanks = madeOf(anyOf('thanks, thank you, cheers'), 'a lot|very much|great|ok|okay');

export function isNegated(text: string): boolean {
  return wordsOf(text).some((word) => /^(?:no|not|never|nope|nah|nothing|neither)$/.test(word));
}

const A_WHILE = '(?:a|one|two|five|ten|a few|\\d+) (?:sec|second|moment|min|minute)s?';

/** Asks for time. "5 minutes" alone may be an answer, but "give me 5 minutes" is none. */
export const isStalling = madeOf(
  anyOf(`(?:wait|hold on|hang on|give me|just) ${A_WHILE}, wait, hold on, hang on, one moment,
    one sec, let me (?:think|check|see), hm+, um+`),
  `${COURTESY}|oh|sorry`,
);

export function isSmallTalk(text: string): boolean {
  const kinds = [isClearYes, isClearNo, isCancelling, isGreeting, isFarewell, isThanks, isStalling];
  return kinds.some((is) => is(text));
}

/** Whether what starts here is turned down, as the 20 is in "50, not 20". */
export function isDeniedAt(text: string, start: number): boolean {
  return /\b(?:not|instead of|rather than)\s*$/i.test(text.slice(0, start).slice(-20));
}

function hasWords(pattern: RegExp): (text: string) => boolean {
  return (text) => pattern.test(wordsOf(text).join(' '));
}

export const isHedged = hasWords(
  /\b(?:maybe|perhaps|might|guess|suppose|unsure|probably|later|but|unless|if)\b/,
);
const opensWithRegret = hasWords(/^(?:no|nope|sorry|wait|oops|not) ./);
const speaksOfChange = hasWords(
  /\b(?:actually|instead|rather|i meant|make (?:it|that)|change|should be|wrong)\b/,
);

export function isCorrecting(text: string): boolean {
  return opensWithRegret(text) || speaksOfChange(text);
}

/** "No, 5 guests" corrects, but "sorry, we may be 10 minutes late" is just a sentence. */
export function isSurelyCorrecting(text: string): boolean {
  return speaksOfChange(text) || (opensWithRegret(text) && wordsOf(text).length <= 4);
}

/** Gives a task up in a sentence, which might also be a request, as "cancel my order" is. */
export const isWithdrawing = hasWords(
  /^(?:(?:please|actually|no|just|oh) )*(?:cancel|abort|forget|never mind)\b|\b(?:do not|no longer) want (?:this|that|it)(?: any ?more)?$|\b(?:do not|no longer) (?:want|need|wish) to\b/,
);

/** Says what is not wanted, in the very words that would ask for it. */
export const isForbidding = hasWords(
  /^(?:(?:please|no) )*(?:do not|never)\b|\bnot (?:want|need|wish)\b/,
);
/** Wants one thing in place of another. */
export const isReplacing = hasWords(
  /^(?:(?:no|actually) )*instead\b(?! of)|\binstead(?: please)?$/,
);

export function isQuestion(text: string): boolean {
  return /\?\s*$|^\s*(?:what|how|why|when|where|which|who|can (?:i|you)|do you)\b/i.test(text);
}
